package sql

import (
	"regexp"
	"strings"
)

func trinoAsText(column string, t columnType) string {
	text := "CAST(" + column + " AS varchar)"
	if t.family == paddedText {
		return "rtrim(" + text + ", ' ')" // as PostgreSQL's cast does
	}
	return text
}

func trinoHash(text string) string {
	return "lower(to_hex(sha256(to_utf8(" + text + "))))"
}

func trinoStartOfYear(column string, t columnType) string {
	if t.family == zonedTimestamp {
		return "date_trunc('year', " + column + " AT TIME ZONE 'UTC')"
	}
	return "date_trunc('year', " + column + ")"
}

func trinoDefineTable(table restrictedTable) (definition, standIn string) {
	body := "(" + table.body + ")"
	if table.underRecursive {
		// Under RECURSIVE, Trino wants each CTE's columns, which we may not know. So the body goes in
		// place, and an unused CTE makes Trino prove that it needs nothing from around it.
		return table.name + ` ("checked") AS (SELECT 1 FROM ` + body + ")", body
	}
	return table.name + " AS " + body, table.name
}

// CastForTrino casts an expression to a type as Trino shows it. It leaves it to Trino to coerce the expression
// if that text is not safe as SQL, as that of a row type is not: the names of its fields can be anything.
func CastForTrino(expression, dataType string) string {
	isRow := strings.Contains(strings.ToLower(dataType), "row(")
	if isRow || !plainType.MatchString(dataType) || !isOneType(dataType) {
		return expression
	}
	return "CAST(" + expression + " AS " + dataType + ")"
}

var plainType = regexp.MustCompile(`^(?i)[a-z][a-z0-9_ ]*(\([a-z0-9_ ,()]+\)[a-z ]*)?$`)

// isOneType reports whether a type has at most one outermost pair of brackets, and no comma outside it.
func isOneType(dataType string) bool {
	depth := 0
	for i, r := range dataType {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
			opensAgain := depth == 0 && strings.Contains(dataType[i:], "(")
			if depth < 0 || opensAgain {
				return false
			}
		case ',':
			if depth == 0 {
				return false
			}
		}
	}
	return depth == 0
}
