package engines_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/test/support/harness"
)

// In a query, CATALOG stands for the database's name. One that ends in a semicolon promises an order.
var portableQueries = []string{
	`SELECT * FROM customers`,
	`SELECT * FROM hr.staff`,
	"/* report */ SELECT id -- , ssn\nFROM customers WHERE id BETWEEN 3 AND 30 AND ssn > 'm' AND region IN ('EU', 'US')",
	`SELECT c.id, o.id AS other FROM orders o FULL JOIN customers c ON c.id = o.customer_id WHERE c.id < 20 AND 100 <= o.amount`,
	`SELECT a.id, b.id AS other FROM customers a LEFT JOIN customers b ON b.id = a.id + 1 WHERE a.id > 7 AND a.born = DATE '1981-01-01'`,
	`SELECT * FROM CATALOG.sales.orders ORDER BY amount DESC, id LIMIT 7;`,
	`SELECT * FROM "Mixed Case"`,
	`SELECT "Mixed Case"."Id", "say ""hi""", "select" FROM "sales"."Mixed Case" WHERE "größe" > 0`,
	"select CUSTOMERS.Id, Ssn\nFROM\n\tSALES . Customers\r\nwhere SSN like 'nnn-nn-%'",
	`SELECT sales.customers.ssn, CATALOG.sales.customers.id, sales.regions.code FROM CATALOG.sales.customers, sales.regions`,
	`SELECT sales.customers.* FROM sales.customers`,
	`SELECT 'é😀 FROM customers' AS "FROM orders", '\' AS b, ssn FROM customers`,
	`SELECT c.id, o.amount FROM customers c LEFT JOIN orders o ON o.customer_id = c.id`,
	`SELECT c.ssn, o.id FROM customers c RIGHT JOIN orders o ON o.customer_id = c.id WHERE c.id IS NULL`,
	`SELECT c.name, o.id, r.code FROM customers c FULL JOIN orders o ON o.customer_id = c.id FULL JOIN regions r ON r.code = c.region`,
	`SELECT id, ssn, pay FROM (customers JOIN hr.staff USING (id))`,
	`SELECT a.id, b.id AS other FROM customers a JOIN customers b ON a.email = b.email AND a.id < b.id`,
	`SELECT orders.ssn, customers.amount FROM customers AS orders JOIN orders AS customers ON orders.id = customers.customer_id`,
	`SELECT w, z FROM orders AS o (w, x, y, z)`,
	`SELECT code, (SELECT count(*) FROM customers c WHERE c.region = r.code) AS n FROM regions r`,
	`SELECT code FROM regions WHERE NOT EXISTS (SELECT 1 FROM customers WHERE region = regions.code)`,
	`SELECT id FROM orders WHERE customer_id NOT IN (SELECT id FROM customers)`,
	`SELECT id FROM hr.staff WHERE id > ALL (SELECT customer_id FROM orders WHERE amount > 480)`,
	`SELECT r.code, n FROM regions r CROSS JOIN LATERAL (SELECT count(*) AS n FROM customers WHERE region = r.code) counted`,
	`SELECT region, count(*) AS n FROM customers GROUP BY region HAVING count(*) < (SELECT count(*) FROM orders)`,
	`SELECT region, born, count(score) AS n FROM customers GROUP BY ROLLUP (region, born)`,
	`SELECT count(*) FILTER (WHERE note = 'sam') AS n, count(DISTINCT email) AS m, max(extract(month FROM born)) AS k FROM customers`,
	`SELECT id, rank() OVER (PARTITION BY region ORDER BY ssn) AS r, lag(name) OVER (ORDER BY id) AS l FROM customers`,
	`SELECT id, sum(amount) OVER w AS s FROM orders WINDOW w AS (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)`,
	`SELECT id FROM customers UNION SELECT customer_id FROM orders ORDER BY 1;`,
	`(SELECT id FROM hr.staff EXCEPT SELECT id FROM customers) INTERSECT (SELECT id FROM orders ORDER BY id LIMIT 20)`,
	`(SELECT id FROM customers) ORDER BY id DESC LIMIT 3;`,
	`SELECT id FROM customers ORDER BY id OFFSET 2 ROWS FETCH FIRST 3 ROWS ONLY;`,
	`SELECT id FROM customers ORDER BY id OFFSET 4;`,
	`SELECT u.x FROM customers, unnest(ARRAY[ssn, name]) AS u (x)`,
	`SELECT CASE WHEN ssn LIKE '%!_%' ESCAPE '!' THEN 0 ELSE CAST(code AS integer) END AS n, trim(substring(name FROM 2 FOR 5)) AS s FROM customers`,
	`WITH customers AS (SELECT 1 AS id) SELECT * FROM customers`,
	`WITH customers AS (SELECT id, ssn FROM customers WHERE id > 9) SELECT * FROM customers`,
	`WITH customers AS (SELECT 0 AS id) SELECT id FROM customers UNION ALL SELECT id FROM sales.customers`,
	`WITH a AS (SELECT id FROM orders), orders AS (SELECT id FROM customers), b AS (SELECT id FROM orders) SELECT * FROM a FULL JOIN b USING (id)`,
	`SELECT id FROM (WITH orders AS (SELECT -1 AS id) SELECT id FROM orders) inside UNION ALL SELECT id FROM orders`,
	`WITH o AS (WITH o AS (SELECT id FROM orders) SELECT id + 1 AS id FROM o) SELECT o.id FROM o`,
	`WITH grants (who, status) AS (VALUES ('sam', 'fraud')) SELECT * FROM orders`,
	`WITH precept_table_1 AS (SELECT 1 AS id), precept_with_1 AS (SELECT 2 AS id) SELECT c.ssn, p.id FROM customers c, precept_table_1 p, precept_with_1`,
	`WITH "Customers" AS (SELECT 1 AS id) SELECT id FROM customers`,
	`WITH RECURSIVE chain (id, depth) AS (SELECT min(id), 0 FROM customers UNION ALL SELECT s.id, depth + 1 FROM chain JOIN hr.staff s ON s.boss = chain.id) SELECT * FROM chain`,
	`WITH RECURSIVE orders (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM orders WHERE id < 5) SELECT id, o.status FROM orders LEFT JOIN sales.orders o USING (id) ORDER BY id;`,
	`WITH RECURSIVE walk (id) AS (SELECT 1 UNION ALL SELECT walk.id + 1 FROM walk JOIN orders ON orders.id = walk.id WHERE walk.id < 5) SELECT * FROM walk`,
	`WITH RECURSIVE a (id) AS (SELECT id FROM orders), orders (id) AS (SELECT -1) SELECT * FROM a`,
}

