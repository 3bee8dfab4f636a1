package scenario

import (
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestPolicyOnACatalogIsInheritedWithItsSources(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, admin *Caller) {
		admin.CreatePolicy("keep")
		admin.Attach(lake, "keep")
		admin.Attach(sales, "keep")
		is(t, admin.Object(orders, "effectivePolicies { name inherited sources { kind object { fullName } } }"), `{"effectivePolicies": [
			{"name": "keep", "inherited": true, "sources": [
				{"kind": "OBJECT", "object": {"fullName": "lake.sales"}}, {"kind": "OBJECT", "object": {"fullName": "lake"}}]}]}`)
		are(t, admin.Effective("COLUMN lake.sales.orders.email"), "keep*")
		are(t, admin.Effective("TABLE lake.not.registered"), "keep*")
		is(t, admin.Object("TABLE unknown.sales.orders", "id"), "null")
	})
}

func TestEffectivePoliciesGoByDistanceThenPriorityThenName(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	for name, priority := range map[string]int{"far": 9, "b": 0, "A": 0, "urgent": 1} {
		admin.CreatePolicy(name, M{"priority": priority})
	}
	admin.Attach(lake, "far")
	admin.Attach(orders, "b", "urgent", "a")
	are(t, admin.Effective(orders), "urgent", "A", "b", "far*")
}

func TestWithoutDetailsOnlyNamesAreGiven(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreatePolicy("keep")
	admin.Attach(lake, "keep")
	is(t, admin.Object(orders, "effectivePolicies(details: false) { name inherited sources { kind } policy { id } }"),
		`{"effectivePolicies": [{"name": "keep", "inherited": null, "sources": null, "policy": null}]}`)
}

func TestInheritedPolicyIsHiddenWithoutApplyPolicy(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreatePolicy("keep")
	admin.Attach(lake, "keep")
	ann := reader(admin, "ann")
	are(t, ann.Effective(orders))
	admin.Allow("ann", "POLICY keep", "APPLY_POLICY")
	are(t, ann.Effective(orders), "keep*")
}

func TestInheritedPolicyIsDetachedOnlyAtItsSource(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreatePolicy("keep")
	admin.Attach(lake, "keep")
	admin.Refused(conflict, `policy "keep" reaches lake.sales.orders from catalog lake`).Detach(orders, "keep")
	admin.Detach(lake, "keep")
	are(t, admin.Effective(orders))
}

func TestARefusedOrIdleMutationMakesNoRevision(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, admin *Caller) {
		admin.CreatePolicy("keep")
		admin.CreatePolicy("other")
		before := admin.Attach(orders, "keep").Get("revision").Int()
		admin.Refused(notFound, `"typo"`).Attach(orders, "other", "typo")
		admin.Refused(badInput, "both").Mutate("associatePolicies", M{"object": ref(orders), "policiesToAdd": "other", "policiesToRemove": "OTHER"})
		admin.Refused(badInput, "column").Attach("COLUMN lake.sales.orders.id", "keep")
		admin.Refused(exists, "KEEP").CreatePolicy("KEEP")
		admin.Attach(orders, "keep")
		admin.Detach(orders, "other")
		admin.Mutate("updatePolicy", M{"name": "keep", "enabled": true})
		admin.Register(orders)
		harness.Equal(t, revision(admin), before)
		are(t, admin.Effective(orders), "keep")
	})
}

func TestUpdateMakesAVersionAndKeepsIdentity(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	id := admin.CreatePolicy("keep", M{"comment": "first"}).Get("policy.id").String()
	admin.Attach(orders, "keep")
	updated := admin.Mutate("updatePolicy", M{"name": "keep", "newName": "retain", "comment": nil, "expectedVersion": 1}, "policy { id version comment }")
	is(t, updated.Get("policy"), `{"id": "`+id+`", "version": 2, "comment": null}`)
	admin.Refused(conflict, "version 2").Mutate("updatePolicy", M{"name": "retain", "priority": 1, "expectedVersion": 1})
	are(t, admin.Effective(orders), "retain")
	is(t, admin.Policy("keep", "id"), "null")
}

