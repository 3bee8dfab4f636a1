package sql

import (
	"fmt"
	"strings"
	"unicode"
)

// backslashString writes a string for an engine in which a backslash escapes. It also escapes
// the marks at which that engine's clients put in their own variables, even inside quotes.
func backslashString(value string) string {
	var out strings.Builder
	for _, r := range value {
		switch {
		case r == '\\' || r == '\'':
			out.WriteString(`\` + string(r))
		case unicode.IsControl(r) || strings.ContainsRune("$&<{", r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return "'" + out.String() + "'"
}

func snowflakeAsText(column string, _ columnType) string { return "CAST(" + column + " AS varchar)" }

// snowflakeTextType never gives char(n), which is only another name for varchar(n) there.
func snowflakeTextType(t columnType) string {
	return sizedTextType(columnType{family: varyingText, size: t.size})
}

func snowflakeStartOfYear(column string, t columnType) string {
	if t.family == zonedTimestamp {
		return "date_trunc('year', convert_timezone('UTC', " + column + "))"
	}
	return "date_trunc('year', " + column + ")"
}
