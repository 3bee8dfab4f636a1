package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/harness"
)

func TestSweeperRemovesEveryTraceOfADeletedPolicyAndRole(t *testing.T) {
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		admin := newLake(t, harness.On(s))
		_, policy, _ := strings.Cut(admin.CreatePolicy("keep").Get("policy.id").String(), ".")
		for i := range 3 {
			table := fmt.Sprint("TABLE lake.sales.t", i)
			admin.Register(table)
			admin.Attach(table, "keep")
		}
		admin.Allow("bob", "POLICY keep", "APPLY_POLICY")
		name := admin.Allow("ann", orders, "SELECT_TABLE")
		role := admin.Lake(`role(name: "` + name + `") { id }`).Get("role.id").String()
		if len(harness.RowsAbout(t, s, admin.Metalake, policy, role)) == 0 {
			t.Fatal("no row mentions the policy or the role while they exist")
		}

		admin.Mutate("deletePolicy", M{"name": "keep"})
		last := admin.Mutate("deleteMetalakeRole", M{"name": name}).Get("revision").Int()
		are(t, harness.RowsAbout(t, s, admin.Metalake, policy, role))
		harness.Equal(t, revision(admin), last)
	})
}
