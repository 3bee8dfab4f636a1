package sync

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// proxy passes on the first bytes that a database sends. Then it hangs up, or with hang just falls silent.
func proxy(t *testing.T, to string, bytes int64, hang bool) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", to)
			if err != nil {
				return
			}
			go func() { _, _ = io.Copy(server, client) }()
			_, _ = io.CopyN(client, server, bytes)
			if hang {
				<-t.Context().Done()
			}
			_, _ = client.Close(), server.Close()
		}
	}()
	return listener.Addr().String()
}

func TestSourceThatFailsChangesNothingAndShowsNoPassword(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	s.exec("DROP TABLE sales.people; CREATE TABLE sales.other (id int)")
	revision := s.admin.Lake("revision").Raw
	given, _ := url.Parse(s.url)
	password, _ := given.User.Password()
	with := func(old, replacement string) string { return strings.Replace(s.url, old, replacement, 1) }
	for source, cause := range map[string]string{
		with(password, password+"x"):                        "password authentication failed",
		with(given.Path, "/absent"):                         "does not exist",
		with(given.Host, proxy(t, given.Host, 2000, false)): "reading PostgreSQL",
		with(given.Host, proxy(t, given.Host, 2000, true)):  "did not answer within 2s",
		with(password, password+"@x"):                       "percent-encode",
		with(password, "1/"+password):                       "percent-encode",
		with("postgres:", "postgress:"):                     "not a kind of source",
		with("postgres://", ""):                             "no file or folder",
		"jdbc:postgresql://db/shop?password=" + password:    "no file or folder",
		with("postgres:", "trino+http:"):                    "not valid",
	} {
		outcome := s.job.Run(t, "sync", source, "--catalog", "shop", "--prune", "--timeout", "2s")
		outcome.Failed(t, cause)
		harness.Equal(t, strings.Contains(outcome.Stdout+outcome.Stderr, password), false)
	}
	harness.Equal(t, s.admin.Lake("revision").Raw, revision)
}

func TestEveryGoesOnAfterAFailureAndLogsAlarms(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	var log harness.Output
	s.exec("ALTER SCHEMA sales RENAME TO aside; CREATE SCHEMA sales")
	command := s.job.Command(t, "sync", s.url, "--catalog", "shop", "--schema", "sales", "--every", "50ms")
	command.Stderr = &log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	logged := func(words string) {
		harness.Eventually(t, words, func() bool { return strings.Contains(log.String(), words) })
	}
	logged("will be tried again")
	s.exec("CREATE TABLE sales.people (id int)")
	logged(`"level":"WARN","msg":"protection needs a look","alarm":"column shop.sales.people.email is gone`)
	_ = command.Process.Signal(syscall.SIGTERM)
	harness.Equal(t, command.Wait(), nil)
}

func TestFileIsCompleteForItsCatalogsAndRenamesAreTold(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).Caller(t, "made", harness.Admin)
	file := func(rows string) string { return saved(t, "columns.csv", "catalog,schema,table,column\n"+rows) }
	admin.Run(t, "sync", file("a,s,people,email\na,s,bare,id\nb,s,t,id\n")).Succeeded(t)
	admin.CreateTag("pii")
	admin.Enforce("mask", "TAG pii", harness.Mask("@public", "HASH"))
	admin.Tag("COLUMN a.s.people.email", "pii")

	renamed := file("a,s,persons,mail\n")
	harness.Holds(t, admin.Run(t, "import", file("a,s,bare,id\na,pg_catalog,pg_class,oid\n")).Stderr, "no table_type", "table a.s.people is protected, and is not in the file")
	harness.Holds(t, admin.Run(t, "import", file("a,s,people,id\n")).Stderr, "column a.s.people.email is protected")
	harness.Equal(t, admin.Run(t, "sync", renamed, "--dry-run").Code, 3)
	admin.Run(t, "sync", renamed, "--rename", "a.s.people=a.s.nothing").Failed(t, "the source has no table a.s.nothing")
	for range 2 {
		admin.Run(t, "sync", renamed, "--rename", "a.s.people=a.s.persons", "--rename", "a.s.people.email=a.s.persons.mail").Succeeded(t)
	}
	harness.Are(t, admin.Objects(M{"types": []string{"SCHEMA", "COLUMN"}}, 10), "a.s", "a.s.persons.mail", "b.s", "b.s.t.id")
	harness.Are(t, admin.Effective("COLUMN a.s.persons.mail"), "mask*")
}

func TestManyChangesTakeSeveralCallsAndKeepTheirOrder(t *testing.T) {
	t.Parallel()
	s := newShop(t, harness.Start(t), `CREATE SCHEMA sales; CREATE TABLE sales.z (n int, email text) PARTITION BY LIST (n);
		DO $$ BEGIN FOR n IN 1..1100 LOOP EXECUTE format('CREATE TABLE sales.p%s PARTITION OF sales.z FOR VALUES IN (%1$s)', n); END LOOP; END $$;
		INSERT INTO sales.z VALUES (1, 'secret'), (999, 'secret')`)
	s.admin.Tag("COLUMN shop.sales.z.email", "pii")
	s.after("ALTER TABLE sales.z RENAME email TO mail", 0)
	s.reads("SELECT * FROM p1 UNION SELECT * FROM p999", "(1,) (999,)")
}

