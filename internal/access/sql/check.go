package sql

import "strings"

// CheckFilter refuses, with the position and the cause, anything but one expression that is safe to hand to an engine.
func CheckFilter(expression string) error { return check(expression, false) }

// CheckMask is like CheckFilter, and allows {col}.
func CheckMask(expression string) error { return check(expression, true) }

func check(expression string, isMask bool) error {
	s, err := lex(expression, fromAuthor)
	if err != nil {
		return err
	}
	for _, t := range s.tokens {
		if t.kind == ownColumn && !isMask {
			return s.refuse(t.start, "{col} stands for the masked column, and a row filter has none")
		}
	}
	if err := s.checkSlips(expression, isMask); err != nil {
		return err
	}
	_, err = s.checkExpression()
	return err
}

// checkSlips refuses what PostgreSQL's grammar takes but its engine and Trino's do not run.
func (s *source) checkSlips(expression string, isMask bool) error {
	var starts []int
	for _, t := range s.tokens {
		if strings.HasPrefix(expression[t.start:], "==") {
			return s.refuse(t.start, "SQL has no ==; compare with a single =")
		}
		if !t.opens() && !t.closes() {
			starts = append(starts, t.start)
		}
	}
	if !isMask && len(starts) == 1 && strings.ContainsAny(expression[starts[0]:starts[0]+1], "'$.0123456789") {
		return s.refuse(starts[0], "this is a value, and a row filter must be true or false; compare a column with it, as in region = 'EU'")
	}
	return nil
}

// expressionPrefix opens a call. Only expressions can stand in it, and matching brackets cannot leave it.
const expressionPrefix = "SELECT coalesce("

// checkExpression checks that s is one safe expression, and returns the tables that it reads.
func (s *source) checkExpression() (tables []dottedName, err error) {
	if err := s.checkSingle(); err != nil {
		return nil, err
	}
	statements, err := s.parse(policyGrammar, expressionPrefix, ")")
	if err != nil {
		return nil, err
	}
	w := newWalker(s, policyGrammar, len(expressionPrefix))
	if err := w.walk(statements[0]); err != nil {
		return nil, err
	}
	for _, r := range w.relations {
		if r.cte != nil {
			continue
		}
		if len(r.parts) == 1 {
			at := s.tokens[r.first].start
			return nil, s.refuse(at, "name the table %q with its schema, or a query could put another in its place", r.parts[0])
		}
		tables = append(tables, r.dottedName)
	}
	return tables, nil
}

// checkSingle refuses no expression, and a list of them. It needs no parser.
func (s *source) checkSingle() error {
	if len(s.tokens) == 0 {
		return s.refuse(0, "the expression is empty")
	}
	depth := 0
	for _, t := range s.tokens {
		switch {
		case t.opens():
			depth++
		case t.closes():
			depth--
		case t.is(";"), t.is(",") && depth == 0:
			return s.refuse(t.start, "write one expression; this %q starts another", t.value)
		}
	}
	return nil
}
