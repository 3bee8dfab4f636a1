package sql_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wasilibs/go-pgquery/parser"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

var facts = []sql.ColumnFacts{
	{Name: "id", DataType: "bigint", PrimaryKey: true}, {Name: "ssn", DataType: "text", Masked: true},
	{Name: "day", DataType: "date"}, {Name: "price", DataType: "numeric"}, {Name: "doc", DataType: "json"},
}

var maskedColumns = []sql.Column{{Name: "id"}, {Name: "ssn", Mask: "'x'"}}

func TestRewriteHoistsRestrictedTablesAndNamesTheRestInFull(t *testing.T) {
	const sqlText = "WITH c AS (SELECT sales.t.id FROM T) SELECT * FROM c JOIN u x USING (id);"
	const body = `(SELECT "id", 'x' AS "ssn" FROM (SELECT * FROM "lake"."sales"."t" WHERE id IN (SELECT id FROM "lake".sec.g) `
	const rest = `) AS "t"), "precept_with_1" AS (SELECT t.id FROM "precept_table_1" AS "t") SELECT * FROM "precept_with_1" AS "c" JOIN "lake"."sales"."u" x USING (id)`
	for d, want := range map[sql.Dialect]string{
		sql.PostgreSQL: `WITH "precept_table_1" AS NOT MATERIALIZED ` + body + "OFFSET 0" + rest,
		sql.Trino:      `WITH "precept_table_1" AS ` + body + "LIMIT 9223372036854775807" + rest,
	} {
		got, err := parse(t, sqlText, d).Rewrite([]sql.Restriction{{Filter: "id IN (SELECT id FROM sec.g)", Columns: maskedColumns}, {}})
		equal(t, err, nil)
		equal(t, got, want)
	}
}

func TestOnlyComparisonsThatCannotFailGoBelowTheFence(t *testing.T) {
	below := regexp.MustCompile(`WHERE \(guard\) AND (.*?) (OFFSET|LIMIT)`)
	for sqlText, want := range map[string][2]string{
		"t WHERE id = -5 AND (7 > sales.t.id AND ssn = 'a')":                                                            {`("t"."id" = -5) AND ("t"."id" < 7)`, `("t"."id" = -5) AND ("t"."id" < 7)`},
		"u LEFT JOIN t x ON true WHERE x.id IN (1, 2) AND u.id = 3":                                                     {`("t"."id" IN (1, 2))`, `("t"."id" IN (1, 2))`},
		"t WHERE day BETWEEN DATE '2020-01-01' AND '2021-01-01'::timestamp":                                             {`("t"."day" BETWEEN CAST('2020-01-01' AS date) AND CAST('2021-01-01' AS timestamp))`},
		"t WHERE id = $1::bigint AND day = ANY ($2) AND id < $3 AND id > $3":                                            {`("t"."id" = CAST($1 AS int8)) AND ("t"."day" = ANY ($2))`},
		"t WHERE id = 0.00000000000000000000000000000000000001 AND price = 1":                                           {},
		"t WHERE id = 1 OR id = 2":                                                                                      {},
		"t WHERE id NOT IN (1) AND id + 1 = 2 AND id = - - 1 AND id = 1::float8 AND id IS DISTINCT FROM 1 AND id = day": {},
		"t AS x (day, id) WHERE id = 1":                                                                                 {},
		"t FULL JOIN u USING (id) WHERE id = 1":                                                                         {},
		"(t JOIN u ON true) j WHERE t.id = 1":                                                                           {},
		"(SELECT * FROM t LIMIT 1) t WHERE t.id = 1":                                                                    {},
		"t WHERE id IN ($1, 2) AND id > $2":                                                                             {`("t"."id" IN (CAST($1 AS int8), 2))`},
		"t WHERE day = TRY_CAST('?' AS date)":                                                                           {},
		"t WHERE id = ?":                                                                                                {},
	} {
		for i, d := range dialects {
			q, err := sql.Parse("SELECT 1 FROM "+sqlText, d, "lake", "sales")
			if err != nil && strings.ContainsAny(sqlText, "$?") {
				continue
			}
			equal(t, err, nil)
			restrictions := make([]sql.Restriction, len(q.Tables()))
			restrictions[slices.IndexFunc(q.Tables(), func(table sql.Table) bool { return table.Name == "t" })] = sql.Restriction{Filter: "guard", Facts: facts}
			rewritten, err := q.Rewrite(restrictions)
			equal(t, err, nil)
			equal(t, append(below.FindStringSubmatch(rewritten), "", "")[1], want[i])
		}
	}
	limited, _ := parse(t, "SELECT 1 FROM t WHERE id = 1", sql.PostgreSQL).Rewrite([]sql.Restriction{{Filter: "guard", MaxRows: new(3), Facts: facts}})
	equal(t, below.MatchString(limited), false)
}

