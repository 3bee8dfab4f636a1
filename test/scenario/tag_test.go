package scenario

import (
	"testing"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestNearestAssignmentGivesTheValueAndWithItThePolicies(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, admin *Caller) {
		admin.CreateTag("domain")
		admin.CreatePolicy("any")
		admin.CreatePolicy("finance")
		admin.AttachToTag("domain", "any")
		admin.AttachToTag("domain=finance", "finance")
		admin.Tag(lake, "domain=finance")
		are(t, admin.Effective(email), "any*", "finance*")

		admin.Tag(orders, "domain=Finance")
		are(t, admin.Effective(orders), "any*")
		is(t, admin.Object(email, "effectiveTags { name value inherited source { name } }").Get("effectiveTags"),
			`[{"name": "domain", "value": "Finance", "inherited": true, "source": {"name": "orders"}}]`)

		admin.Refused(conflict, "from table lake.sales.orders").Untag(email, "domain")
		admin.Refused(conflict, `from tag "domain"`).Detach(orders, "any")
		admin.DetachFromTag("domain", "finance")
		are(t, admin.Effective(sales), "any*", "finance*")
	})
}

func TestTablesListLeavesOutWhatArrivesThroughItsColumns(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreateTag("pii")
	admin.CreatePolicy("erase")
	admin.AttachToTag("pii", "erase")
	admin.Tag(email, "pii")
	are(t, admin.Effective(email), "erase*")
	are(t, admin.Effective(orders))
	are(t, admin.Objects(M{"types": []string{"TABLE", "COLUMN"}, "policyTypes": "CUSTOM"}, 1), "lake.sales.orders.email")
}

func TestHiddenTagIsNotNamedByThePolicyThatItBrings(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreateTag("secret")
	admin.CreatePolicy("keep")
	admin.AttachToTag("secret", "keep")
	admin.Tag(orders, "secret")
	ann := reader(admin, "ann")
	admin.Allow("ann", "POLICY keep", "APPLY_POLICY")
	is(t, ann.Object(orders, "effectiveTags { name } effectivePolicies { sources { kind tag { name } } }"),
		`{"effectiveTags": [], "effectivePolicies": [{"sources": [{"kind": "TAG", "tag": null}]}]}`)
	is(t, ann.Policy("keep", "attachedTags { totalCount }"), `{"attachedTags": {"totalCount": 0}}`)
	ann.Refused(conflict, "from a tag").Detach(orders, "keep")
	ann.Refused(notFound).Untag(orders, "secret")
}

func TestSweeperRemovesEveryTraceOfADeletedTagAndItsPolicy(t *testing.T) {
	t.Parallel()
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		admin := newLake(t, harness.On(s))
		pii := admin.CreateTag("pii")
		admin.CreateTag("kept")
		erase := policyID(admin.CreatePolicy("erase"))
		for _, tag := range []string{"pii", "kept", "kept=a"} {
			admin.AttachToTag(tag, "erase")
			for _, target := range []string{sales, email, "COLUMN lake.sales.orders.id"} {
				admin.Tag(target, tag)
			}
		}
		admin.Allow("ann", "TAG pii", "APPLY_TAG")
		admin.Mutate("deleteMetadataTag", M{"name": "pii"})
		is(t, admin.Mutate("deletePolicy", M{"name": "erase"}, "detachedCount").Get("detachedCount"), "1")
		are(t, harness.RowsAbout(t, s, admin.Metalake, pii, erase))

		cold := harness.Start(t, harness.On(s)).Caller(t, admin.Metalake, harness.Admin)
		is(t, cold.Lake(`tag(name: "kept") { attachedObjects(value: "a") { totalCount } }`).Get("tag.attachedObjects.totalCount"), "3")
	})
}

func TestCursorOfATagsPoliciesSurvivesRenamingTheTag(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreateTag("m")
	admin.CreatePolicy("p")
	admin.CreatePolicy("q")
	admin.AttachToTag("m", "p", "q")
	cursor := admin.Lake(`tag(name: "m") { attachedPolicies(first: 1) { pageInfo { endCursor } } }`).Get("tag.attachedPolicies.pageInfo.endCursor").Raw
	admin.Mutate("updateMetadataTag", M{"name": "m", "newName": "a"})
	is(t, admin.Lake(`tag(name: "a") { attachedPolicies(after: `+cursor+`) { nodes { policy { name } } } }`).Get("tag.attachedPolicies.nodes"), `[{"policy": {"name": "q"}}]`)
}

func TestReplacingColumnsWarnsOfLostTags(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreateTag("pii")
	admin.Tag(email, "pii")
	are(t, texts(admin.RegisterObjects(ref(orders, columns("id"), M{"replaceColumns": true})).Get("warnings")),
		"column lake.sales.orders.email was removed, and its tags with it")
}
