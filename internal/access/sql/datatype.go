package sql

import (
	"regexp"
	"strconv"
	"strings"
)

type family uint8

const (
	otherType family = iota
	varyingText
	paddedText
	date
	timestamp
	zonedTimestamp
)

// families knows the names that PostgreSQL, Trino, Iceberg, Hive and Gravitino give to types.
var families = map[string]family{
	"": varyingText, "text": varyingText, "string": varyingText, "varchar": varyingText, "character varying": varyingText,
	"char": paddedText, "character": paddedText, "bpchar": paddedText,
	"date":      date,
	"timestamp": timestamp, "timestamp without time zone": timestamp, "timestamp_ntz": timestamp, "timestamp_ns": timestamp, "datetime": timestamp,
	"timestamptz": zonedTimestamp, "timestamp with time zone": zonedTimestamp, "timestamp_tz": zonedTimestamp, "timestamptz_ns": zonedTimestamp,
}

// A columnType is all that is taken from a recorded type, so that none of its text reaches SQL.
type columnType struct {
	family family
	size   int // a length or a precision, or unsized
	isText bool
}

const unsized = -1

func readType(dataType string) columnType {
	name, size := strings.ToLower(dataType), unsized
	if before, rest, sized := strings.Cut(name, "("); sized {
		digits, after, closed := strings.Cut(rest, ")")
		n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 31)
		if !closed || err != nil {
			return columnType{}
		}
		name, size = before+after, int(n)
	}
	if _, known := families[name]; !known {
		name = strings.Join(strings.Fields(name), " ")
	}
	return columnType{family: families[name], size: size, isText: name == "" || name == "text" || name == "string"}
}

// textName returns the type to cast a masked string to, or "" if it has that type already.
func (t columnType) textName(d Dialect) string {
	switch {
	case t.size > 0 && t.family == paddedText:
		return "char(" + strconv.Itoa(t.size) + ")"
	case t.size > 0:
		return "varchar(" + strconv.Itoa(t.size) + ")"
	case d == Trino || t.isText:
		return ""
	case t.family == paddedText:
		return "bpchar"
	}
	return "varchar"
}

// precision returns what follows "timestamp" in PostgreSQL, which keeps six digits at most.
func (t columnType) precision() string {
	if t.size == unsized || t.size > 6 {
		return ""
	}
	return "(" + strconv.Itoa(t.size) + ")"
}

var plainType = regexp.MustCompile(`^(?i)[a-z][a-z0-9_ ]*(\([a-z0-9_ ,()]+\)[a-z ]*)?$`)

// CastForTrino casts an expression to a type as Trino shows it. It leaves it to Trino to coerce the expression
// if that text is not safe as SQL, as that of a row type is not: the names of its fields can be anything.
func CastForTrino(expression, dataType string) string {
	depth := 0
	for i, r := range dataType {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth < 0 || depth == 0 && (r == ',' || r == ')' && strings.Contains(dataType[i:], "(")) {
			return expression
		}
	}
	if depth != 0 || !plainType.MatchString(dataType) || strings.Contains(strings.ToLower(dataType), "row(") {
		return expression
	}
	return "CAST(" + expression + " AS " + dataType + ")"
}
