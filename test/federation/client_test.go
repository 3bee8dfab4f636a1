package federation_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/schema"
	"github.com/precept-gql/precept/test/support/harness"
)

// possibleTypes runs the example's generator on the SDL that `precept schema` prints.
func possibleTypes(t *testing.T) json.RawMessage {
	t.Helper()
	sdl, err := schema.SDL()
	if err != nil {
		t.Fatal(err)
	}
	command := node(t, "possible-types.js")
	command.Stdin = strings.NewReader(sdl)
	return json.RawMessage(harness.Finish(t, command).Succeeded(t))
}

// apollo runs each list of operations on a new client. For each it returns the data of the last
// operation, and whether that was cached.
func apollo(t *testing.T, caller *harness.Caller, cache M, runs ...[]string) []gjson.Result {
	t.Helper()
	results := script(t, "client.js", M{"url": caller.Server.URL + "/graphql", "token": caller.Token, "metalake": caller.Metalake, "cache": cache, "runs": runs}).Array()
	harness.Equal(t, len(results), len(runs))
	return results
}

// fromCache fails the test unless the cache gave the answer that the server gives.
func fromCache(t *testing.T, result gjson.Result, caller *harness.Caller, document string) {
	t.Helper()
	if !result.Get("cached").Bool() {
		t.Fatalf("the cache had lost %s", document)
	}
	harness.Is(t, result.Get("data"), caller.Raw(document, nil).Get("data").Raw)
}

func query(selection string) string { return "query($m: String!) { " + selection + " }" }

func onOrders(selection string) string {
	return query(`metadataObject(metalake: $m, type: TABLE, fullName: "lake.sales.orders") { id ` + selection + " }")
}

func onRetention(selection string) string {
	return query(`policy(metalake: $m, name: "retention") { id ` + selection + " }")
}

func onMetalake(selection string) string { return query("metalake(name: $m) { id " + selection + " }") }

func TestOnlyWithTypePoliciesDoQueriesKeepEachOthersFields(t *testing.T) {
	t.Parallel()
	admin := lakehouse(t, harness.Start(t))
	role := `role(name: "` + admin.Allow("rita", "CATALOG lake", "USE_CATALOG") + `")`
	var runs [][]string
	for _, test := range []struct{ document, first, second string }{
		{onOrders("effectivePolicies { name FIELD }"), "inherited", "policy { id }"},
		{onOrders("effectivePoliciesWhere(filter: {inherited: true}) { name FIELD }"), "inherited", "policy { id }"},
		{onOrders(`effectivePolicy(name: "retention") { FIELD }`), "inherited", "name"},
		{onOrders("audit { FIELD }"), "creator", "createTime"},
		{onRetention("versions { version FIELD }"), "author", "time"},
		{onRetention("content { FIELD }"), "rules", "properties"},
		{onRetention("attachedObjects { FIELD }"), "totalCount", "nodes { id }"},
		{onRetention("attachedObjects { pageInfo { FIELD } }"), "endCursor", "hasNextPage"},
		{onMetalake(`user(name: "ana") { FIELD }`), "groups", "attributes"},
		{onMetalake("roles { FIELD }"), "totalCount", "nodes { id }"},
		{onMetalake(role + " { id grants { FIELD } }"), "totalCount", "nodes { privilege }"},
		{onMetalake(role + " { id members { FIELD } }"), "totalCount", "nodes { name }"},
		{query("policies(metalake: $m) { FIELD }"), "totalCount", "nodes { id }"},
		{"{ governanceCaller { FIELD } }", "name", "groups"},
	} {
		first := strings.Replace(test.document, "FIELD", test.first, 1)
		runs = append(runs, []string{first, strings.Replace(test.document, "FIELD", test.second, 1), first})
	}
	possible := possibleTypes(t)
	with := apollo(t, admin, M{"possibleTypes": possible, "typePolicies": true}, runs...)
	without := apollo(t, admin, M{"possibleTypes": possible}, runs...)
	for i, run := range runs {
		fromCache(t, with[i], admin, run[0])
		if without[i].Get("cached").Bool() {
			t.Errorf("no type policy is needed for %s", run[0])
		}
	}
}

