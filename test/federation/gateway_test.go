package federation_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

// A tap is a proxy that keeps the bodies of the requests that pass it.
type tap struct {
	url    string
	bodies harness.Output
	taken  int
}

func newTap(t *testing.T, server *harness.Server) *tap {
	t.Helper()
	target, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	p, proxy := &tap{}, httputil.NewSingleHostReverseProxy(target)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			t.Errorf("reading a request: %v", err)
		}
		_, _ = p.bodies.Write(append(body, '\n')) // memory takes everything
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	p.url = listener.URL
	return p
}

// batches returns the number of representations in each request since the last call.
func (p *tap) batches() []int {
	var sizes []int
	all := p.bodies.String()
	gjson.ForEachLine(all[p.taken:], func(body gjson.Result) bool {
		sizes = append(sizes, len(body.Get("variables.representations").Array()))
		return true
	})
	p.taken = len(all)
	return sizes
}

// byTable returns each table's policies, starred where inherited, or just "null".
func byTable(tables gjson.Result, path string) map[string][]string {
	policies := map[string][]string{}
	for _, table := range tables.Array() {
		list := table.Get(path)
		policies[table.Get("name").String()] = harness.Starred(list)
		if !list.IsArray() {
			policies[table.Get("name").String()] = []string{list.Raw}
		}
	}
	return policies
}

func TestGateway(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	admin, between := lakehouse(t, server), newTap(t, server)
	started := start(t, "PRECEPT_URL="+between.url, "PRECEPT_METALAKE="+admin.Metalake)
	analyst, stranger := admin.As("ana", "analysts"), admin.As("sam")
	admin.Allow("rita", "CATALOG lake", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")

	for path, document := range map[string]string{
		"governance.effectivePolicies": "{ tables { name governance { effectivePolicies { name inherited } } } }",
		"effectivePolicies":            "{ tables { name effectivePolicies { name inherited } } }",
	} {
		null, retention := []string{"null"}, []string{"retention*"}
		unseen := map[string][]string{"orders": null, "customers": null, "salaries": null, "returns": null}

		t.Run(path+" shows each caller the inherited policies that they may see", func(t *testing.T) {
			seenBy := func(caller *harness.Caller) map[string][]string {
				return byTable(started.as(t, caller.Token).Query(document, nil), path)
			}
			harness.Equal(t, seenBy(admin), map[string][]string{
				"orders": {"freshness", "retention*"}, "customers": retention, "salaries": retention, "returns": retention,
			})
			harness.Equal(t, seenBy(analyst), map[string][]string{"orders": retention, "customers": retention, "salaries": null, "returns": retention})
			harness.Equal(t, seenBy(admin.As("rita")), map[string][]string{"orders": {}, "customers": {}, "salaries": {}, "returns": {}})
			harness.Equal(t, seenBy(stranger), unseen)
		})

		t.Run(path+" of a page of tables is one request to Precept", func(t *testing.T) {
			between.batches()
			started.as(t, admin.Token).Query(document, nil)
			harness.Equal(t, between.batches(), []int{4})
		})

		t.Run(path+" without a valid token is an error that leaves the catalog's data", func(t *testing.T) {
			for _, token := range []string{"", "not-a-token"} {
				answer := started.as(t, token).Raw(document, nil)
				harness.Is(t, answer.Get("errors.#.extensions.code"), `["UNAUTHENTICATED"]`)
				harness.Equal(t, byTable(answer.Get("data.tables"), path), unseen)
			}
		})
	}

	t.Run("the required policies lead on to Precept's fields in one more request", func(t *testing.T) {
		between.batches()
		tables := started.as(t, admin.Token).Query("{ tables { effectivePolicies { policy { comment } } } }", nil)
		harness.Is(t, tables.Get("0.effectivePolicies.#.policy.comment"), `["Hourly", "Thirty days"]`)
		harness.Equal(t, between.batches(), []int{4, 5})
	})

	t.Run("a hidden table's non-null field makes governance null without an error", func(t *testing.T) {
		tables := started.as(t, analyst.Token).Query("{ tables { governance { registered } } }", nil)
		harness.Is(t, tables.Get("#.governance"), `[{"registered": true}, {"registered": true}, null, {"registered": false}]`)
	})

	t.Run("the page shows each table's masks, from one request to Precept", func(t *testing.T) {
		admin.In(t).RegisterObjects(harness.Ref("TABLE lake.sales.customers", harness.Columns("<email> text")))
		admin.In(t).Enforce("hide", "TABLE lake.sales.customers", harness.Mask("@analysts", "NULLIFY"))
		defer admin.In(t).Detach("TABLE lake.sales.customers", "hide")
		between.batches()
		address := regexp.MustCompile(`Paste a token into (\S+)/`).FindStringSubmatch(started.printed)[1]
		page := (&harness.Caller{Server: &harness.Server{URL: address}}).In(t).Send(http.MethodPost, "/", "token="+analyst.Token).Body
		harness.Holds(t, page, "<td>customers</td><td>all</td><td>&#60;email&#62; (NULLIFY)</td>", "<td>salaries</td><td>no access</td>")
		harness.Equal(t, between.batches(), []int{4})
	})

	t.Run("a mutation runs as the caller and shows in the next query", func(t *testing.T) {
		input := M{"metalake": admin.Metalake, "object": harness.Ref("SCHEMA lake.sales"), "policiesToAdd": []string{"freshness"}}
		started.as(t, stranger.Token).Refused("NOT_FOUND").Mutate("associatePolicies", input)
		caller := started.as(t, admin.Token)
		caller.Mutate("associatePolicies", input)
		defer admin.In(t).Detach("SCHEMA lake.sales", "freshness")
		table := caller.Query(`{ table(id: "2") { effectivePolicies { name inherited } } }`, nil)
		harness.Are(t, harness.Starred(table.Get("effectivePolicies")), "freshness*", "retention*")
	})
}

func TestGatewayComposesWithIntrospectionOff(t *testing.T) {
	t.Parallel()
	node(t) // skips before the binary is built
	server := harness.Serve(t, "--no-introspection")
	admin := lakehouse(t, &server.Server)
	harness.Holds(t, admin.Raw("{ __schema { types { name } } }", nil).Get("errors.0.message").String(), "introspection")

	started := start(t, "PRECEPT_URL="+server.URL, "PRECEPT_METALAKE="+admin.Metalake)
	table := started.as(t, admin.Token).Query(`{ table(id: "1") { governance { effectivePolicies { name inherited } } } }`, nil)
	harness.Are(t, harness.Starred(table.Get("governance.effectivePolicies")), "freshness", "retention*")
}