var dialectQueries = map[sql.Dialect][]string{
	sql.PostgreSQL: {
		`VALUES (1, (SELECT min(ssn) FROM customers))`,
		`SELECT c, to_jsonb(c) AS j, c.row_to_json FROM customers c`,
		`SELECT DISTINCT ON (region) region, ssn::text FROM customers ORDER BY region, id`,
		`SELECT string_agg(name, ',' ORDER BY id), percentile_disc(0.5) WITHIN GROUP (ORDER BY born) FROM customers WHERE ssn ~ '^n+-\w'`,
		`SELECT g, ssn FROM generate_series(1, 9) g LEFT JOIN customers ON id = g.g`,
		`SELECT ARRAY(SELECT ssn FROM customers ORDER BY id LIMIT (SELECT count(*) / 9 FROM orders))`,
		`(WITH c AS MATERIALIZED (SELECT id FROM customers) SELECT id FROM c) ORDER BY id LIMIT 4;`,
		`(WITH orders AS (SELECT -1 AS id) SELECT id FROM orders) UNION SELECT id FROM orders`,
		`SELECT * FROM customers NATURAL JOIN hr.staff`,
	},
	sql.Trino: {
		`SELECT TRY_CAST(ssn AS integer) AS n, try(CAST(code AS double)) AS d FROM "CUSTOMERS"`,
		`SELECT transform(ARRAY[ssn, name], x -> length(x)) AS lengths, if(year(born) > 1981, 'a', 'b') AS age FROM customers`,
		`SELECT max_by(ssn, id) AS last, count_if(born + INTERVAL '1' DAY > DATE '1981-01-01') AS n FROM "SALES".customers`,
	},
}

