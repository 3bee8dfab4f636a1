//go:build engines

package real

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/precept-gql/precept/test/support/daemon"
	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
	"github.com/precept-gql/precept/test/support/trino"
)

func TestSyncAndClassifyFromTrino(t *testing.T) {
	server := trino.Start(t, map[string]string{"catalog/lake.properties": trino.MemoryCatalog})
	session := trino.Session{Server: server, Catalog: "lake", Schema: "eu.retail"}
	session.Must(t, `CREATE SCHEMA "eu.retail"`,
		`CREATE TABLE orders COMMENT 'Sold' AS SELECT 1 AS id, 'a@example.org' AS c1, CAST(ROW('x') AS ROW(phone varchar)) AS buyer`,
		"INSERT INTO orders SELECT 2, 'b@example.org', NULL FROM UNNEST(sequence(1, 20))",
		"COMMENT ON COLUMN orders.id IS 'The key'", "CREATE VIEW ids AS SELECT id FROM orders")
	source := strings.Replace(server.URL, "http:", "trino:", 1)
	admin := harness.Start(t).NewLake(t)
	admin.Run(t, "sync", source+"/lake").Succeeded(t)
	harness.Is(t, admin.Object("TABLE lake.eu:retail.orders", "comment children { nodes { name dataType comment } }"), `{"comment": "Sold", "children": {"nodes": [
		{"name": "id", "dataType": "integer", "comment": "The key"}, {"name": "c1", "dataType": "varchar(13)", "comment": null},
		{"name": "buyer", "dataType": "row(phone varchar)", "comment": null}, {"name": "buyer.phone", "dataType": "varchar", "comment": null}]}}`)
	harness.Are(t, admin.Objects(M{"types": "VIEW"}, 10), "lake.eu:retail.ids")
	harness.Holds(t, admin.Run(t, "sync", source+"/lake").Succeeded(t), "Nothing to change")
	harness.Holds(t, admin.Run(t, "classify", source+"/lake").Succeeded(t), `orders.c1", value: "email"`, `value: "phone"`)

	session.Must(t, "DROP VIEW ids")
	admin.Run(t, "sync", source+"/absent", "--catalog", "lake").Failed(t, "absent")
	harness.Holds(t, admin.Run(t, "sync", source+"/lake").Succeeded(t), "- view lake.eu:retail.ids")
}

// startRESTCatalog returns the address of Iceberg's own server, and a way to post to it.
func startRESTCatalog(t *testing.T) (url string, post func(path, body string)) {
	err := daemon.OnFreePort(func(host, port string) error {
		url = "http://" + net.JoinHostPort(host, port)
		process, err := daemon.Start(java(t, "iceberg", "RestCatalog.java", host, port), filepath.Join(t.TempDir(), "log"), "ready")
		t.Cleanup(func() { process.Stop(os.Kill) })
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return url, func(path, body string) {
		t.Helper()
		response, err := http.Post(url+"/v1/"+path, "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode >= http.StatusMultipleChoices {
			t.Fatalf("%s gave %s: %s (%v)", path, response.Status, answer, err)
		}
	}
}

func TestSyncFromARESTCatalog(t *testing.T) {
	url, post := startRESTCatalog(t)
	schema := func(name string) string {
		return `{"type": "struct", "fields": [{"id": 1, "name": "` + name + `", "required": false, "type": "string", "doc": "Where to write"},
			{"id": 2, "name": "buyer", "required": false, "type": {"type": "struct", "fields": [{"id": 3, "name": "phone", "required": false, "type": "string"}]}}]}`
	}
	post("namespaces", `{"namespace": ["eu"]}`)
	post("namespaces", `{"namespace": ["eu", "retail"]}`)
	post("namespaces/eu%1Fretail/tables", `{"name": "or ders", "schema": `+schema("email")+`}`)
	post("namespaces/eu/views", `{"name": "v", "schema": `+schema("email")+`, "properties": {}, "view-version": {"version-id": 1, "timestamp-ms": 1, "schema-id": 0,
		"summary": {}, "default-namespace": ["eu"], "representations": [{"type": "sql", "sql": "SELECT 1", "dialect": "trino"}]}}`)
	admin := harness.Start(t).NewLake(t)
	sync := func() string { return admin.Run(t, "sync", "iceberg+"+url, "--catalog", "lake").Succeeded(t) }
	sync()
	harness.Are(t, admin.Objects(M{"types": []string{"TABLE", "VIEW"}}, 10), "lake.eu:retail.or ders", "lake.eu.v")
	admin.CreateTag("pii")
	admin.Enforce("mask", "TAG pii", harness.Mask("@public", "HASH"))
	admin.Tag("COLUMN lake.eu:retail.or ders.email", "pii")
	harness.Holds(t, sync(), "Nothing to change")

	post("tables/rename", `{"source": {"namespace": ["eu", "retail"], "name": "or ders"}, "destination": {"namespace": ["eu"], "name": "sold"}}`)
	post("namespaces/eu/tables/sold", `{"requirements": [], "updates": [{"action": "add-schema", "schema": `+schema("mail")+`},
		{"action": "set-current-schema", "schema-id": -1}]}`)
	sync()
	harness.Are(t, admin.Objects(M{"types": "TABLE"}, 10), "lake.eu.sold")
	harness.Are(t, admin.Effective("COLUMN lake.eu.sold.mail"), "mask*")
}

func TestSyncFromADbtBuild(t *testing.T) {
	url := postgres.URL(t)
	postgres.Exec(t, url, "CREATE SCHEMA crm; CREATE TABLE crm.people AS SELECT 1 AS id, 'a@example.org' AS email")
	db, err := pgconn.ParseConfig(url)
	if err != nil {
		t.Fatal(err)
	}
	project := folderOf(t, map[string]string{
		"dbt_project.yml": "{name: shop, profile: shop}",
		"profiles.yml": fmt.Sprintf("shop: {target: test, outputs: {test: {type: postgres, host: %s, port: %d, user: %s, password: %s, dbname: %s, schema: marts}}}",
			db.Host, db.Port, db.User, db.Password, db.Database),
		"models/schema.yml": `sources: [{name: crm, tables: [{name: people, description: Customers, columns: [{name: email, tags: [pii]}]}]}]`,
		"models/inner.sql":  "{{ config(materialized='ephemeral') }} select * from {{ source('crm', 'people') }}",
		"models/mails.sql":  "select email from {{ ref('inner') }} i",
		"models/totals.sql": "{{ config(materialized='table', tags=['gold']) }} select count(*) as n from {{ ref('mails') }}",
	})
	dbt(t, project, "build")
	admin := harness.Start(t).NewLake(t)
	sync := func() string {
		return admin.Run(t, "sync", filepath.Join(project, "target"), "--catalog", "shop").Succeeded(t)
	}
	sync()
	harness.Is(t, admin.Object("VIEW shop.marts.mails", "dependsOn { fullName comment }"), `{"dependsOn": [{"fullName": "shop.crm.people", "comment": "Customers"}]}`)
	harness.Is(t, admin.Object("COLUMN shop.crm.people.email", "effectiveTags { name }"), `{"effectiveTags": [{"name": "pii"}]}`)

	dbt(t, project, "docs", "generate")
	sync()
	harness.Is(t, admin.Object("COLUMN shop.marts.totals.n", "dataType effectiveTags { name }"), `{"dataType": "bigint", "effectiveTags": [{"name": "gold"}]}`)
	harness.Holds(t, sync(), "Nothing to change")
}