func TestGroupingByAnUnmaskedKeyTakesOnTheColumnsThatItImplies(t *testing.T) {
	groups := func(sqlText string, facts []sql.ColumnFacts) string {
		rewritten, err := parse(t, sqlText, sql.PostgreSQL).Rewrite([]sql.Restriction{{Filter: "guard", Facts: facts}})
		equal(t, err, nil)
		_, after, _ := strings.Cut(rewritten, "GROUP BY ")
		return after
	}
	equal(t, groups("SELECT x.id, upper(ssn), max(price) FROM t x GROUP BY 1 ORDER BY x.day", facts), `"x"."ssn", "x"."day", 1 ORDER BY x.day`)
	equal(t, groups("SELECT * FROM t GROUP BY sales.t.id, price", facts), `t.id, "t"."ssn", "t"."day", price`)
	equal(t, groups("SELECT ssn FROM t GROUP BY day", facts), "day")
	equal(t, groups("SELECT ssn FROM t GROUP BY ROLLUP (id)", facts), "ROLLUP (id)")
	equal(t, groups("SELECT ssn FROM t GROUP BY id, ROLLUP (ssn)", facts), "id, ROLLUP (ssn)")
	equal(t, groups("SELECT ssn FROM t GROUP BY id", []sql.ColumnFacts{{Name: "id", PrimaryKey: true, Masked: true}, facts[1]}), "id")
}

func TestRewriteRefusesWhatItCannotKeepInPlace(t *testing.T) {
	const plain = "SELECT * FROM t"
	for _, c := range []struct {
		sqlText     string
		restriction sql.Restriction
		words       string
	}{
		{plain, sql.Restriction{Filter: "a) OR (b"}, "closes nothing"},
		{plain, sql.Restriction{Filter: "a IN (SELECT a FROM g)"}, "with its schema"},
		{plain, sql.Restriction{Columns: []sql.Column{{Name: "a", Mask: "a, b"}}}, "one expression"},
		{plain, sql.Restriction{Columns: []sql.Column{}}, "no registered columns"},
		{plain, sql.Restriction{Columns: []sql.Column{{Name: strings.Repeat("c", 64)}}}, "cannot be named"},
		{"SELECT (SELECT sales.t.a FROM t AS t) FROM sales.t", sql.Restriction{Filter: "a"}, "give the table an alias"},
	} {
		_, err := parse(t, c.sqlText, sql.PostgreSQL).Rewrite([]sql.Restriction{c.restriction})
		refused(t, c.sqlText, err, catalog.BadInput, c.words)
	}
}

func TestARewrittenQueryIsBoundedInSize(t *testing.T) {
	q := parse(t, "WITH RECURSIVE r (n) AS (SELECT 1) SELECT 1 FROM t"+strings.Repeat(", t", 100), sql.Trino)
	_, err := q.Rewrite([]sql.Restriction{{Filter: "a = '" + strings.Repeat("x", 100_000) + "'"}})
	refused(t, "many copies of a long filter", err, catalog.LimitExceeded, "rewritten query")
}

