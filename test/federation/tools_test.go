package federation_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestExampleRunsThroughHiveGateway(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	admin := lakehouse(t, server)
	answers := script(t, "hive.js", M{"url": server.URL + "/graphql", "metalake": admin.Metalake, "token": admin.As("ana", "analysts").Token, "queries": []string{
		"{ tables { name governance { effectivePolicies { name inherited } } } }",
		"{ tables { governance { callerAccess { allowed masks { column } } } } }",
	}})
	want := map[string][]string{"orders": {"retention*"}, "customers": {"retention*"}, "salaries": {"null"}, "returns": {"retention*"}}
	harness.Equal(t, answers.Get("#.errors").Raw, "[]")
	harness.Equal(t, byTable(answers.Get("0.data.tables"), "governance.effectivePolicies"), want)
	harness.Is(t, answers.Get("1.data.tables.#.governance.callerAccess.allowed"), `[true, true, true]`)
}

func TestPrefixedSubgraphComposesBesideAnotherPolicyType(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, func(settings *harness.Settings) { settings.SubgraphPrefix = "Governance" })
	admin := lakehouse(t, server)
	outcome := script(t, "prefix.js", M{"url": server.URL, "metalake": admin.Metalake, "token": admin.Token})
	harness.Equal(t, outcome.Get("plainErrors").Int() > 0, true)
	harness.Equal(t, outcome.Get("hiveErrors").Int(), 0)
	harness.Is(t, outcome.Get("answer"), `{"data": {
		"policy": {"__typename": "Policy", "type": "PLATFORM", "governedBy": {"__typename": "GovernancePolicy", "comment": "Hourly"}},
		"governancePolicy": {"content": {"__typename": "GovernanceCustomPolicyContent"}}}}`)
}

func TestRelayCompilesAPagedCatalogViewFromThePlainSchema(t *testing.T) {
	t.Parallel()
	compiler := node(t, filepath.Join(example(t), "node_modules", "relay-compiler", "cli.js"))
	compiler.Dir = t.TempDir()
	for name, text := range map[string]string{
		"schema.graphql":    harness.Finish(t, harness.Command(t, "schema", "--api")).Succeeded(t),
		"relay.config.json": `{"src": ".", "schema": "schema.graphql", "language": "javascript"}`,
		"Catalog.js": "graphql`" + `fragment Catalog_tables on Query @refetchable(queryName: "CatalogPageQuery")
			@argumentDefinitions(count: {type: "Int", defaultValue: 50}, cursor: {type: "String"}) {
			metadataObjects(metalake: $metalake, first: $count, after: $cursor) @connection(key: "Catalog_metadataObjects") {
				totalCount facets(by: TAG) { value count }
				edges { node { id fullName effectivePolicies { name } callerAccess { masks { column } } } } } }` + "`",
	} {
		if err := os.WriteFile(filepath.Join(compiler.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	harness.Finish(t, compiler).Succeeded(t)
	compiled, err := os.ReadFile(filepath.Join(compiler.Dir, "__generated__", "CatalogPageQuery.graphql.js"))
	if err != nil {
		t.Fatal(err)
	}
	harness.Holds(t, string(compiled), "endCursor")
}

func TestUrqlHasAKeyForEveryTypeThatItMeets(t *testing.T) {
	t.Parallel()
	admin := lakehouse(t, harness.Start(t))
	document := onOrders("audit { creator } effectivePolicies { name sources { kind } } children { pageInfo { hasNextPage } }")
	outcome := script(t, "urql.js", M{"url": admin.Server.URL + "/graphql", "token": admin.Token, "metalake": admin.Metalake, "document": document})
	harness.Equal(t, outcome.Get("without.warnings").Int() > 0, true)
	harness.Is(t, outcome.Get("with"), `{"warnings": 0, "policies": 2}`)
}
