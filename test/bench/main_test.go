// Package bench holds the benchmarks behind docs/performance.md. Each reports a ratio taken in one run.
package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

func TestMain(m *testing.M) {
	defer postgres.Stop()
	harness.Main(m)
}

type M = harness.M

// onEachStore runs a benchmark with a way to start the real binary on an empty store of each kind.
func onEachStore(b *testing.B, run func(b *testing.B, serve func() *harness.Process)) {
	b.Helper()
	b.Run("embedded", func(b *testing.B) { run(b, func() *harness.Process { return harness.Serve(b) }) })
	b.Run("mongodb", func(b *testing.B) {
		run(b, func() *harness.Process { return harness.Serve(b, "--mongodb-uri", mongotest.URI(b)) })
	})
}

func timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}

func median(times []time.Duration) float64 {
	return float64(slices.Sorted(slices.Values(times))[len(times)/2]) / float64(time.Millisecond)
}
