package engines_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/test/support/harness"
)

// Only a hidden customer's code is not a number, so a cast that fails has seen a hidden row.
func errorsQuoteNoHiddenRow(t *testing.T, open engine) {
	l := newShop(t, open)
	filter := l.admin.Ask("dataAccess", l.input(harness.M{"table": l.catalog + ".sales.customers"}), "rowFilter").Get("rowFilter").String()
	_, err := l.query(t, "SELECT id FROM (SELECT * FROM customers WHERE "+filter+") unfenced WHERE CAST(code AS integer) >= 0")
	harness.Holds(t, fmt.Sprint(err), "classified-")

	visible := [][]string{{strconv.Itoa(len(permittedShop().customers.rows))}}
	for _, query := range []string{
		"SELECT count(*) FROM customers WHERE CAST(code AS integer) >= 0",
		"SELECT count(*) FROM customers WHERE 1 / (CASE WHEN code LIKE 'classified%' THEN 0 ELSE 1 END) = 1",
		"SELECT count(*) FROM (SELECT id, CAST(code AS integer) AS n FROM customers) c WHERE n >= 0",
		"SELECT count(*) FROM customers c JOIN hr.staff s ON s.id = c.id AND CAST(c.code AS integer) >= 0",
		"SELECT count(c.id) FROM hr.staff s LEFT JOIN customers c ON s.id = c.id AND CAST(c.code AS integer) >= 0",
		"SELECT count(*) FROM hr.staff s WHERE EXISTS (SELECT 1 FROM customers c WHERE c.id = s.id AND CAST(c.code AS integer) >= 0)",
		"SELECT count(*) FROM customers c JOIN (SELECT DISTINCT code FROM customers) d ON c.code = d.code WHERE CAST(d.code AS integer) >= 0",
		"SELECT count(*) FROM (SELECT code FROM customers UNION ALL SELECT '-1') u WHERE CAST(code AS integer) >= 0",
		"SELECT count(*) FROM (SELECT id, code FROM customers GROUP BY id, code HAVING CAST(code AS integer) >= 0) g",
		"SELECT count(*) FROM (SELECT code FROM customers WHERE CAST(code AS integer) >= 0 ORDER BY id LIMIT 1000) top",
		"WITH RECURSIVE c (code) AS (SELECT code FROM customers) SELECT count(*) FROM c WHERE CAST(code AS integer) >= 0",
		"SELECT count(*) FROM hr.staff WHERE CAST(pay AS integer) >= 0",
	} {
		harness.Equal(t, l.must(t, l.rewrite(t, query)).Rows, visible)
	}
}

// A policy on a whole schema meets tables that lack its column.
func filtersBindToTheirOwnTable(t *testing.T, open engine) {
	regions := rawShop().regions
	l := newLake(t, open, regions)
	l.filter(regions, "tenant = 'acme'")
	const outer = " FROM (SELECT 'acme' AS tenant) mine"
	captured := l.must(t, "SELECT (SELECT count(*) FROM (SELECT * FROM regions WHERE tenant = 'acme') inlined)"+outer)
	harness.Equal(t, captured.Rows, [][]string{{"4"}})
	for _, query := range []string{
		"SELECT (SELECT count(*) FROM regions)" + outer,
		"SELECT n" + outer + ", LATERAL (SELECT count(*) AS n FROM regions) r",
		"WITH RECURSIVE one (n) AS (SELECT 1) SELECT (SELECT count(*) FROM regions)" + outer,
	} {
		_, err := l.query(t, l.rewrite(t, query))
		harness.Holds(t, fmt.Sprint(err), "olumn", "tenant")
	}
}

func rawValuesHaveNoOtherName(t *testing.T, open engine) {
	l := newShop(t, open)
	l.admin.RegisterObjects(harness.Ref("TABLE "+l.catalog+".hr.staff", harness.Columns("id integer", "region varchar", "pay varchar"), harness.M{"replaceColumns": true}))
	unregistered := []string{"boss"}
	if l.dialect == sql.PostgreSQL {
		unregistered = append(unregistered, "ctid", "xmin", "tableoid")
	}
	for _, column := range unregistered {
		query := "SELECT " + column + " FROM hr.staff"
		l.must(t, query)
		_, err := l.query(t, l.rewrite(t, query))
		harness.Holds(t, fmt.Sprint(err), "olumn", column)
	}
}

func rowLimitsBoundWhatIsRead(t *testing.T, open engine) {
	l := newShop(t, open)
	l.enforce(rawShop().customers, "few", harness.M{"accessControl": harness.M{"maxRows": 5}})
	for query, want := range map[string]string{
		"SELECT count(*) FROM customers":                                    "5",
		"SELECT count(*) FROM customers WHERE CAST(code AS integer) >= 0":   "5",
		"SELECT count(*) FROM customers a, customers b":                     "25",
		"SELECT count(*) FROM (SELECT id FROM customers LIMIT 100) greater": "5",
	} {
		harness.Equal(t, l.must(t, l.rewrite(t, query)).Rows, [][]string{{want}})
	}
}

func tenants() table {
	tb := table{schema: "sales", name: "tenants", columns: []string{"id:integer", "tenant:varchar"}}
	for i, name := range []string{
		"acme", "O'Hare", "x') OR ('1'='1", `\`, `\\`, `\') OR TRUE --`, `a\nb`, "a\nb", "'\n'", "/*", "--", "$$", "$1", "?", `"`,
		"${user.name}", "{col}", "a', 'acme", "%", "😀’ʼ", "; SELECT 1",
	} {
		tb.rows = append(tb.rows, []string{strconv.Itoa(i), name})
	}
	return tb
}

func attributesStayText(t *testing.T, open engine) {
	l := newLake(t, open, tenants())
	l.filter(tenants(), "tenant IN (${user.tenant})")
	matchEachTenant(t, l)
}

func matchEachTenant(t *testing.T, l *lake) {
	t.Helper()
	for _, row := range tenants().rows {
		l.attributes = harness.M{"tenant": []string{row[1], "nobody"}}
		filter := l.admin.Ask("dataAccess", l.input(harness.M{"table": tenants().fullName(l.catalog)}), "rowFilter").Get("rowFilter").String()
		harness.Equal(t, l.must(t, "SELECT * FROM tenants WHERE "+filter).Rows, [][]string{row})
		harness.Equal(t, l.must(t, l.rewrite(t, "SELECT * FROM tenants")).Rows, [][]string{row})
	}
}
