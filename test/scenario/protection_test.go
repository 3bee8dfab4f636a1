package scenario

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// ownedLake is an openLake whose catalog belongs to ann, who may also create and apply policies and tags.
func ownedLake(t *testing.T) (admin, ann *Caller) {
	t.Helper()
	admin = openLake(t)
	admin.Give(lake, "ann")
	admin.Allow("ann", "METALAKE", "CREATE_POLICY", "APPLY_POLICY", "APPLY_TAG", "CREATE_ROLE")
	return admin, admin.As("ann")
}

func TestEnforcingPoliciesAndGuardedTagsNeedEnforcePolicyEvenOfTheirOwners(t *testing.T) {
	t.Parallel()
	admin, ann := ownedLake(t)
	admin.Enforce("hide", "TAG pii", mask("@public", "NULLIFY"))
	admin.Give("POLICY hide", "ann")
	admin.Give("TAG pii", "ann")
	refused := ann.Refused(forbidden, "ENFORCE_POLICY")
	refused.CreatePolicy("mine", mask("ann", "NONE"))
	refused.Mutate("updatePolicy", M{"name": "hide", "priority": -1})
	refused.Mutate("setPoliciesEnabled", M{"names": "hide", "enabled": false})
	refused.Mutate("deletePolicy", M{"name": "hide"})
	refused.Attach(orders, "hide")
	refused.DetachFromTag("pii", "hide")
	refused.Tag(email, "pii=other")
	refused.Untag(email, "pii")
	refused.Mutate("updateMetadataTag", M{"name": "pii", "newName": "harmless"})
	refused.Mutate("deleteMetadataTag", M{"name": "pii"})
	is(t, ann.Policy("hide", "callerCanAlter callerCanApply attachmentCount"), `{"callerCanAlter": false, "callerCanApply": false, "attachmentCount": null}`)
	is(t, admin.Policy("hide", "attachmentCount"), `{"attachmentCount": 1}`)
	is(t, ann.Lake(`tag(name: "pii") { callerCanAlter callerCanApply callerCanAttachPolicies }`),
		`{"tag": {"callerCanAlter": false, "callerCanApply": false, "callerCanAttachPolicies": true}}`)
	admin.Allow("ann", "METALAKE", "ENFORCE_POLICY")
	ann.Untag(email, "pii")
}

func TestOwnerCannotRenameOrDropWhatIsProtectedByItsName(t *testing.T) {
	t.Parallel()
	const region, other = "COLUMN lake.sales.orders.region", "TABLE lake.open.other"
	for name, c := range map[string]struct {
		target          string
		content         M
		protected, free []string
	}{
		"guarded tag":          {"TAG pii", mask("@public", "HASH"), []string{email, orders, sales, lake}, []string{region, other, "SCHEMA lake.open"}},
		"attachment":           {orders, filter("@public", "id > 1"), []string{orders, sales, lake}, []string{email, other}},
		"column pattern":       {lake, mask("@public", "HASH", M{"columns": "e*"}), []string{email, orders, sales}, []string{region, other, "SCHEMA lake.open"}},
		"table pattern":        {lake, filter("@public", "id > 1", M{"tables": "ord*"}), []string{orders, sales, "TABLE lake.open.ordinary"}, []string{email, other}},
		"schema pattern":       {lake, filter("@public", "id > 1", M{"schemas": "sales:*"}), []string{sales}, []string{orders, "SCHEMA lake.open"}},
		"mask action":          {lake, control(M{"enforcementActions": M{"actionType": "MASK", "columns": "EMAIL"}}), []string{email}, []string{region}},
		"expression":           {"TAG pii", filter("@public", `"Region" = 'EU'`), []string{region}, []string{"COLUMN lake.sales.orders.id"}},
		"condition on columns": {sales, control(requiring(M{"condition": `!("email" in columns)`})), []string{email}, []string{other}},
		"condition on names":   {sales, control(requiring(M{"condition": `operation != "READ" || object.fullName != "x"`})), []string{orders}, []string{email}},
		"no pattern":           {lake, mask("@public", "HASH"), []string{lake}, []string{email, orders, sales}},
	} {
		t.Run(name, func(t *testing.T) {
			admin, ann := ownedLake(t)
			admin.Register(other)
			admin.Enforce("p", c.target, c.content)
			for _, target := range c.protected {
				harness.Equal(t, allowed(ann, nil, "RENAME", target), false)
				if ann.Object(target, "registered").Get("registered").Bool() {
					ann.Refused(forbidden, "ENFORCE_POLICY").Rename(target, ref(target)["fullName"].(string)+"2")
					ann.Refused(forbidden, "ENFORCE_POLICY").Drop(target)
				}
			}
			for _, target := range c.free {
				harness.Equal(t, allowed(ann, nil, "RENAME", target), true)
				ann.Drop(target)
			}
		})
	}
}

func TestOwnerCannotMoveATableOutOfAFilterOrRenameItIntoAnExemption(t *testing.T) {
	t.Parallel()
	admin, ann := ownedLake(t)
	admin.Register("SCHEMA lake.open", "SCHEMA lake.sales:archive")
	admin.Enforce("rows", sales, filter("@public", "id > 1"))
	admin.Enforce("exempt", lake, filter("ann", "", M{"tables": "public_*"}))
	ann.Refused(forbidden).Rename(orders, "lake.open.orders")
	ann.Refused(forbidden).Rename(orders, "lake.sales.public_orders")
	for to, want := range map[string]bool{"lake.open.orders": false, "lake.sales.old_orders": true} {
		answer := ann.Ask("accessDecisions", M{"requests": M{"operation": "RENAME", "object": ref(orders), "newFullName": to}}, "allowed")
		harness.Equal(t, answer.Get("0.allowed").Bool(), want)
	}
	ann.Rename(orders, "lake.sales:archive.old_orders")
}

func TestOnlyASyncJobThatAnEnforcerSetUpLiftsProtection(t *testing.T) {
	t.Parallel()
	admin, ann := ownedLake(t)
	admin.Enforce("hide", "TAG pii", mask("@public", "NULLIFY"))
	role := admin.Allow("ann", "METALAKE", "VIEW_TAG")
	ann.Refused(forbidden, "MANAGE_REGISTRY", "ENFORCE_POLICY").Mutate("grantPrivileges", M{"role": role, "grants": M{"on": harness.Securable(lake), "privileges": "MANAGE_REGISTRY"}})
	admin.Allow("sync", lake, "MANAGE_REGISTRY")
	sync := admin.As("sync")
	sync.Refused(conflict, "by name").RegisterObjects(ref(orders, columns("id"), M{"replaceColumns": true}))
	sync.Rename(email, "lake.sales.orders.contact")
	are(t, texts(access(ann, nil, "masks { column }").Get("masks.#.column")), "contact")
}

func TestOwnerCannotRerankRowFiltersByAddingAColumn(t *testing.T) {
	t.Parallel()
	admin, ann := ownedLake(t)
	admin.Enforce("rows", "TAG pii", filter("@public", "false"))
	admin.Tag("COLUMN lake.sales.orders.id", "pii")
	ann.Refused(forbidden, "ENFORCE_POLICY").Drop("COLUMN lake.sales.orders.region")
	admin.Tag("COLUMN lake.sales.orders.region", "pii")
	ann.Refused(forbidden, "ENFORCE_POLICY").RegisterObjects(ref(orders, columns("dummy")))
}
