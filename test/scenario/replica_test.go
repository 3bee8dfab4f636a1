package scenario

import (
	"testing"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestAWriteThroughOneServerIsSeenAtOnceThroughAWarmOne(t *testing.T) {
	t.Parallel()
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		admin := newLake(t, harness.On(s))
		admin.CreatePolicy("keep")
		role := admin.Allow("ann", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE", "VIEW_POLICY")
		ann := harness.Start(t, harness.On(s)).Caller(t, admin.Metalake, "ann")
		for range 5 {
			are(t, ann.Effective(orders))
			admin.Attach(lake, "keep")
			are(t, ann.Effective(orders), "keep*")
			admin.Detach(lake, "keep")
		}
		admin.Mutate("revokePrivileges", M{"role": role, "grants": M{"on": harness.Securable("METALAKE"), "privileges": "SELECT_TABLE"}})
		harness.Equal(t, ann.Sees(orders), false)
	})
}

func TestNewMetalakeInheritsNothingFromADeletedNamesake(t *testing.T) {
	t.Parallel()
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		admin := harness.Start(t, harness.On(s)).NewLake(t)
		admin.CreatePolicy("keep")
		is(t, admin.Policy("keep", "name"), `{"name": "keep"}`)
		admin.Mutate("deleteMetalake", M{"name": admin.Metalake})
		is(t, admin.Mutate("createMetalake", M{"name": admin.Metalake}).Get("revision"), `"1"`)
		admin.CreatePolicy("other")
		is(t, admin.Policy("keep", "name"), "null")
	})
}
