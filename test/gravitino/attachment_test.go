package gravitino

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func associate(c *Caller, target string, add, remove []string) {
	c.Mutate("associatePolicies", M{"object": harness.Ref(target), "policiesToAdd": add, "policiesToRemove": remove})
}

func TestAttachingPolicies(t *testing.T) {
	t.Parallel()
	play(t, []scenario{
		{"13 two policies come and go together", func(t *testing.T, admin *Caller) {
			admin.Attach(lake, "archive", "backup")
			are(t, admin.Effective(lake), "archive", "backup")
			admin.Detach(lake, "archive", "backup")
			are(t, admin.Effective(lake))
		}},
		// Gravitino: unknown names are skipped.
		{"14 an unknown name refuses the whole call", func(t *testing.T, admin *Caller) {
			admin.Refused(notFound, "bakup").Attach(lake, "archive", "bakup")
			admin.Refused(notFound, "bakup").Detach(lake, "bakup")
			are(t, admin.Effective(lake))
		}},
		{"15 a name given twice counts once", func(t *testing.T, admin *Caller) {
			admin.Attach(lake, "archive", "archive")
			are(t, admin.Effective(lake), "archive")
		}},
		// Gravitino: an error.
		{"16 attaching again changes nothing", func(t *testing.T, admin *Caller) {
			first := admin.Attach(lake, "archive")
			is(t, admin.Attach(lake, "archive"), first.Raw)
			are(t, admin.Effective(lake), "archive")
		}},
		// Gravitino: the name is ignored.
		{"17 a name in both lists is refused", func(t *testing.T, admin *Caller) {
			admin.Attach(lake, "archive")
			associate(admin.Refused(badInput, "backup"), lake, []string{"backup"}, []string{"backup"})
			are(t, admin.Effective(lake), "archive")
		}},
		{"18 a disabled policy is still listed", func(t *testing.T, admin *Caller) {
			admin.Attach(lake, "archive")
			admin.Mutate("setPoliciesEnabled", M{"names": "archive", "enabled": false})
			is(t, admin.Object(lake, "effectivePolicies { name policy { enabled } }").Get("effectivePolicies"),
				`[{"name": "archive", "policy": {"enabled": false}}]`)
		}},
		// Gravitino: an error, and nothing is attached.
		{"19 what is attached already does not hold up the rest", func(t *testing.T, admin *Caller) {
			admin.Attach(lake, "backup", "cleanup")
			admin.Attach(lake, "archive", "backup", "cleanup")
			are(t, admin.Effective(lake), "archive", "backup", "cleanup")
		}},
		// Gravitino: the name is ignored, and the rest is attached.
		{"20 a name in both lists holds up the rest", func(t *testing.T, admin *Caller) {
			admin.Attach(orders, "archive")
			associate(admin.Refused(badInput, "backup"), orders, []string{"backup", "cleanup"}, []string{"backup"})
			are(t, admin.Effective(orders), "archive")
		}},
		{"21 neither the metalake nor a missing catalog takes a policy", func(t *testing.T, admin *Caller) {
			admin.Refused(notInSchema, "METALAKE").Attach("METALAKE "+admin.Metalake, "archive")
			admin.Refused(notFound, "pond").Attach("CATALOG pond", "archive")
			are(t, attachedObjects(admin, "archive"))
		}},
		{"22 detaching what is not attached does not hold up the rest", func(t *testing.T, admin *Caller) {
			associate(admin, lake, []string{"archive", "backup"}, []string{"cleanup"})
			are(t, admin.Effective(lake), "archive", "backup")
		}},
		{"23 deleting a policy detaches it", func(t *testing.T, admin *Caller) {
			admin.Attach(lake, "archive", "backup")
			is(t, admin.Mutate("deletePolicy", M{"name": "archive"}, "detachedCount").Get("detachedCount"), "1")
			are(t, admin.Effective(lake), "backup")
		}},
	}, threePolicies)
}
