package sql_test

import (
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

func parse(t testing.TB, sqlText string, d sql.Dialect) *sql.Query {
	t.Helper()
	q, err := sql.Parse(sqlText, d, "lake", "sales")
	if err != nil {
		t.Fatalf("%.200s: %v", sqlText, err)
	}
	return q
}

func tableNames(q *sql.Query) string {
	var names []string
	for _, table := range q.Tables() {
		names = append(names, strings.TrimPrefix(table.Catalog+"."+table.Schema+"."+table.Name, "lake.sales."))
	}
	return strings.Join(names, " ")
}

// tablesOf has the tables that PostgreSQL reads, and then those that Trino does.
var tablesOf = map[string][2]string{
	`SELECT 1;`: {"", ""},
	"SELECT 1 /* a /* b */ , ssn FROM t -- */":                            {"", "t"},
	"-- FROM a\rSELECT '--' FROM/*'*/hr./**/b; -- é":                      {"lake.hr.b", "lake.hr.b"},
	`SELECT * FROM b, hr.a, x.y.z, B, lake.sales.b`:                       {"b lake.hr.a x.y.z", "b lake.hr.a x.y.z"},
	`SELECT * FROM "T", T, "a.""b"`:                                       {`T t a."b`, `t a."b`},
	`WITH "T" AS (SELECT 1) SELECT * FROM t`:                              {"t", ""},
	`WITH t AS (SELECT * FROM t) SELECT * FROM t`:                         {"t", "t"},
	`WITH a AS (SELECT * FROM b), b AS (SELECT * FROM a) SELECT * FROM b`: {"b", "b"},
	`WITH RECURSIVE a AS (SELECT * FROM a, b), b AS (SELECT 1) SELECT 1`:  {"", "b"},
	`(WITH t AS (SELECT 1) SELECT * FROM t) UNION SELECT * FROM t`:        {"t", "t"},

	`SELECT (SELECT 1 FROM a), sum(1) FILTER (WHERE EXISTS (SELECT FROM b)) OVER (ORDER BY (SELECT 1 FROM c)) FROM unnest(ARRAY(SELECT 1 FROM d)) u
	 JOIN e ON x[(SELECT 1 FROM f)] GROUP BY CUBE ((SELECT 1 FROM g)) ORDER BY (VALUES ((SELECT 1 FROM h))) LIMIT (SELECT 1 FROM i)`: {"a b c d e f g h i", "a b c d e f g h i"},
}

func TestTablesAreResolvedAsEachDialectDoes(t *testing.T) {
	for sqlText, want := range tablesOf {
		for i, d := range dialects {
			if got := tableNames(parse(t, sqlText, d)); got != want[i] {
				t.Errorf("%s reads %q in %s; want %q", sqlText, got, d, want[i])
			}
		}
	}
}

var unsafeQueries = map[string]string{
	"":                        "the query is empty",
	"SELECT 1; SELECT 2":      "column 9: only one statement",
	"DELETE FROM t":           "only a SELECT",
	"EXPLAIN SELECT * FROM t": "only a SELECT",
	"SELECT * FROM":           "column 14: the SQL ends too soon",
	"SELECT * INTO u FROM t":  "column 15: SELECT INTO",
	"TABLE t":                 "write SELECT * FROM",
	"SELECT * FROM ONLY t":    "ONLY and *",
	"SELECT * FROM t *":       "ONLY and *",
	"SELECT * FROM a.b.c.d":   "too many dotted names",
	"SELECT * FROM user":      "no function is allowed in FROM",
	"SELECT * FROM `t`":       "is not allowed outside quotes",
	`SELECT * FROM U&"\0074"`: "prefixed quotes",
	`SELECT E'\''`:            "prefixed quotes",
	"SELECT $a$ 1 $a$":        "dollar quotes",
	"SELECT 1 /* a":           "never closed",
	"SELECT 'a' -- b\n'c'":    "two strings",
	"SELECT 1from t":          "a space is missing",
	"SELECT 't'::regclass":    `a cast to "regclass"`,
	"SELECT 1::my.int4":       `a cast to "my.int4"`,
	"SELECT my.lower('a')":    `the function "my.lower"`,
	`SELECT "LOWER"('a')`:     `the function "LOWER"`,

	"WITH d AS (DELETE FROM t RETURNING *) SELECT * FROM d": "DELETE is not allowed",
	"WITH a AS (SELECT 1), A AS (SELECT 2) SELECT 3":        `two queries named "a"`,
	"SELECT * FROM t FOR UPDATE":                            "a locking clause",
	"SELECT * FROM t TABLESAMPLE SYSTEM (1)":                "TABLESAMPLE",
	"SELECT query_to_xml('TABLE t', true, true, '')":        `column 8: the function "query_to_xml"`,
	"SELECT 1 ORDER BY set_config('role', 'x', false)":      `the function "set_config"`,
	"SELECT * FROM dblink('TABLE t') AS d (a text)":         "no function is allowed in FROM",
	"SELECT * FROM unnest(ARRAY[pg_read_file('f')])":        `the function "pg_read_file"`,
	"SELECT * FROM ROWS FROM (unnest(a), ts_stat('q'))":     "no function is allowed in FROM",
	"SELECT * FROM TABLE(system.query('q'))":                "syntax error",
	"SELECT 1 OPERATOR(my.+) 2":                             "OPERATOR",
	"SELECT xmlelement(name a)":                             "this syntax (XmlExpr)",
}

func TestWhatCannotBeProvedSafeIsRefused(t *testing.T) {
	for sqlText, words := range unsafeQueries {
		for _, d := range dialects {
			_, err := sql.Parse(sqlText, d, "lake", "sales")
			refused(t, sqlText, err, catalog.BadInput, words)
		}
	}
}

func TestWhatMisleadsOneEngineIsRefusedInItsDialectAlone(t *testing.T) {
	for _, c := range []struct {
		refusedIn      int
		sqlText, words string
	}{
		{0, "SELECT * FROM " + strings.Repeat("é", 32), "longer than the 63 bytes"},
		{0, "SELECT ('f'::text).pg_read_file", "could call a function"},
		{0, "SELECT u.pg_read_file FROM unnest(ARRAY['f']) u", `names no column "pg_read_file"`},
		{0, "SELECT unnest.ts_stat FROM unnest(ARRAY['q'])", `names no column "ts_stat"`},
		{0, "SELECT (SELECT u.ts_stat FROM unnest(ARRAY['q']) u (x)) FROM unnest(a) u (ts_stat)", `names no column "ts_stat"`},
		{0, "SELECT try(1)", `the function "try"`},
		{0, "SELECT * FROM t LIMIT ?", "ends too soon"},
		{1, "SELECT $1", "no parameter here"},
		{1, `SELECT E'a\\_'`, "prefixed quotes"},
		{1, `SELECT * FROM "İ"`, "in lower case"},
	} {
		_, err := sql.Parse(c.sqlText, dialects[c.refusedIn], "lake", "sales")
		refused(t, c.sqlText, err, catalog.BadInput, c.words)
		parse(t, c.sqlText, dialects[1-c.refusedIn])
	}
}

func TestTrinoKeepsALongNameWhole(t *testing.T) {
	name := strings.Repeat("n", 63)
	equal(t, tableNames(parse(t, "WITH "+name+"a AS (SELECT 1) SELECT * FROM "+name+"b", sql.Trino)), name+"b")
}

func TestDefaultsMustBeUsableWhereTheyAreNeeded(t *testing.T) {
	for schema, words := range map[string]string{"": `the table "t" needs a schema`, "a\x00": "cannot be a name", strings.Repeat("s", 64): "cannot be a name"} {
		_, err := sql.Parse("SELECT * FROM s.u, t", sql.PostgreSQL, "lake", schema)
		refused(t, schema, err, catalog.BadInput, words)
	}
}

// deepQueries each grow a syntax tree by a level or more for each repetition.
func deepQueries(n int) []string {
	return []string{
		"SELECT 1" + strings.Repeat("+1", n),
		"SELECT 1" + strings.Repeat(" ISNULL", n),
		"SELECT " + strings.Repeat("NOT ", n) + "a",
		"SELECT a" + strings.Repeat(" AT LOCAL", n/2),
		"SELECT 1, 1" + strings.Repeat(" UNION SELECT 1, 1", n),
		"SELECT " + strings.Repeat("CASE WHEN t.end AND ", n/5) + "b" + strings.Repeat(" THEN 1 END", n/5),
		"SELECT a" + strings.Repeat(" BETWEEN 1 AND 2 ISNULL", n/2),
		"SELECT 1" + strings.Repeat(" UNION SELECT 1 AS case UNION SELECT 1 AS end", n/2-3),
		"SELECT " + strings.Repeat("(SELECT ", n/5) + "1" + strings.Repeat(")", n/5),
		"SELECT " + strings.Repeat("(", 9) + "1" + strings.Repeat(strings.Repeat("+1", n/9-4)+")", 9),
	}
}

func TestHugeAndDeepSQLIsRefused(t *testing.T) {
	tooLarge := map[string]string{
		"SELECT '" + strings.Repeat("a", catalog.MaxSQLBytes) + "'": "the limit is 1048576",
		"SELECT 1" + strings.Repeat(",1", 30_000):                   "more than 50000 tokens",
		"SELECT 1 FROM t" + strings.Repeat(", t", 500):              "more than 500 times",
	}
	for _, sqlText := range deepQueries(450) {
		tooLarge[sqlText] = "more than 400 deep"
	}
	for sqlText, words := range tooLarge {
		_, err := sql.Parse(sqlText, sql.PostgreSQL, "lake", "sales")
		refused(t, sqlText, err, catalog.LimitExceeded, words)
	}
	refused(t, "a deep filter", sql.CheckFilter("1"+strings.Repeat("+1", 20_000)), catalog.LimitExceeded, "more than 400 deep")
}

func TestSQLAtTheLimitsParsesConcurrentlyAndBurdensNoLaterQuery(t *testing.T) {
	var group sync.WaitGroup
	for _, sqlText := range append(deepQueries(390),
		"SELECT 1"+strings.Repeat(",a", 24_000),
		"SELECT a"+strings.Repeat(" OR a BETWEEN 1 AND 2 AND b", 2_000),
		"SELECT CASE"+strings.Repeat(" WHEN a = 1 THEN b", 2_000)+" END",
		"SELECT '"+strings.Repeat("a", catalog.MaxSQLBytes-20)+"'",
	) {
		for range 2 {
			group.Go(func() {
				if q, err := sql.Parse(sqlText+" FROM t", sql.PostgreSQL, "lake", "sales"); err != nil || tableNames(q) != "t" {
					t.Errorf("%.40s: %v", sqlText, err)
				}
			})
		}
	}
	group.Wait()

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	parse(t, "SELECT 1", sql.PostgreSQL)
	parse(t, "SELECT 2", sql.PostgreSQL)
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / 2; each > 16<<20 {
		t.Errorf("a small query now allocates %d bytes", each)
	}
}

// loadParser keeps the seconds that it takes from counting as a hang on the fuzzer's first input.
func loadParser(f *testing.F) { parse(f, "SELECT 1", sql.PostgreSQL) }

func TestAllowancesNameMoreFunctionsAndTypesExactly(t *testing.T) {
	allowances := sql.Allowances{Functions: []string{"app.near"}, Types: []string{"mood"}}
	for sqlText, allowed := range map[string]bool{
		"SELECT app.near(1), 'sad'::mood": true, "SELECT near(1)": false, `SELECT "app.near"(1)`: false, "SELECT 'sad'::app.mood": false,
	} {
		_, err := allowances.Parse(sqlText, sql.PostgreSQL, "lake", "sales")
		equal(t, err == nil, allowed)
	}
}
