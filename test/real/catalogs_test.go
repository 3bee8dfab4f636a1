//go:build engines

package real

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestGravitinosPythonClientTagsASchema(t *testing.T) {
	admin := harness.Start(t).NewLake(t)
	admin.RegisterObjects(harness.Ref("TABLE lake.sales.orders", harness.Columns("id bigint")))
	command := exec.Command("python", filepath.Join("testdata", "gravitino_tags.py"), admin.Server.URL, admin.Metalake, admin.Token)
	command.Env = append(os.Environ(), "PYTHONPATH="+harness.Installed(t, "gravitino"))
	harness.Is(t, gjson.Parse(harness.Finish(t, command).Succeeded(t)), `[["pii", true]]`)
}

// standInForPolaris guards the loading of tables from a REST catalog with the requests that Polaris's authorizer sends.
// Polaris itself is in no registry. The bearer token is the principal's name.
func standInForPolaris(t *testing.T, engine *harness.Caller, catalogURL string) string {
	target, _ := url.Parse(catalogURL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	routes := http.NewServeMux()
	routes.Handle("GET /v1/config", proxy)
	routes.HandleFunc("GET /v1/namespaces/{namespace}/tables/{table}", func(w http.ResponseWriter, r *http.Request) {
		parents := []M{{"type": "CATALOG", "name": "lake"}}
		for level := range strings.SplitSeq(r.PathValue("namespace"), "\x1f") {
			parents = append(parents, M{"type": "NAMESPACE", "name": level})
		}
		actions := []string{"LOAD_TABLE"}
		if r.Header.Get("X-Iceberg-Access-Delegation") != "" {
			actions = []string{"LOAD_TABLE_WITH_WRITE_DELEGATION", "LOAD_TABLE_WITH_READ_DELEGATION"}
		}
		for _, action := range actions {
			answer, err := engine.TrySend(http.MethodPost, "/engines/polaris/"+engine.Metalake+"/allow", M{"input": M{
				"actor": M{"principal": strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")}, "action": action, "context": M{"realm": "POLARIS"},
				"resource": M{"targets": []M{{"type": "TABLE_LIKE", "name": r.PathValue("table"), "parents": parents}}},
			}})
			if err == nil && answer.JSON().Get("result.allow").Bool() {
				proxy.ServeHTTP(w, r)
				return
			}
		}
		http.Error(w, `{"error": {"message": "denied", "type": "ForbiddenException", "code": 403}}`, http.StatusForbidden)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}

func TestPyIcebergGetsNoCredentialsForAMaskedTable(t *testing.T) {
	catalogURL, post := startRESTCatalog(t)
	post("namespaces", `{"namespace": ["sales"]}`)
	post("namespaces/sales/tables", `{"name": "orders", "schema": {"type": "struct", "fields": [{"id": 1, "name": "email", "required": false, "type": "string"}]}}`)
	precept := harness.Launch(t, t.TempDir(), strings.Fields(manual(t, "polaris.md", "sh")[0])[1:]...)
	admin := precept.Caller(t, "demo", harness.Admin)
	admin.Mutate("createMetalake", M{"name": "demo"})
	admin.Run(t, "sync", "iceberg+"+catalogURL, "--catalog", "lake").Succeeded(t)
	applyBundle(t, admin, manual(t, "polaris.md", "yaml")[0])
	applyBundle(t, admin, manual(t, "trino.md", "yaml")[1])
	admin.Mutate("setMetalakeUser", M{"name": "ann", "groups": "analysts"})

	command := exec.Command("python", filepath.Join("testdata", "load_table.py"),
		standInForPolaris(t, admin.As("polaris"), catalogURL), "sales.orders", "ann", harness.Admin, "stranger")
	harness.Is(t, gjson.Parse(harness.Finish(t, command).Succeeded(t)), `{"ann": [true, false], "admin": [true, true], "stranger": [false, false]}`)
}
