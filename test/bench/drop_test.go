package bench

import (
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
)

func BenchmarkDrop(b *testing.B) {
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		var small, large []time.Duration
		for b.Loop() {
			server := serve()
			admin := server.NewLake(b)
			admin.RegisterTables("large", 100_000)
			admin.RegisterTables("small", 10)
			drop := func(name string) time.Duration {
				time.Sleep(2 * time.Second) // so that each finds the server and its store idle
				return timed(func() { admin.Drop("CATALOG " + name) })
			}
			small, large = append(small, drop("small")), append(large, drop("large"))
			server.Kill()
		}
		b.ReportMetric(median(small), "ms/small")
		b.ReportMetric(median(large), "ms/large")
		b.ReportMetric(median(large)/median(small), "large/small")
	})
}