func TestOnlyWithTypePoliciesDoThingsOfOneNameStayApart(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	admin, other := lakehouse(t, server), server.NewLake(t)
	admin.Give("TABLE lake.sales.orders", "sales")
	admin.Give("POLICY retention", "@sales")
	admin.Mutate("setMetalakeUser", M{"name": "ana", "groups": []string{"analysts"}})
	admin.CreatePolicy("lake")
	grantsOn := func(target, privilege string) string {
		return onMetalake(`role(name: "` + admin.Allow("rita", target, privilege) + `") { id grants { nodes { on { type name } } } }`)
	}
	const reach = "effectivePolicies { name inherited sources { object { id fullName } } }"
	var runs [][]string
	for _, pair := range [][2]string{
		{onOrders(reach), query(`metadataObject(metalake: $m, type: CATALOG, fullName: "lake") { id ` + reach + " }")},
		{onOrders("owner { type name }"), onRetention("owner { type name }")},
		{onMetalake(`user(name: "ana") { name groups }`), `{ metalake(name: "` + other.Metalake + `") { id user(name: "ana") { name groups } } }`},
		{grantsOn("CATALOG lake", "USE_CATALOG"), grantsOn("POLICY lake", "VIEW_POLICY")},
	} {
		runs = append(runs, []string{pair[0], pair[1], pair[0]})
	}
	with := apollo(t, admin, M{"keysByName": true, "typePolicies": true}, runs...)
	without := apollo(t, admin, M{"keysByName": true}, runs...)
	for i, run := range runs {
		fromCache(t, with[i], admin, run[0])
		if without[i].Get("data").Raw == with[i].Get("data").Raw {
			t.Errorf("no type policy is needed for %s", run[0])
		}
	}
}

func TestMutationsUpdateWhatTheCacheHolds(t *testing.T) {
	t.Parallel()
	admin := lakehouse(t, harness.Start(t))
	cache := M{"typePolicies": true}
	after := func(t *testing.T, document, mutation string) gjson.Result {
		return apollo(t, admin, cache, []string{document, "mutation($m: String!) { " + mutation + " }", document})[0]
	}

	t.Run("a detached policy leaves the list, and the next keeps its own fields", func(t *testing.T) {
		document := onOrders("effectivePolicies { name inherited }")
		result := after(t, document, `associatePolicies(input: {metalake: $m, object: {type: TABLE, fullName: "lake.sales.orders"},
			policiesToRemove: ["freshness"]}) { object { id effectivePolicies { name } } }`)
		fromCache(t, result, admin.In(t), document)
		harness.Are(t, harness.Starred(result.Get("data.*.effectivePolicies")), "retention*")
	})

	t.Run("a new owner takes nothing from the old one", func(t *testing.T) {
		document := onRetention("owner { type name }")
		result := apollo(t, admin, cache, []string{document, `mutation($m: String!) {
			setSecurableOwner(input: {metalake: $m, securable: {type: POLICY, name: "retention"}, owner: {type: GROUP, name: "sales"}}) { revision }
			updatePolicy(input: {metalake: $m, name: "retention", priority: 1}) { policy { id owner { name } } } }`, document})[0]
		harness.Is(t, result.Get("data.policy.owner"), `{"type": "GROUP", "name": "sales"}`)
	})

	t.Run("a renamed policy shows where it is inherited", func(t *testing.T) {
		document := onOrders("effectivePolicies { policy { id name } }")
		result := after(t, document, `updatePolicy(input: {metalake: $m, name: "retention", newName: "keep"}) { policy { id name } }`)
		fromCache(t, result, admin.In(t), document)
		harness.Holds(t, result.Raw, `"keep"`)
	})
}

func TestOnlyWithPossibleTypesDoesAFragmentOnAnInterfaceMatch(t *testing.T) {
	t.Parallel()
	admin := lakehouse(t, harness.Start(t))
	run := []string{onRetention("content { ...Rules }") + " fragment Rules on PolicyContent { rules }"}
	harness.Is(t, apollo(t, admin, M{"possibleTypes": possibleTypes(t)}, run)[0].Get("data.policy.content"), `{"rules": {"retentionDays": 30}}`)
	harness.Is(t, apollo(t, admin, M{}, run)[0].Get("data.policy.content"), `{}`)
}

func TestCacheSettingsAgreeWithIntrospection(t *testing.T) {
	t.Parallel()
	types := harness.Start(t).NewLake(t).Query("{ __schema { types { name fields { name } possibleTypes { name } } } }", nil).Get("types")
	for name, fields := range script(t, "names.js", nil).Map() {
		known := harness.Strings(types.Get(`#(name=="` + name + `").fields.#.name`))
		if len(known) == 0 {
			t.Errorf("type-policies.js names %s, which the schema lacks", name)
		}
		for _, field := range harness.Strings(fields) {
			if !slices.Contains(known, field) {
				t.Errorf("type-policies.js names %s.%s, which the schema lacks", name, field)
			}
		}
	}

	generated := gjson.ParseBytes(possibleTypes(t))
	sorted := func(list gjson.Result) []string { return slices.Sorted(slices.Values(harness.Strings(list))) }
	for _, described := range types.Array() {
		if name := described.Get("name").String(); name != "_Entity" { // which a gateway hides from clients
			harness.Equal(t, sorted(generated.Get(name)), sorted(described.Get("possibleTypes.#.name")))
		}
	}
}

func TestPossibleTypesOfNothingIsAnError(t *testing.T) {
	t.Parallel()
	harness.Finish(t, node(t, "possible-types.js")).Failed(t, "precept schema")
}
