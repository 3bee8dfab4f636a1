"""Reads a Snowflake script with sqlglot. Prints the strings and the columns of each policy's body, and how many statements there are."""

import json
import sys

import sqlglot
from sqlglot import exp
from sqlglot.tokens import TokenType

script = sys.stdin.read()
tokens = sqlglot.tokenize(script, read="snowflake")
found = {"statements": 0, "strings": set(), "columns": set()}
body = None
for token in tokens:
    if token.token_type == TokenType.ARROW:
        body = token.end + 1
    if token.token_type == TokenType.SEMICOLON:
        found["statements"] += 1
    if token.token_type == TokenType.SEMICOLON and body:
        tree = sqlglot.parse_one(script[body:token.start], read="snowflake", into=exp.Condition)
        assert not tree.find(exp.Anonymous), tree
        found["strings"] |= {literal.this for literal in tree.find_all(exp.Literal) if literal.is_string}
        found["columns"] |= {column.name for column in tree.find_all(exp.Column)}
        body = None
print(json.dumps(found, default=sorted))
