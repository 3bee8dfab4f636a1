// Package sql checks and expands the SQL in policies, writes masks, and rewrites a
// SELECT so that it reads only what its caller may see.
//
// It has a strict lexer of its own, which takes only text that PostgreSQL and Trino split
// into the same tokens. PostgreSQL's parser is loaded when CheckFilter, CheckMask or Parse
// first needs it, and by nothing else.
//
// All that differs between engines is in the table of dialects, in dialect.go. No other code
// asks which dialect it has.
package sql

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Dialect is the engine that the SQL is for. There is no default. For a dialect that is not in the
// table, Parse gives an error, Expand is not ok, and every mask is NULL.
type Dialect string

// The dialects.
const (
	PostgreSQL Dialect = "POSTGRESQL"
	Trino      Dialect = "TRINO"
	Snowflake  Dialect = "SNOWFLAKE"
	Databricks Dialect = "DATABRICKS"
)

// traits are all that this package knows about one dialect. Every field must be set, except that a
// dialect which is only for filters and masks has no queries.
type traits struct {
	engine      string // its name in messages
	quoteName   func(name string) string
	quoteString func(value string) string
	masks       maskTemplates
	queries     *queryTraits
}

// queryTraits say how to read and rewrite a SELECT.
type queryTraits struct {
	grammar
	lexicon lexicon

	// plainCasts are the types to which a constant may be cast in a comparison that goes below the fence.
	plainCasts vocabulary

	// keyImpliesColumns says that a query which groups by a table's primary key may select its other columns.
	keyImpliesColumns bool

	// maxNameBytes is where the engine cuts a name short, without an error.
	maxNameBytes int

	// fence ends a filtered SELECT, so that the engine moves none of the caller's predicates into it.
	fence string

	// defineTable returns the CTE for a restricted table, and what to write where the table was.
	defineTable func(table restrictedTable) (definition, standIn string)
}

// A grammar says what SQL may hold, and what the names in it refer to.
type grammar struct {
	functions      []vocabulary // that may be called
	tableFunctions vocabulary   // that may stand in FROM
	hasTryCast     bool

	// dotNeverCalls says that x.f is always a field or a column. PostgreSQL may read it as the call f(x).
	dotNeverCalls bool

	// caseSensitiveNames says that a quoted name keeps its case. A bare name never does.
	caseSensitiveNames bool

	// recursiveSeesLater says that under WITH RECURSIVE, a CTE sees those that come after it.
	recursiveSeesLater bool
}

var dialects = map[Dialect]*traits{
	PostgreSQL: {
		engine:      "PostgreSQL",
		quoteName:   Quote,
		quoteString: postgresString,
		masks: maskTemplates{
			asText:      postgresAsText,
			redact:      postgresRedact,
			hash:        postgresHash,
			textType:    postgresTextType,
			startOfYear: postgresStartOfYear,
		},
		queries: &queryTraits{
			grammar: grammar{
				functions:          []vocabulary{sharedAggregates, sharedFunctions, postgresAggregates, postgresFunctions},
				tableFunctions:     words("unnest generate_series"),
				hasTryCast:         false,
				dotNeverCalls:      false,
				caseSensitiveNames: true,
				recursiveSeesLater: true,
			},
			lexicon:           lexicon{parameter: regexp.MustCompile(`^\$\d+`), escapeStrings: true, nestedComments: true},
			plainCasts:        words("bool int2 int4 int8 text varchar uuid date timestamp timestamptz"),
			keyImpliesColumns: true,
			maxNameBytes:      63,
			fence:             "OFFSET 0",
			defineTable:       postgresDefineTable,
		},
	},
	Trino: {
		engine:      "Trino",
		quoteName:   Quote,
		quoteString: standardString,
		masks: maskTemplates{
			asText:      trinoAsText,
			redact:      redactEveryMatch,
			hash:        trinoHash,
			textType:    sizedTextType,
			startOfYear: trinoStartOfYear,
		},
		queries: &queryTraits{
			grammar: grammar{
				functions:          []vocabulary{sharedAggregates, sharedFunctions, trinoFunctions},
				tableFunctions:     words("unnest"),
				hasTryCast:         true,
				dotNeverCalls:      true,
				caseSensitiveNames: false,
				recursiveSeesLater: false,
			},
			lexicon:           lexicon{parameter: regexp.MustCompile(`^\?`), escapeStrings: false, nestedComments: false},
			plainCasts:        words("date"),
			keyImpliesColumns: false,
			maxNameBytes:      math.MaxInt,
			fence:             "LIMIT " + strconv.FormatInt(math.MaxInt64, 10),
			defineTable:       trinoDefineTable,
		},
	},
	Snowflake: {
		engine:      "Snowflake",
		quoteName:   Quote,
		quoteString: backslashString,
		masks: maskTemplates{
			asText:      snowflakeAsText,
			redact:      redactEveryMatch,
			hash:        sha2Hash,
			textType:    snowflakeTextType,
			startOfYear: snowflakeStartOfYear,
		},
	},
	Databricks: {
		engine:      "Databricks",
		quoteName:   backtickName,
		quoteString: backslashString,
		masks: maskTemplates{
			asText:      databricksAsText,
			redact:      redactEveryMatch,
			hash:        sha2Hash,
			textType:    func(columnType) string { return "" },
			startOfYear: databricksStartOfYear,
		},
	},
}

// policyGrammar is for the expressions in policies, which are saved without a dialect and may serve any.
var policyGrammar = &grammar{
	functions:          []vocabulary{sharedAggregates, sharedFunctions, postgresAggregates, postgresFunctions, trinoFunctions},
	tableFunctions:     words("unnest generate_series"),
	hasTryCast:         true,
	dotNeverCalls:      false,
	caseSensitiveNames: true,
	recursiveSeesLater: true,
}

// CaseSensitiveNames reports whether two names in a query that differ only in case can be different
// tables. Where that is not known it is true, so that no table is taken for another.
func (d Dialect) CaseSensitiveNames() bool {
	dialect, known := dialects[d]
	if !known || dialect.queries == nil {
		return true
	}
	return dialect.queries.caseSensitiveNames
}

// QuoteName writes a name as one identifier. The dialect must be known.
func (d Dialect) QuoteName(name string) string { return dialects[d].quoteName(name) }

// QuoteString writes a text as one string. The dialect must be known.
func (d Dialect) QuoteString(value string) string { return dialects[d].quoteString(value) }

// Quote writes a name as one identifier of standard SQL, which is what policies are written in.
func Quote(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// standardString writes a string for an engine to which a backslash is an ordinary character.
func standardString(value string) string {
	return "'" + strings.ReplaceAll(value, "'", "''") + "'"
}

// writable is false for text that an engine or a driver would cut short or change.
func writable(text string) bool {
	return utf8.ValidString(text) && !strings.Contains(text, "\x00")
}

// canName reports whether the engine would read a name in a query whole and unchanged.
func (d *traits) canName(name string) bool {
	return writable(name) && len(name) <= d.queries.maxNameBytes
}

func (d *traits) quoteTable(t Table) string {
	return d.quoteName(t.Catalog) + "." + d.quoteName(t.Schema) + "." + d.quoteName(t.Name)
}
