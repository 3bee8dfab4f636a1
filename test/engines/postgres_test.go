package engines_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

func openPostgres(t *testing.T) database {
	t.Helper()
	config, err := pgconn.ParseConfig(postgres.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	config.RuntimeParams = map[string]string{"search_path": "sales", "timezone": "UTC", "client_encoding": "UTF8"}
	connection, err := pgconn.ConnectConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = connection.Close(context.Background()) }) // the database is dropped next
	query := func(t *testing.T, sqlText string) (r result, err error) {
		reader := connection.ExecParams(t.Context(), sqlText, nil, nil, nil, nil)
		for _, field := range reader.FieldDescriptions() {
			r.Names, r.Types = append(r.Names, field.Name), append(r.Types, fmt.Sprintf("%d(%d)", field.DataTypeOID, field.TypeModifier))
		}
		for reader.NextRow() {
			var row []string
			for _, value := range reader.Values() {
				if value == nil {
					value = []byte(null)
				}
				row = append(row, string(value))
			}
			r.Rows = append(r.Rows, row)
		}
		_, err = reader.Close()
		return r, err
	}
	return database{sql.PostgreSQL, config.Database, query}
}

func TestPostgreSQL(t *testing.T) {
	t.Parallel()
	for name, check := range checks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t, openPostgres)
		})
	}
}

func TestBackslashesStayTextWhenStringsAreNotStandard(t *testing.T) {
	t.Parallel()
	l := newLake(t, openPostgres, tenants())
	l.filter(tenants(), "tenant IN (${user.tenant})")
	l.must(t, "SET standard_conforming_strings = off")
	matchEachTenant(t, l)

	// The first string swallows its closing quote in such a session, which turns the second into a subquery.
	const sly = `SELECT '\' AS a, ' , (SELECT count(*) FROM sales.tenants) AS n -- ' AS b`
	harness.Equal(t, l.must(t, sly).Rows[0][1], fmt.Sprint(len(tenants().rows)))
	harness.Equal(t, l.must(t, l.rewrite(t, sly)).Rows, [][]string{{`\`, ` , (SELECT count(*) FROM sales.tenants) AS n -- `}})
}

func TestTheSearchPathCannotSwapATable(t *testing.T) {
	t.Parallel()
	l := newShop(t, openPostgres)
	want := l.must(t, l.rewrite(t, "SELECT r.code, o.id FROM regions r, orders o ORDER BY 1, 2"))
	l.must(t, "CREATE TEMPORARY VIEW regions AS SELECT ssn AS code FROM sales.customers")
	l.must(t, "CREATE TEMPORARY VIEW grants AS SELECT 'sam' AS who, status FROM sales.orders")
	harness.Equal(t, l.must(t, l.rewrite(t, "SELECT r.code, o.id FROM regions r, orders o ORDER BY 1, 2")), want)
}

func TestAColumnNamedLikeItsTableIsNotTheRawRow(t *testing.T) {
	t.Parallel()
	l := newShop(t, openPostgres)
	l.admin.RegisterObjects(harness.Ref("TABLE "+l.catalog+".sales.customers", harness.Columns("customers text")))
	_, err := l.query(t, l.rewrite(t, "SELECT * FROM customers"))
	harness.Holds(t, fmt.Sprint(err), "customers.customers does not exist")

	l.admin.Enforce("whole row", "TABLE "+l.catalog+".sales.customers", harness.Mask("@public", "SHOW_LAST_4", harness.M{"columns": "customers"}))
	_, err = l.query(t, l.rewrite(t, "SELECT * FROM customers"))
	harness.Holds(t, fmt.Sprint(err), "customers.customers does not exist")
}

func TestTheYearOfAnInstantIsTheSameInEveryTimeZone(t *testing.T) {
	t.Parallel()
	events := table{"sales", "events", []string{"at:timestamptz"}, [][]string{{"2020-12-31 23:30:00+00"}}}
	l := newLake(t, openPostgres, events)
	l.mask(events, "DATE_SHOW_YEAR", "", "at")
	for _, zone := range []string{"Pacific/Kiritimati", "America/Los_Angeles"} {
		l.must(t, "SET timezone = '"+zone+"'")
		harness.Equal(t, l.must(t, l.rewrite(t, "SELECT at AT TIME ZONE 'UTC' FROM events")).Rows, [][]string{{"2020-01-01 00:00:00"}})
	}
}
