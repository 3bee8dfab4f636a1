package bench

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

var logEntries = flag.Int("log-entries", 1_000_000, "entries in the longer access log of BenchmarkRareUser")

// BenchmarkRareUser finds the ten entries of one user in a long access log, and in one of 100,000 entries.
func BenchmarkRareUser(b *testing.B) {
	for kind, open := range map[string]func(testing.TB) store.Store{"embedded": harness.Embedded, "mongodb": mongotest.Open} {
		b.Run(kind, func(b *testing.B) {
			find := func(entries int) func() {
				s := open(b)
				admin := harness.Start(b, harness.On(s)).NewLake(b)
				fillLog(b, s, admin.Lake("id").Get("id").Str, entries)
				return func() {
					harness.Is(b, admin.Lake(`accessLog(filter: {user: "rare"}) { nodes { object } }`).Get("accessLog.nodes.#"), "10")
				}
			}
			reportGrowth(b, find(100_000), find(*logEntries))
		})
	}
}

func fillLog(b *testing.B, s store.Store, metalakeID string, count int) {
	const batch = 10_000
	start := time.Now().Add(-24 * time.Hour)
	for from := 0; from < count; from += batch {
		entries := listOf(batch, func(i int) store.LogEntry {
			n := from + i
			at, user := start.Add(time.Duration(n)*time.Millisecond), fmt.Sprint("user", n%50)
			if n%(count/10) == 0 {
				user = "rare"
			}
			value := fmt.Appendf(nil, `{"time":%q,"user":%q,"operation":"READ","object":"lake.s.t%d","allowed":true,"policies":["log"]}`,
				at.Format(time.RFC3339Nano), user, n%200)
			return store.LogEntry{MetalakeID: metalakeID, Position: store.LogPosition(at, fmt.Sprintf("%032x", n)), Value: value}
		})
		if err := s.AppendLog(b.Context(), entries); err != nil {
			b.Fatal(err)
		}
	}
}
