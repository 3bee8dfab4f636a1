package sql_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

var dialects = []sql.Dialect{sql.PostgreSQL, sql.Trino}

func equal[V any](t interface{ Fatalf(string, ...any) }, got, want V) {
	if difference := cmp.Diff(want, got); difference != "" {
		t.Fatalf("-want +got:\n%s", difference)
	}
}

func refused(t *testing.T, input string, err error, code catalog.Code, words string) {
	t.Helper()
	if err == nil || catalog.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		t.Errorf("%.80q gives %v; want %s with %q", input, err, code, words)
	}
}

var goodExpressions = []string{
	"TRUE",
	"region IN (${user.region}) OR '${user.dept}' = 'audit'",
	"owner = ${user.name} AND team = ANY (ARRAY[${user.groups}, 'all'])",
	"day >= DATE ${user.start date}",
	`path LIKE '%\_%' ESCAPE '\' AND "a ""b""" = '--;/*'`,
	"id IN (SELECT id FROM sec.grants WHERE who = ${user.name})",
	"EXISTS (WITH g AS (SELECT 1 FROM lake.sec.grants) SELECT 1 FROM g)",
	"TRY_CAST(level AS integer) < 3 AND any_match(tags, x -> x = ${user.name})",
	"sec.may_see(current_user, id::sec.key) AND current_setting('app.tenant') = tenant",
	"position('a' IN (${user.name})) > 0",
}

func TestGoodExpressionsPass(t *testing.T) {
	for _, expression := range goodExpressions {
		if err := sql.CheckFilter(expression); err != nil {
			t.Errorf("%s: %v", expression, err)
		}
	}
	equal(t, sql.CheckMask("CASE WHEN owner = ${user.name} THEN {col} ELSE left({col}, 1) END"), nil)
}

var badExpressions = map[string]string{
	" ":                           "line 1, column 1: the expression is empty",
	"true; DROP TABLE orders":     `column 5: write one expression; this ";"`,
	"a, b":                        `column 2: write one expression; this ","`,
	"true) OR (true":              "column 5: this ) closes nothing",
	"(a]":                         "column 3: this ] closes nothing",
	"a AND (b":                    "column 7: this ( is never closed",
	"a = 'b":                      "column 5: this quote is never closed",
	"true -- x":                   "column 6: comments",
	"1 +/* x */ 1":                "column 4: comments",
	"true UNION SELECT 2":         `column 6: syntax error at "UNION"`,
	"(SELECT 1) LIMIT 1":          `column 12: syntax error at "LIMIT"`,
	"SELECT true":                 "column 1: syntax error",
	"true FOR READ ONLY":          "column 6: syntax error",
	"a =":                         "column 4: the SQL ends too soon",
	"'é😀' = ${user.ü} AND\n é b":  `line 2, column 4: syntax error at "b"`,
	"a ${user.x} b":               "syntax error",
	"{col} = 1":                   "column 1: {col} stands for the masked column",
	"a = ${tenant}":               "column 5: a placeholder is written",
	"a = ${user.}":                "a placeholder is written",
	"a LIKE '%${user.name}'":      "column 10: a placeholder cannot be part of quoted text",
	`"${user.name}" = 1`:          "a placeholder cannot be part of quoted text",
	"a = '{col}'":                 "a placeholder cannot be part of quoted text",
	"a = E${user.name}":           "column 5: prefixed quotes",
	"a = U&'${user.name}'":        "prefixed quotes",
	"a = ${user.a}${user.b}":      "two strings or placeholders",
	"a = 'x'\n${user.b}":          "line 2, column 1: two strings or placeholders",
	"a = ${user.a}b":              "a space is missing",
	"a = $$x$$":                   "dollar quotes",
	"a = '\x00'":                  "column 6: SQL must be UTF-8 without NUL",
	"a = '\xff'":                  "column 6: SQL must be UTF-8",
	"a\u00a0= 1":                  "is not allowed outside quotes",
	"a IN (SELECT a FROM grant2)": `column 21: name the table "grant2" with its schema`,
	"pg_read_file('x') = ''":      `column 1: the function "pg_read_file" is not allowed`,
	"pg_catalog.pg_sleep(1) = ''": `the function "pg_catalog.pg_sleep" is not allowed`,

	"EXISTS (WITH d AS (DELETE FROM s.t) SELECT 1)": "DELETE is not allowed",
}

func TestBadExpressionsAreRefusedWithPositionAndCause(t *testing.T) {
	for expression, words := range badExpressions {
		refused(t, expression, sql.CheckFilter(expression), catalog.BadInput, words)
	}
}