// A generator writes queries with the columns k, an integer, and v, a string, so that any can stand inside another.
type generator struct {
	*rand.Rand
	shadowed []string
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) leaf() string {
	if len(g.shadowed) > 0 && g.IntN(2) == 0 {
		return "SELECT k, v FROM " + g.pick(g.shadowed...)
	}
	spell := func(name string) string {
		if slices.Contains(g.shadowed, name) {
			return g.pick("sales.", "CATALOG.sales.") + name
		}
		return g.pick(name, strings.ToUpper(name), `"`+name+`"`, "Sales."+name)
	}
	return g.pick(
		"SELECT id AS k, "+g.pick("ssn", "name", "email", "note", "code")+" AS v FROM "+spell("customers"),
		"SELECT o.customer_id AS k, o.status AS v FROM "+spell("orders")+" o",
		`SELECT "Id" AS k, "say ""hi""" AS v FROM "Mixed Case"`,
		"SELECT staff.boss AS k, pay AS v FROM hr.staff",
	)
}

func (g generator) query(depth int) string {
	if depth == 0 {
		return g.leaf()
	}
	a, b := "("+g.query(depth-1)+")", "("+g.query(g.IntN(depth))+")"
	switch g.IntN(7) {
	case 0:
		return "SELECT coalesce(a.k, b.k) AS k, coalesce(b.v, a.v) AS v FROM " + a + " a " + g.pick("", "LEFT", "RIGHT", "FULL") + " JOIN " + b + " b ON a.k = b.k"
	case 1:
		return "SELECT * FROM " + a + " a " + g.pick("UNION", "UNION ALL", "EXCEPT", "INTERSECT") + " SELECT * FROM " + b + " b"
	case 2:
		return "SELECT k, v FROM " + a + " a WHERE k " + g.pick("IN", "NOT IN", ">= ANY") + " (SELECT k FROM " + b + " b)"
	case 3:
		return "SELECT k, v FROM " + a + " a WHERE " + g.pick("", "NOT") + " EXISTS (SELECT 1 FROM " + b + " b WHERE b.k = a.k + 1)"
	case 4:
		return "SELECT CAST(" + g.pick("rank()", "count(*)", "sum(k)") + " OVER (PARTITION BY v ORDER BY k) AS integer) AS k, v FROM " + a + " a"
	case 5:
		return fmt.Sprintf("SELECT k %% %d AS k, coalesce(min(v), (SELECT max(v) FROM %s b)) AS v FROM %s a GROUP BY 1", 5+g.IntN(20), b, a)
	}
	name := g.pick("customers", "orders", "grants")
	inner := generator{g.Rand, append(slices.Clone(g.shadowed), name)}
	return "WITH " + name + " AS " + a + " SELECT * FROM (" + inner.query(depth-1) + ") a UNION ALL SELECT * FROM " + name
}

func rewrittenQueriesMatchACopy(t *testing.T, open engine) {
	l, permitted := newShop(t, open), open(t)
	for _, tb := range permittedShop().tables() {
		permitted.create(t, tb)
	}
	queries := slices.Concat(portableQueries, dialectQueries[l.dialect])
	for g := (generator{Rand: rand.New(rand.NewPCG(3, 4))}); len(queries) < 200; {
		if query := g.query(1 + g.IntN(3)); !slices.Contains(queries, query) {
			queries = append(queries, query)
		}
	}
	telling := 0
	for i, query := range queries {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Log(query)
			run := func(db database, sqlText string) ([]string, error) {
				r, err := db.query(t, strings.TrimSuffix(sqlText, ";"))
				rows := lines(r.Rows)
				if !strings.HasSuffix(query, ";") {
					slices.Sort(rows)
				}
				return append(r.Names, rows...), err
			}
			asked := strings.ReplaceAll(query, "CATALOG", l.catalog)
			rewritten := l.rewrite(t, asked)
			want, refused := run(permitted, strings.ReplaceAll(query, "CATALOG", permitted.catalog))
			got, failed := run(l.database, rewritten)
			if refused != nil || failed != nil {
				t.Fatalf("on the copy: %v\nrewritten: %v\n%s", refused, failed, rewritten)
			}
			harness.Equal(t, got, want)
			if raw, _ := run(l.database, asked); !slices.Equal(raw, want) {
				telling++
			}
		})
	}
	t.Logf("%d of %d queries give other rows when they are not rewritten", telling, len(queries))
	if telling < 150 {
		t.Error("too few queries could tell a rewriter from none")
	}
}
