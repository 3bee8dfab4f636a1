package review

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

const (
	finance = "SCHEMA lake.finance"
	ledger  = "TABLE lake.finance.ledger"
	iban    = "COLUMN lake.finance.ledger.iban"
)

// withSteward returns the owner of the metalake, and the owner and steward of lake.finance.
func withSteward(t *testing.T) (admin, steward *harness.Caller) {
	admin = newLake(t)
	admin.RegisterObjects(harness.Ref(ledger, harness.Columns("iban text")))
	admin.Mutate("createMetadataTag", M{"name": "pii", "comment": "shared"})
	admin.Tag(ssn, "pii")
	admin.Enforce("central", "TAG pii", harness.Mask("@public", "NULLIFY"))
	admin.Give(finance, "ann")
	admin.Allow("ann", "METALAKE", "CREATE_POLICY", "CREATE_ROLE", "APPLY_TAG")
	admin.Allow("ann", finance, "ENFORCE_POLICY")
	return admin, admin.As("ann", "analysts")
}

func TestStewardChangesHerPolicyOnlyWhileItStaysInside(t *testing.T) {
	t.Parallel()
	admin, ann := withSteward(t)
	ann.Enforce("hers", ledger, harness.Mask("@public", "HASH"))
	ann.Tag(iban, "pii")
	ann.Mutate("updatePolicy", M{"name": "hers", "priority": 1})
	ann.Rename(ledger, "lake.finance.books")
	harness.Is(t, ann.Policy("hers", "callerCanAlter callerCanApply"), `{"callerCanAlter": true, "callerCanApply": true}`)

	refused := ann.Refused(catalog.Forbidden, "ENFORCE_POLICY")
	refused.CreatePolicy("reads out", harness.Filter("@public", "iban IN (SELECT ssn FROM sales.orders)"))
	admin.Allow("ann", sales, "CREATE_TABLE")
	refused.Rename("TABLE lake.finance.books", "lake.sales.books")
	ann.RegisterObjects(harness.Ref("VIEW lake.finance.peek"))
	refused.RegisterObjects(harness.Ref("VIEW lake.finance.peek", M{"trusted": true}))
	refused.RegisterObjects(harness.Ref("VIEW lake.finance.peek", M{"dependsOn": []string{}}))
	admin.RegisterObjects(harness.Ref("VIEW lake.finance.peek", M{"trusted": true, "dependsOn": "lake.sales.orders"}))
	refused.Attach("VIEW lake.finance.peek", "hers")
	refused.Attach(finance, "hers")
	admin.Attach(orders, "hers")
	refused.Mutate("updatePolicy", M{"name": "hers", "enabled": false})
	refused.Mutate("deletePolicy", M{"name": "hers"})
	harness.Is(t, ann.Policy("hers", "callerCanAlter"), `{"callerCanAlter": false}`)
}

func TestOwnerCannotMakeThemselvesSteward(t *testing.T) {
	t.Parallel()
	admin, _ := withSteward(t)
	admin.Give(sales, "bob")
	role := admin.Allow("bob", lake, "USE_CATALOG")
	grant := M{"on": harness.Securable(sales), "privileges": []string{"ENFORCE_POLICY"}}
	bob := admin.As("bob").Refused(catalog.Forbidden, "ENFORCE_POLICY")
	bob.Mutate("grantPrivileges", M{"role": role, "grants": grant})
	bob.Mutate("applyPolicyBundle", M{"bundle": M{"version": 1, "roles": []M{{"name": role, "grants": []M{grant}}}}, "scope": harness.Ref(sales)})
}

func TestScopedBundleKeepsToItsScope(t *testing.T) {
	t.Parallel()
	admin, ann := withSteward(t)
	hidden := admin.Allow("@auditors", orders, "SELECT_TABLE")
	admin.Enforce("secret", ledger)
	ann.CreatePolicy("unused")
	ann.CreatePolicy("used elsewhere")
	ann.Attach(orders, "used elsewhere")
	apply := func(caller *harness.Caller, bundle M) string {
		bundle["version"] = 1
		input := M{"bundle": bundle, "scope": harness.Ref(finance), "prune": true}
		return caller.Mutate("applyPolicyBundle", input, "items { action name before after }").Raw
	}
	plan := apply(ann, M{
		"tags":     []M{{"name": "pii", "attachedObjects": []M{harness.Ref(iban)}}},
		"policies": []M{{"name": "keep", "content": harness.Custom, "attachedObjects": []M{harness.Ref(ledger)}}},
		"roles":    []M{{"name": hidden, "grants": []M{{"on": harness.Securable(ledger), "privileges": []string{"SELECT_TABLE"}}}}},
	})
	harness.Holds(t, plan, `"action":"DELETE","name":"unused"`)
	exported := ann.Lake(`policyBundle(scope: {type: SCHEMA, fullName: "lake.finance"})`).Get("policyBundle").Raw
	for _, unknown := range []string{"secret", "elsewhere", "auditors", "orders"} {
		if strings.Contains(plan+exported, unknown) {
			t.Errorf("%q is in the plan or the export:\n%s\n%s", unknown, plan, exported)
		}
	}
	harness.Is(t, admin.Lake(`tag(name: "pii") { comment attachedObjects { totalCount } } role(name: "`+hidden+`") { grants { totalCount } }`),
		`{"tag": {"comment": "shared", "attachedObjects": {"totalCount": 2}}, "role": {"grants": {"totalCount": 2}}}`)
	harness.Are(t, admin.Effective(ledger), "keep", "secret")

	for scope, text := range map[*M]string{new(harness.Ref(finance)): exported, nil: ann.Lake("policyBundle").Get("policyBundle").Raw} {
		again := ann.Mutate("applyPolicyBundle", M{"bundle": json.RawMessage(text), "scope": scope, "prune": true}, "items { name }")
		harness.Is(t, again.Get("items"), "[]")
	}
	apply(ann.Refused(catalog.BadInput, "outside the scope"), M{"tags": []M{{"name": "pii", "attachedObjects": []M{harness.Ref(ssn)}}}})
	apply(ann.Refused(catalog.AlreadyExists), M{"policies": []M{{"name": "secret", "content": harness.Custom}}})
	harness.Holds(t, ann.Run(t, "export", "--scope", "lake.finance").Succeeded(t), "name: keep")
}

func TestNobodyBecomesOwnerOfACatalogsProceduresByClaimingTheirSchema(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Allow("eve", lake, "USE_CATALOG", "CREATE_SCHEMA")
	eve := admin.As("eve")
	eve.Register("SCHEMA lake.mine")
	eve.Refused(catalog.Forbidden).Register("SCHEMA lake.System")
	eve.Refused(catalog.Forbidden).Rename("SCHEMA lake.mine", "lake.system")
}
