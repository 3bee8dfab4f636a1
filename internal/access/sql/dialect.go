// Package sql checks and expands the SQL in policies, writes masks, and rewrites a
// SELECT so that it reads only what its caller may see.
//
// It has a strict lexer of its own, which takes only text that PostgreSQL and Trino split
// into the same tokens. PostgreSQL's parser is loaded when CheckFilter, CheckMask or Parse
// first needs it, and by nothing else.
package sql

import (
	"strings"
	"unicode/utf8"
)

// A Dialect is the engine that the SQL is for.
type Dialect string

// The dialects.
const (
	PostgreSQL Dialect = "POSTGRESQL"
	Trino      Dialect = "TRINO"
)

// Quote writes a name as one identifier, in either dialect.
func Quote(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// literal writes a string that PostgreSQL reads alike whatever standard_conforming_strings is.
func (d Dialect) literal(value string) string {
	quoted := "'" + strings.ReplaceAll(value, "'", "''") + "'"
	if d == PostgreSQL && strings.Contains(value, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// writable is false for text that an engine or a driver would cut short or change.
func writable(text string) bool {
	return utf8.ValidString(text) && !strings.Contains(text, "\x00")
}

// keeps is false if the engine would cut the name short.
func (d Dialect) keeps(name string) bool { return d != PostgreSQL || len(name) <= maxNameBytes }
