package gravitino

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestInheritance(t *testing.T) {
	t.Parallel()
	attachAbove := func(admin *Caller) {
		admin.Attach(lake, "archive")
		admin.Attach(sales, "backup")
	}
	play(t, []scenario{
		{"24 supported types do not limit inheritance", func(t *testing.T, admin *Caller) {
			admin.CreatePolicy("budget", custom("CATALOG"))
			admin.Attach(lake, "budget")
			are(t, admin.Effective(sales), "budget*")
		}},
		{"25 an inherited policy may be attached directly too", func(t *testing.T, admin *Caller) {
			admin.Attach(lake, "archive")
			admin.Attach(sales, "archive")
			are(t, admin.Effective(sales), "archive")
			are(t, attachedObjects(admin, "archive"), "lake", "lake.sales")
		}},
		{"26 a table has its own policies and those above it", func(t *testing.T, admin *Caller) {
			attachAbove(admin)
			attached := admin.Mutate("associatePolicies", M{"object": harness.Ref(orders), "policiesToAdd": "cleanup"},
				"object { effectivePoliciesWhere(filter: {inherited: false}) { name } }")
			are(t, texts(attached.Get("object.effectivePoliciesWhere.#.name")), "cleanup")
			are(t, admin.Effective(orders), "cleanup", "backup*", "archive*")
		}},
		{"27 an inherited policy is found by name and lists only where it is attached", func(t *testing.T, admin *Caller) {
			attachAbove(admin)
			admin.Attach(orders, "cleanup")
			is(t, admin.Object(orders, `effectivePolicy(name: "archive") { inherited sources { object { fullName } } }`).Get("effectivePolicy"),
				`{"inherited": true, "sources": [{"object": {"fullName": "lake"}}]}`)
			are(t, attachedObjects(admin, "archive"), "lake")
		}},
		{"28 a model inherits as a table does", func(t *testing.T, admin *Caller) {
			const churn = "MODEL lake.sales.churn"
			attachAbove(admin)
			admin.Register(churn)
			admin.Attach(churn, "cleanup")
			are(t, admin.Effective(churn), "cleanup", "backup*", "archive*")
		}},
		{"29 a policy that arrives twice is listed once, as direct", func(t *testing.T, admin *Caller) {
			admin.Attach(lake, "archive")
			admin.Attach(orders, "archive")
			are(t, admin.Effective(orders), "archive")
		}},
		// Gravitino: an error.
		{"30 a policy does not reach upwards, and reads as null there", func(t *testing.T, admin *Caller) {
			admin.Attach(sales, "backup")
			is(t, admin.Object(lake, `effectivePolicy(name: "backup") { name }`), `{"effectivePolicy": null}`)
		}},
		// Gravitino: an error.
		{"31 the objects of a missing policy read as null", func(t *testing.T, admin *Caller) {
			is(t, admin.Policy("budget", "attachedObjects { totalCount }"), "null")
		}},
	}, threePolicies)
}

func TestNestedSchemas(t *testing.T) {
	t.Parallel()
	const innermost = "SCHEMA lake.eu:de:berlin"
	levels := map[string]string{"everywhere": lake, "europe": "SCHEMA lake.eu", "germany": "SCHEMA lake.eu:de", "berlin": innermost}
	policyOnEachLevel := func(admin *Caller) {
		for name, level := range levels {
			admin.CreatePolicy(name)
			admin.Attach(level, name)
		}
	}
	play(t, []scenario{
		{"32 registering a nested schema creates the levels above it", func(t *testing.T, admin *Caller) {
			are(t, admin.Objects(M{"types": "SCHEMA"}, 10), "lake.eu", "lake.eu:de", "lake.eu:de:berlin", "lake.sales")
		}},
		{"33 a nested schema inherits from every level", func(t *testing.T, admin *Caller) {
			policyOnEachLevel(admin)
			are(t, admin.Effective(innermost), "berlin", "germany*", "europe*", "everywhere*")
		}},
		{"34 a table inherits from the levels above it alone", func(t *testing.T, admin *Caller) {
			const shops, states = "TABLE lake.eu:de:berlin.shops", "TABLE lake.eu:de.states"
			policyOnEachLevel(admin)
			admin.Register(shops, states)
			are(t, admin.Effective(shops), "berlin*", "germany*", "europe*", "everywhere*")
			are(t, admin.Effective(states), "germany*", "europe*", "everywhere*")
		}},
		{"35 a column inherits the tags of every level", func(t *testing.T, admin *Caller) {
			for name, level := range levels {
				admin.CreateTag(name)
				admin.Tag(level, name)
			}
			admin.RegisterObjects(harness.Ref("TABLE lake.eu:de:berlin.shops", harness.Columns("street varchar")))
			tags := admin.Object("COLUMN lake.eu:de:berlin.shops.street", "effectiveTags { name inherited }").Get("effectiveTags")
			are(t, harness.Starred(tags), "berlin*", "europe*", "everywhere*", "germany*")
		}},
	}, func(admin *Caller) { admin.Register(innermost) })
}
