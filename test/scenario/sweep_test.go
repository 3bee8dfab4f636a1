package scenario

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

// policyID returns the id under which a new policy is stored.
func policyID(payload gjson.Result) string {
	_, id, _ := strings.Cut(payload.Get("policy.id").String(), ".")
	return id
}

func TestSweeperRemovesEveryTraceOfADeletedPolicyAndRole(t *testing.T) {
	t.Parallel()
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		admin := newLake(t, harness.On(s))
		policy := policyID(admin.CreatePolicy("keep"))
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

// A weighed store remembers its largest commit that made no revision.
type weighed struct {
	store.Store
	largest atomic.Int64
}

func (w *weighed) Write(ctx context.Context, name string, decide func(store.Reader) (*store.Commit, error)) error {
	return w.Store.Write(ctx, name, func(reader store.Reader) (*store.Commit, error) {
		commit, err := decide(reader)
		if commit != nil && commit.Head.Revision == reader.Head().Revision {
			var bytes int64
			for _, row := range commit.Put {
				bytes += int64(len(row.Value))
			}
			w.largest.Store(max(w.largest.Load(), bytes))
		}
		return commit, err
	})
}

func TestSweeperRewritesLargeObjectsInSmallRounds(t *testing.T) {
	t.Parallel()
	s := &weighed{Store: harness.Embedded(t)}
	admin := newLake(t, harness.On(s))
	policy := policyID(admin.CreatePolicy("keep"))
	for i := range 20 {
		table := fmt.Sprint("TABLE lake.sales.t", i)
		admin.RegisterObjects(ref(table, M{"properties": M{"text": strings.Repeat("x", 250<<10)}}))
		admin.Attach(table, "keep")
	}
	admin.Mutate("deletePolicy", M{"name": "keep"})
	are(t, harness.RowsAbout(t, s, admin.Metalake, policy))
	if largest := s.largest.Load(); largest == 0 || largest > 3<<20 {
		t.Errorf("the largest round wrote %d bytes", largest)
	}
}