func TestRESTCatalogIsReadThroughEveryPage(t *testing.T) {
	t.Parallel()
	var field atomic.Value
	field.Store("phone")
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/oauth/tokens", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("client_secret") != "hunter2" {
			http.Error(w, r.FormValue("client_secret"), http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, `{"access_token": "granted", "token_type": "bearer"}`)
	})
	routes.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		answer, known := map[string]string{
			"/v1/config":                               `{"overrides": {"prefix": "w"}}`,
			"/v1/w/namespaces":                         `{"namespaces": [["eu"]]}`,
			"/v1/w/namespaceseu":                       `{"namespaces": [["eu", "retail"]]}`,
			"/v1/w/namespaceseu\x1fretail":             `{}`,
			"/v1/w/namespaces/eu/tables":               `{}`,
			"/v1/w/namespaces/eu\x1fretail/tables":     `{"next-page-token": "next"}`,
			"/v1/w/namespaces/eu\x1fretail/tablesnext": `{"identifiers": [{"name": "or ders"}]}`,
			"/v1/w/namespaces/eu\x1fretail/tables/or ders": `{"metadata": {"table-uuid": "u", "current-schema-id": 1, "schemas": [{"schema-id": 1, "type": "struct", "fields": [
				{"id": 1, "name": "buyer", "type": {"type": "struct", "fields": [{"id": 2, "name": "` + field.Load().(string) + `", "type": "string"}]}}]}]}}`,
		}[r.URL.Path+r.FormValue("parent")+r.FormValue("pageToken")]
		if !known || r.Header.Get("Authorization") != "Bearer granted" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, answer)
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	admin := harness.Start(t).NewLake(t)
	sync := func(secret string) harness.Outcome {
		return admin.Run(t, "sync", "iceberg+"+server.URL+"?warehouse=lake", "--iceberg-credential", "id:"+secret)
	}
	refused := sync("hunter3")
	refused.Failed(t, "signing in failed with HTTP 401")
	harness.Equal(t, strings.Contains(refused.Stderr, "hunter3"), false)
	sync("hunter2").Succeeded(t)
	id := admin.Object(`COLUMN lake.eu:retail.or ders."buyer.phone"`, "id dataType").Raw
	field.Store("mobile")
	sync("hunter2").Succeeded(t)
	harness.Equal(t, admin.Object(`COLUMN lake.eu:retail.or ders."buyer.mobile"`, "id dataType").Raw, id)
	harness.Holds(t, id, "varchar")
}

func TestDbtAddsToWhatTheDatabaseSaidAndRemovesNothing(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	folder := filepath.Dir(saved(t, "manifest.json", `{
		"sources": {"source.p.crm.people": {"resource_type": "source", "database": "shop", "schema": "sales", "name": "folk", "identifier": "people",
			"description": "Customers", "columns": {"note": {"name": "note", "data_type": "string", "tags": ["pii", "new"]}}}},
		"nodes": {
			"model.p.inner": {"resource_type": "model", "config": {"materialized": "ephemeral"},
				"raw_code": "select * from {{ source('crm', 'people') }}", "depends_on": {"nodes": ["source.p.crm.people"]}},
			"model.p.v": {"resource_type": "model", "database": "shop", "schema": "marts", "alias": "v", "config": {"materialized": "view"},
				"raw_code": "select i.id from {{ ref('inner') }} i", "depends_on": {"nodes": ["model.p.inner"]}},
			"model.p.w": {"resource_type": "model", "database": "shop", "schema": "marts", "alias": "w", "config": {"materialized": "view"},
				"raw_code": "select * from sales.people"}}}`))
	harness.Holds(t, s.job.Run(t, "sync", folder).Stderr, `the tag "pii", which is left out`, "no catalog.json")
	s.admin.Run(t, "sync", folder).Succeeded(t)
	s.reads("SELECT * FROM people", "(1,EU,,) (2,US,,)")
	harness.Is(t, s.admin.Object("COLUMN shop.sales.people.note", "dataType parent { comment }"), `{"dataType": "text", "parent": {"comment": "Customers"}}`)
	harness.Is(t, s.admin.Object("SCHEMA shop.marts", "children { nodes { dependsOn { name } } }").Get("children.nodes"), `[{"dependsOn": [{"name": "people"}]}, {"dependsOn": null}]`)
	harness.Holds(t, s.admin.Run(t, "sync", folder).Succeeded(t), "Nothing to change")
	harness.Holds(t, s.after("", 0, "--schema", "sales"), "Nothing to change")

	if err := os.Truncate(filepath.Join(folder, "manifest.json"), 200); err != nil {
		t.Fatal(err)
	}
	s.admin.Run(t, "sync", folder).Failed(t, "manifest.json is cut off")
}
