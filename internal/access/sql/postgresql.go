package sql

import (
	"strconv"
	"strings"
)

// postgresString writes a string that PostgreSQL reads alike whatever standard_conforming_strings is.
func postgresString(value string) string {
	quoted := standardString(value)
	if !strings.Contains(value, `\`) {
		return quoted
	}
	return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
}

func postgresAsText(column string, _ columnType) string {
	return "CAST(" + column + " AS text)"
}

func postgresRedact(text string) string {
	return "regexp_replace(regexp_replace(" + text + ", " + redactOthers + ", 'g'), " + redactDigits + ", 'g')"
}

func postgresHash(text string) string {
	return "encode(sha256(convert_to(" + text + ", 'UTF8')), 'hex')"
}

func postgresTextType(t columnType) string {
	switch {
	case t.size > 0:
		return sizedTextType(t)
	case t.isText:
		return ""
	case t.family == paddedText:
		return "bpchar"
	}
	return "varchar"
}

func postgresStartOfYear(column string, t columnType) string {
	switch t.family {
	case zonedTimestamp:
		return "CAST(date_trunc('year', " + column + ", 'UTC') AS timestamptz" + postgresPrecision(t) + ")"
	case timestamp:
		return "CAST(date_trunc('year', " + column + ") AS timestamp" + postgresPrecision(t) + ")"
	}
	return "CAST(date_trunc('year', CAST(" + column + " AS timestamp)) AS date)"
}

// postgresPrecision returns what follows "timestamp" in PostgreSQL, which keeps six digits at most.
func postgresPrecision(t columnType) string {
	if t.size == unsized || t.size > 6 {
		return ""
	}
	return "(" + strconv.Itoa(t.size) + ")"
}

func postgresDefineTable(table restrictedTable) (definition, standIn string) {
	if table.limited {
		// Every reference reads the same rows.
		return table.name + " AS MATERIALIZED (" + table.body + ")", table.name
	}
	return table.name + " AS NOT MATERIALIZED (" + table.body + ")", table.name
}