func TestDeletedPolicyDoesNotPassItsAttachmentsOrGrantsToANamesake(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, admin *Caller) {
		admin.CreatePolicy("keep")
		admin.Attach(lake, "keep")
		admin.Attach(orders, "keep")
		admin.Allow("ann", "POLICY keep", "APPLY_POLICY")
		admin.Refused(conflict, "still attached").Mutate("deletePolicy", M{"name": "keep", "onlyIfUnattached": true})
		is(t, admin.Mutate("deletePolicy", M{"name": "keep"}, "detachedCount").Get("detachedCount"), "2")
		admin.CreatePolicy("keep")
		are(t, admin.Effective(orders))
		is(t, admin.As("ann").Policy("keep", "id"), "null")
	})
}

func TestCustomRulesKeepTheirKeysAndDigits(t *testing.T) {
	t.Parallel()
	const want = `{"$where": [], "a.b": 1.10, "big": 123456789012345678901234567890, "tiny": 1e-400}`
	onEachStore(t, func(t *testing.T, admin *Caller) {
		admin.Send("POST", "/graphql", `{"query": "mutation($r: JSON) { createPolicy(input: {metalake: \"`+admin.Metalake+
			`\", name: \"sent\", content: {custom: {supportedObjectTypes: [TABLE], customRules: $r}}}) { revision } }", "variables": {"r": `+want+`}}`)
		is(t, admin.Policy("sent", "content { rules }").Get("content.rules"), want)
		admin.Query(`mutation($m: String!) { createPolicy(input: {metalake: $m, name: "inline", content: {custom: {supportedObjectTypes: [TABLE],
			customRules: {a: 1.10, big: 123456789012345678901234567890, none: []}}}}) { revision } }`, nil)
		is(t, admin.Policy("inline", "content { rules }").Get("content.rules"), `{"a": 1.10, "big": 123456789012345678901234567890, "none": []}`)
	})
}

func TestBadContentIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	custom := func(members M) M {
		members["supportedObjectTypes"] = "TABLE"
		return M{"content": M{"custom": members}}
	}
	admin.Refused(badInput, "exactly one").CreatePolicy("p", M{"content": M{}})
	admin.Refused(badInput, "supportedObjectTypes").CreatePolicy("p", M{"content": M{"custom": M{"supportedObjectTypes": []string{}}}})
	admin.Refused(badInput, "JSON object").CreatePolicy("p", custom(M{"customRules": []int{1}}))
	admin.Refused(badInput, `"days"`).CreatePolicy("p", custom(M{"properties": M{"days": 3}}))
	admin.Refused(overLimit, "limit").CreatePolicy("p", custom(M{"customRules": M{"text": strings.Repeat("x", 256<<10)}}))
	admin.CreatePolicy("markup", custom(M{"customRules": M{"text": strings.Repeat("<", 200<<10)}}))
	admin.Refused(badInput, "global").CreatePolicy("p", M{"global": true})
	admin.Refused(badInput, "space").CreatePolicy(" p")
}

func TestPolicyFilterCombinesItsConditions(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreatePolicy("keep_logs")
	admin.CreatePolicy("Keep_orders")
	admin.CreatePolicy("upkeep", M{"enabled": false})
	admin.Attach(lake, "keep_logs")
	listed := func(filter M) []string {
		return texts(admin.Query("query($m: String!, $f: PolicyFilter) { policies(metalake: $m, filter: $f) { nodes { name } } }", M{"f": filter}).Get("nodes.#.name"))
	}
	are(t, listed(M{"search": "KEEP"}), "keep_logs", "Keep_orders", "upkeep")
	are(t, listed(M{"search": "keep", "enabled": true, "notAppliedTo": ref(orders)}), "Keep_orders")
	are(t, listed(M{"search": ".*"}))
}
