//go:build engines

package real

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
	"github.com/precept-gql/precept/test/support/trino"
)

// A governedTrino is set up by the blocks of docs/trino.md.
type governedTrino struct {
	server *trino.Server
	admin  *harness.Caller
}

// manual returns the code blocks of a language on a page of the manual.
func manual(t *testing.T, page, language string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	for _, found := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, found[1])
	}
	return blocks
}

func applyBundle(t *testing.T, admin *harness.Caller, bundle string) {
	t.Helper()
	admin.Run(t, "apply", filepath.Join(folderOf(t, map[string]string{"bundle.yaml": bundle}), "bundle.yaml")).Succeeded(t)
}

const manualsSidecar = "127.0.0.1:8181"

func startGovernedTrino(t *testing.T, wideDatabase string) *governedTrino {
	serve := strings.Replace(manual(t, "trino.md", "sh")[0], manualsSidecar, "127.0.0.1:0", 1)
	precept := harness.Launch(t, t.TempDir(), strings.Fields(serve)[1:]...)
	logged := regexp.MustCompile(`"msg":"listening for engines[^"]*","address":"([^"]+)"`)
	harness.Eventually(t, "the sidecar is logged", func() bool { return logged.MatchString(precept.Stderr.String()) })
	admin := precept.NewLake(t)
	applyBundle(t, admin, manual(t, "trino.md", "yaml")[0])

	db, err := pgconn.ParseConfig(wideDatabase)
	if err != nil {
		t.Fatal(err)
	}
	ours := strings.NewReplacer(manualsSidecar, logged.FindStringSubmatch(precept.Stderr.String())[1], "/demo/", "/"+admin.Metalake+"/")
	return &governedTrino{admin: admin, server: trino.Start(t, map[string]string{
		"access-control.properties": ours.Replace(manual(t, "trino.md", "properties")[0]),
		"catalog/lake.properties": "connector.name=iceberg\niceberg.catalog.type=TESTING_FILE_METASTORE\nhive.metastore.catalog.dir=local:///\n" +
			"fs.native-local.enabled=true\nlocal.location=" + t.TempDir(),
		"catalog/wide.properties": fmt.Sprintf("connector.name=postgresql\nconnection-url=jdbc:postgresql://%s:%d/%s\nconnection-user=%s\nconnection-password=%s",
			db.Host, db.Port, db.Database, db.User, db.Password),
	})}
}

func (g *governedTrino) as(user string) trino.Session {
	return trino.Session{Server: g.server, User: user, Catalog: "lake", Schema: "sales"}
}

func (g *governedTrino) sync(t *testing.T) {
	t.Helper()
	g.admin.Run(t, "sync", strings.Replace(g.server.URL, "http://", "trino://"+harness.Admin+"@", 1)+"/lake").Succeeded(t)
}

func rows(t *testing.T, session trino.Session, statements ...string) string {
	t.Helper()
	text, _ := json.Marshal(session.Must(t, statements...).Rows)
	return string(text)
}

func denied(t *testing.T, session trino.Session, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		result, err := session.Query(t.Context(), statement)
		if err == nil || !strings.Contains(err.Error(), "Access Denied") {
			t.Errorf("%s ran %s, and got %s (%v)", session.User, statement, result.Rows, err)
		}
	}
}

const maskedOrders = `[[1,"xxx@xxxxxxx.xxx"]]`