func TestNoNameChangesTheShapeOfARewrittenQuery(t *testing.T) {
	names := regexp.MustCompile(`"(catalogname|schemaname|relname|aliasname)":"(\\.|[^"\\])*"`)
	rewrite := func(d sql.Dialect, name string) string {
		q, err := sql.Parse("SELECT * FROM "+sql.Quote("t"+name)+", u", d, name, name)
		equal(t, err, nil)
		sqlText, err := q.Rewrite([]sql.Restriction{{Filter: "a IN (SELECT a FROM s.g)", Columns: []sql.Column{{Name: name}, {Name: name, Mask: "1"}}}, {}})
		equal(t, err, nil)
		return names.ReplaceAllString(shape(t, sqlText), "")
	}
	for i, name := range hostileTexts(150) {
		equal(t, rewrite(dialects[i%2], name), rewrite(dialects[i%2], "n"))
	}
}

var relations = regexp.MustCompile(`"RangeVar":\{("catalogname":)?(?:"(?:\\.|[^"\\])*","schemaname":"(?:\\.|[^"\\])*",)?(?:"relname":"(precept_(?:table|with)_[\d_]+)")?`)

// FuzzRewrite checks, without the rewriter's own walk, that each table is named once and behind its
// filter, and that every other name in FROM is one that the rewriter gave.
func FuzzRewrite(f *testing.F) {
	loadParser(f)
	for sqlText := range tablesOf {
		f.Add(sqlText, false)
		f.Add(sqlText, true)
	}
	for sqlText := range unsafeQueries {
		f.Add(sqlText, false)
	}
	f.Add(`SELECT sales.t.a, '\', t.* FROM sales.t LEFT JOIN LATERAL (SELECT b::text FROM "U" x WHERE a ~ 'é') l ON true`, false)
	f.Add("SELECT id, day /* a /* b */ */ FROM t WHERE id = $1 AND day < $2::date -- c\nGROUP BY id", false)
	f.Add("SELECT ? FROM t /* a */ WHERE id IN (1, 2) AND day = ? LIMIT ?", true)
	f.Fuzz(func(t *testing.T, sqlText string, trino bool) {
		d := sql.PostgreSQL
		if trino {
			d = sql.Trino
		}
		q, err := sql.Parse(sqlText, d, "lake", "sales")
		rewritten := ""
		if err == nil {
			rewritten, err = q.Rewrite(slices.Repeat([]sql.Restriction{{Filter: "guard", Columns: maskedColumns, Facts: facts}}, len(q.Tables())))
		}
		if err != nil {
			equal(t, catalog.CodeOf(err) == catalog.Internal, false)
			return
		}
		if trino {
			rewritten = regexp.MustCompile(`(?i)\btry_cast\s*\(`).ReplaceAllString(rewritten, "CAST(")
			equal(t, strings.Count(rewritten, "?") <= strings.Count(sqlText, "?") || strings.ContainsAny(sqlText, `'"`), true)
			rewritten = strings.ReplaceAll(rewritten, "?", "0")
		}
		unquoted := regexp.MustCompile(`'[^']*'|"[^"]*"`).ReplaceAllString(rewritten, " ")
		equal(t, strings.Contains(unquoted, "--") || strings.Contains(unquoted, "/*"), false)
		tree, err := parser.ParseToJSON(rewritten)
		if err != nil {
			t.Fatalf("%q became %q: %v", sqlText, rewritten, err)
		}
		inFull := 0
		for _, relation := range relations.FindAllStringSubmatch(tree, -1) {
			if relation[1] != "" {
				inFull++
			} else if relation[2] == "" {
				t.Fatalf("%q became %q, which leaves a name to the engine", sqlText, rewritten)
			}
		}
		if guarded := strings.Count(rewritten, `" WHERE guard `) + strings.Count(rewritten, `" WHERE (guard) AND `); inFull > guarded || inFull < len(q.Tables()) {
			t.Fatalf("%q became %q, with %d tables and %d filters", sqlText, rewritten, inFull, guarded)
		}
	})
}

func BenchmarkParseAndRewrite(b *testing.B) {
	const sqlText = "SELECT c.id, sum(o.amount) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE c.ssn LIKE '%1' GROUP BY 1"
	parse(b, sqlText, sql.PostgreSQL)
	for b.Loop() {
		if _, err := parse(b, sqlText, sql.PostgreSQL).Rewrite([]sql.Restriction{{Filter: "region = 'EU'", Columns: maskedColumns}, {}}); err != nil {
			b.Fatal(err)
		}
	}
}
