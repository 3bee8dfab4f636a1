package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
)

// BenchmarkBundle applies row filters that are each attached to a table of their own.
func BenchmarkBundle(b *testing.B) {
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		server := serve()
		apply := func(count int) time.Duration {
			admin, policies := server.NewLake(b), make([]M, count)
			admin.RegisterTables("lake", count)
			for i := range policies {
				rule := M{"audience": M{"groups": []string{"public"}}, "expression": fmt.Sprintf("id > %d AND region <> '%s'", i, admin.Metalake)}
				policies[i] = M{
					"name": fmt.Sprint("p", i), "content": M{"rowFilter": M{"filters": []M{rule}}},
					"attachedObjects": []M{harness.Ref(fmt.Sprintf("TABLE lake.s%d.t%d", i/1000, i))},
				}
			}
			return timed(func() { admin.Mutate("applyPolicyBundle", M{"bundle": M{"version": 1, "policies": policies}}) })
		}
		apply(1) // loads the SQL parser
		var small, large []time.Duration
		for b.Loop() {
			small, large = append(small, apply(200)), append(large, apply(2000))
		}
		b.ReportMetric(median(small), "ms/200")
		b.ReportMetric(median(large), "ms/2000")
		b.ReportMetric(median(large)/median(small), "2000/200")
	})
}