func TestTrinoWithItsOPAPlugin(t *testing.T) {
	wide := postgres.URL(t)
	g := startGovernedTrino(t, wide)
	g.as(harness.Admin).Must(t, "CREATE SCHEMA lake.sales", "CREATE SCHEMA lake.marts",
		"CREATE TABLE orders (id bigint, email varchar, region varchar)",
		"INSERT INTO orders VALUES (1, 'ann@example.org', 'EU')", "INSERT INTO orders VALUES (2, 'bob@example.org', 'US')")
	g.sync(t)
	applyBundle(t, g.admin, manual(t, "trino.md", "yaml")[1])
	g.admin.Mutate("setMetalakeUser", M{"name": "ann", "groups": "analysts"})

	t.Run("analysts", g.analystsSeeWhatThePoliciesAllow)
	t.Run("a writer", g.aWriterCannotDestroyHiddenRows)
	t.Run("impersonation", g.aToolActsAsItsUser)
	t.Run("a listing", func(t *testing.T) { g.jdbcListsWhatTheUserMaySee(t, wide) })
	t.Run("dbt", g.dbtRunsTwiceAndShowsNoRawCopy)
}

func (g *governedTrino) analystsSeeWhatThePoliciesAllow(t *testing.T) {
	ann := g.as("ann")
	harness.Equal(t, rows(t, ann, "SELECT id, email FROM orders"), maskedOrders)
	harness.Equal(t, rows(t, ann, "SELECT count(*) FROM orders WHERE email LIKE 'ann%'"), "[[0]]")
	harness.Equal(t, rows(t, ann, "SELECT DISTINCT user FROM system.runtime.queries"), `[["ann"]]`)
	denied(t, g.as("stranger"), "SELECT id FROM orders")

	g.admin.In(t).Allow("ann", "CATALOG lake", "EXECUTE_FUNCTION")
	snapshots := g.as(harness.Admin).Must(t, `SELECT snapshot_id FROM "orders$snapshots" ORDER BY committed_at`).Rows
	first, last := snapshots[0][0], snapshots[len(snapshots)-1][0]
	changes := fmt.Sprintf("SELECT email FROM TABLE(lake.system.table_changes('sales', 'orders', %s, %s)) ORDER BY 1", first, last)
	harness.Equal(t, rows(t, g.as(harness.Admin), changes), `[["ann@example.org"],["bob@example.org"]]`)
	denied(t, ann, changes, `SELECT * FROM "orders$files"`, `SELECT * FROM "orders$partitions"`, `SELECT "$path" FROM orders`,
		fmt.Sprintf("CALL lake.system.rollback_to_snapshot('sales', 'orders', %s)", first), "CALL lake.system.unregister_table('sales', 'orders')")
	harness.Equal(t, rows(t, ann, fmt.Sprintf("SELECT id, email FROM orders FOR VERSION AS OF %s", last)), maskedOrders)
	if statistics := rows(t, ann, "SHOW STATS FOR orders"); strings.Contains(statistics, `"2"`) {
		t.Errorf("the statistics show the id of a hidden row: %s", statistics)
	}
}

