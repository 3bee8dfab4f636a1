package limits

import (
	"fmt"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

const overBudget = "the limit is 20000000"

// wholePolicies selects effective policies with all the content of every type.
const wholePolicies = `effectivePolicies { name inherited sources { kind object { type fullName } tag { name } }
	policy { id name comment policyType enabled priority version content { supportedObjectTypes rules properties
		... on CustomPolicyContent { customRules }
		... on IcebergCompactionContent { minDataFileMse minDeleteFileNumber dataFileMseWeight deleteFileNumberWeight maxPartitionNum rewriteOptions }
		... on IcebergEncryptionContent { required enforcement allowedKeys { provider keyId } }
		... on RowFilterContent { schemas tables filters { expression audience { users groups roles condition } } }
		... on ColumnMaskContent { schemas tables columns masks { maskType expression audience { users groups roles condition } } }
		... on AccessControlContent { enforcementMode maxRows enforcementActions { actionType message columns }
			requirements { name enabled test { attribute operator value condition } }
			rowFilters { name enabled expression when { attribute operator value condition } } } } } }`

func ofTables(first int, selection string) string {
	return fmt.Sprintf(`query($m: String!) { metadataObjects(metalake: $m, filter: {types: TABLE}, first: %d) { nodes { %s } } }`, first, selection)
}

// governed registers tables that inherit policies, whose rules hold a text.
func governed(tables, policies int, rule string) func(*harness.Caller) {
	return func(admin *harness.Caller) {
		admin.RegisterTables("c", tables)
		names := numbered(policies, "p#")
		createPolicies(admin, names, custom(rule))
		admin.Attach("CATALOG c", names...)
	}
}

func createPolicies(admin *harness.Caller, names []string, content M) {
	policies := listOf(len(names), func(i int) M { return M{"name": names[i], "content": content} })
	admin.Mutate("applyPolicyBundle", M{"bundle": M{"version": 1, "policies": policies}})
}

func entities(selection string) func(*harness.Caller, int) any {
	return func(c *harness.Caller, size int) any {
		return c.Body(`query($r: [_Any!]!) { _entities(representations: $r) { ... on MetadataObject { `+selection+` } } }`, M{"r": listOf(size, func(i int) M {
			return M{"__typename": "MetadataObject", "metalake": c.Metalake, "kind": "TABLE", "path": []string{"c", "s0", fmt.Sprint("t", i%1000)}}
		})})
	}
}

var costLimits = []limit{
	{name: "first, with whole policies", below: 1000, past: 1001, words: "first is 1001; the limit is 1000", setUp: governed(1000, 5, "x"),
		body: document(func(n int) string { return ofTables(n, wholePolicies) })},
	{name: "representations", below: 10_000, past: 10_001, words: "the limit is 10000", setUp: governed(1000, 5, "x"),
		body: entities("effectivePolicies { name }")},
	{name: "cost of representations", below: 10, past: 10_000, words: overBudget, setUp: governed(10, 1, "x"), body: entities("children(first: 200) { nodes { name } }")},
	{name: "cost of nested pages", below: 949, past: 950, words: overBudget, setUp: registerTable,
		body: func(c *harness.Caller, n int) any {
			return c.Body(`query($m: String!, $n: Int!, $all: Int = 1000) {
				metadataObjects(metalake: $m, first: $all) { nodes { children(first: $n) { nodes { name id type kind fullName comment dataType registered mirrored metalake properties } } } } }`, M{"n": n})
		}},
	{name: "cost of default pages", below: 3, past: 4, words: overBudget, setUp: registerTable,
		body: func(c *harness.Caller, n int) any {
			query := ofTable(nested(n, "children(first: $unset) { edges { node {", "name", "} } }"))
			return c.Body(strings.Replace(query, "(", "($unset: Int, ", 1), nil)
		}},
	{name: "cost of aliased counts", below: 498, past: 499, words: overBudget, setUp: registerTable,
		body: document(func(n int) string { return ofTable("children {" + repeated(n, "a#: totalCount") + "}") })},
	{name: "cost of aliased mutations", below: 10, past: 1000, words: overBudget,
		body: document(func(n int) string {
			return "mutation($m: String!) {" + repeated(n, `a#: createMetadataTag(input: {metalake: $m, name: "t#"}) { revision }`) + "}"
		})},
	{name: "cost of a batch under aliases", below: 2, past: 400, words: overBudget, setUp: registerTable,
		body: func(c *harness.Caller, n int) any {
			return c.Body("query($i: AccessDecisionsInput!) {"+repeated(n, "a#: accessDecisions(input: $i) { allowed }")+"}",
				M{"i": M{"metalake": c.Metalake, "requests": reads(1000)}})
		}},
	{name: "cost of introspection", below: 1, past: 100, words: "the limit is 500000", anonymous: true,
		body: document(func(n int) string {
			return "{" + repeated(n, "a#: __schema { types { fields { type { fields { name } } } } }") + "}"
		})},
}

var responseLimits = []limit{
	{name: "response bytes", below: 12, past: 1000, words: "limit of 64 MiB", setUp: governed(1000, 20, strings.Repeat("x", 250<<10)),
		body: document(func(n int) string { return ofTables(n, "effectivePolicies { policy { content { rules } } }") })},
	{name: "response bytes of plain fields", below: 1, past: 1000, words: "limit of 64 MiB",
		setUp: func(admin *harness.Caller) {
			governed(1000, 1, "x")(admin)
			admin.Mutate("updatePolicy", M{"name": "p0", "comment": strings.Repeat("x", 64<<10)})
		},
		body: document(func(n int) string {
			return ofTables(n, "effectivePolicies { policy {"+repeated(100, "a#: comment")+"} }")
		})},
	{name: "response items", below: 199, past: 1000, words: "items than the limit of 200000", setUp: governed(1000, 1000, "x"),
		traced: true, body: document(func(n int) string { return ofTables(n, "effectivePoliciesWhere(filter: {}) { name }") })},
	{name: "response bytes of type names", below: 5, past: 220, words: "limit of 4 MiB", anonymous: true,
		body: document(func(n int) string {
			return "{ __schema { types { fields {" + repeated(n, strings.Repeat("a", 240)+"#: __typename") + "} } } }"
		})},
	{name: "response without a token", below: 1, past: 3, words: "limit of 4 MiB", anonymous: true,
		body: document(func(n int) string {
			return "{" + repeated(n, "a#: _service { ...f }") + "} fragment f on _Service {" + repeated(20, "b#: sdl") + "}"
		})},
}

func TestResponseThatIsGivenUpHasNoData(t *testing.T) {
	t.Parallel()
	admin := harness.Serve(t).NewLake(t)
	admin.CreatePolicy("large", M{"content": custom(strings.Repeat("x", 250<<10))})
	answer := admin.Raw(admin.Operation("mutation", "updatePolicy", M{"name": "large", "priority": 7}, "policy { content {"+repeated(300, "a#: rules")+"} }"))
	harness.Is(t, answer.Get("[data,errors.#,errors.0.extensions.code]"), `[null, 1, "LIMIT_EXCEEDED"]`)
	harness.Holds(t, answer.Get("errors.0.message").String(), "mutations that had begun stand")
	harness.Is(t, admin.Policy("large", "priority"), `{"priority": 7}`)
}

func TestErrorsOfRepresentationsCountTowardsTheResponse(t *testing.T) {
	t.Parallel()
	query := "query($r: [_Any!]!) {" + repeated(7, "a#: _entities(representations: $r) { __typename }") + "}"
	answer := harness.Serve(t).NewLake(t).Raw(query, M{"r": listOf(10_000, func(int) M { return M{} })})
	harness.Is(t, answer.Get("[data,errors.#,errors.0.extensions.code]"), `[null, 1, "LIMIT_EXCEEDED"]`)
}

func TestWhatACatalogUIAsksIsWithinTheLimits(t *testing.T) {
	t.Parallel()
	admin := harness.Serve(t).NewLake(t)
	admin.RegisterObjects(listOf(100, func(i int) M {
		return harness.Ref(fmt.Sprint("TABLE c.s.t", i), harness.Columns(numbered(40, "c#")...))
	})...)
	const governance = "effectiveTags { name value inherited } effectivePolicies { name inherited policy { id policyType } }"
	page := admin.Query(ofTables(100, governance+" children(first: 1000) { nodes { name dataType "+governance+" } }"), nil)
	harness.Equal(t, page.Get("nodes.99.children.nodes.#").Int(), 40)

	component := "fragment f# on MetadataObject { id __typename title: name owner { name type } " + governance + " children { totalCount } }"
	page = admin.Query(ofTables(100, repeated(1000, "...f#"))+repeated(1000, component), nil)
	harness.Equal(t, page.Get("nodes.0.title").String(), "t0")
}