func (g *governedTrino) aWriterCannotDestroyHiddenRows(t *testing.T) {
	admin, will := g.admin.In(t), g.as("will")
	g.as(harness.Admin).Must(t, "CREATE TABLE stock AS SELECT * FROM (VALUES (1, 'EU'), (2, 'US')) AS given(id, region)", "CREATE TABLE unseen AS SELECT 1 AS id")
	admin.RegisterObjects(harness.Ref("TABLE lake.sales.stock", harness.Columns("id integer", "region varchar")))
	admin.Allow("will", "CATALOG lake", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE", "CREATE_TABLE")
	admin.Allow("will", "TABLE lake.sales.stock", "MODIFY_TABLE")
	admin.Enforce("own stock", "TABLE lake.sales.stock", harness.Filter("will", "region = 'EU'"))
	denied(t, will, "TRUNCATE TABLE stock", "CREATE OR REPLACE TABLE stock AS SELECT 1 AS id", "CREATE OR REPLACE TABLE unseen AS SELECT 2 AS id",
		"INSERT INTO stock VALUES (3, 'US')")
	will.Must(t, "INSERT INTO stock VALUES (4, 'EU')", "DELETE FROM stock")
	harness.Equal(t, rows(t, g.as(harness.Admin), "SELECT * FROM stock"), `[[2,"US"]]`)
}

func (g *governedTrino) aToolActsAsItsUser(t *testing.T) {
	asAnn, asAdmin := g.as("ann"), g.as(harness.Admin)
	asAnn.OriginalUser, asAdmin.OriginalUser = "bi", "bi"
	denied(t, asAnn, "SELECT 1")
	g.admin.In(t).Allow("bi", "METALAKE", "IMPERSONATE_USER")
	harness.Equal(t, rows(t, asAnn, "SELECT id, email FROM orders"), maskedOrders)
	denied(t, asAdmin, "SELECT 1")
}

func (g *governedTrino) jdbcListsWhatTheUserMaySee(t *testing.T, database string) {
	for half := range 2 {
		postgres.Exec(t, database, fmt.Sprintf(`DO $$ BEGIN FOR i IN %d..%d LOOP EXECUTE format('CREATE TABLE t%%s (id int, n int)', i); END LOOP; END $$`,
			half*1000+1, half*1000+1000))
	}
	admin := g.admin.In(t)
	admin.Run(t, "sync", database, "--catalog", "wide").Succeeded(t)
	admin.Allow("ann", "CATALOG wide", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	admin.Deny("ann", "TABLE wide.public.t7", "SELECT_TABLE")
	url := strings.Replace(g.server.URL, "http:", "jdbc:trino:", 1)
	harness.Equal(t, harness.Finish(t, java(t, "jdbc", "ListColumns.java", url, "ann", "wide", "public")).Succeeded(t), "1999 tables, 3998 columns\n")
}

func (g *governedTrino) dbtRunsTwiceAndShowsNoRawCopy(t *testing.T) {
	applyBundle(t, g.admin.In(t), manual(t, "trino.md", "yaml")[2])
	g.admin.In(t).Give("SCHEMA lake.marts", "dbt")
	project := folderOf(t, map[string]string{
		"dbt_project.yml": "{name: shop, profile: shop, models: {+view_security: invoker}}",
		"profiles.yml": "shop: {target: test, outputs: {test: {type: trino, method: none, user: dbt, host: 127.0.0.1, database: lake, schema: marts, port: " +
			g.server.URL[strings.LastIndex(g.server.URL, ":")+1:] + "}}}",
		"models/people.sql": "{{ config(materialized='table') }} select id, email from lake.sales.orders",
		"models/mails.sql":  "select email as address from {{ ref('people') }}",
	})
	g.admin.In(t).RegisterObjects(harness.Ref("TABLE lake.marts.people", harness.Columns("id bigint", "email varchar")))
	g.admin.In(t).Enforce("people", "TABLE lake.marts.people", harness.Mask("@analysts", "REDACT", M{"columns": "email"}))

	stop, stopped := make(chan struct{}), make(chan struct{})
	defer func() { close(stop); <-stopped }()
	go func() {
		defer close(stopped)
		for i := 0; ; i++ {
			select {
			case <-stop:
				return
			default:
			}
			table := []string{"people", "people__dbt_tmp", "people__dbt_backup", "mails"}[i%4]
			result, _ := g.as("ann").Query(t.Context(), "SELECT * FROM marts."+table) // it is often missing or denied
			if strings.Contains(fmt.Sprintf("%s", result.Rows), "example") {
				t.Errorf("an analyst read %s raw", table)
			}
		}
	}()
	dbt(t, project, "run")
	dbt(t, project, "run")
	harness.Equal(t, rows(t, g.as("ann"), "SELECT DISTINCT * FROM marts.mails"), `[["xxx@xxxxxxx.xxx"]]`)
	harness.Equal(t, rows(t, g.as("dbt"), "SHOW TABLES FROM marts"), `[["mails"],["people"]]`)
	harness.Equal(t, rows(t, g.as("dbt"), "CREATE TABLE marts.people__dbt_tmp AS SELECT email FROM orders", "SELECT min(email) FROM marts.people__dbt_tmp"),
		`[["ann@example.org"]]`)
	denied(t, g.as("ann"), "SELECT * FROM marts.people__dbt_tmp")
}
