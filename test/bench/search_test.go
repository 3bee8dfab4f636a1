package bench

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
)

// BenchmarkSearch gives the milliseconds of a first page on the warehouse, and what ten times the objects make of those.
func BenchmarkSearch(b *testing.B) {
	filters := map[string]M{
		"columns":    {"types": "COLUMN", "contains": "email"},
		"no-columns": {"types": "COLUMN", "contains": "nowhere_at_all"},
		"tag":        {"types": []string{"TABLE", "COLUMN"}, "tags": M{"tag": "pii"}},
		"no-tag":     {"types": []string{"TABLE", "COLUMN"}, "tags": M{"tag": "unused"}},
		"owner":      {"owner": harness.Principal("ann")},
		"no-owner":   {"owner": harness.Principal("nobody")},
	}
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		server := serve()
		admin := server.NewLake(b)
		b.ReportMetric(timed(func() { admin.Run(b, "import", harness.OutsideData(b, "warehouse.csv.gz")).Succeeded(b) }).Seconds(), "s/import")
		admin.CreateTag("pii")
		admin.CreateTag("unused")
		for i, table := range admin.Objects(M{"types": "TABLE"}, 1000) {
			if i%50 == 0 {
				admin.Tag("TABLE "+table, "pii")
				admin.Give("TABLE "+table, "ann")
			}
		}
		ask := func(filter M) func() {
			return func() {
				admin.Query("query($m: String!, $f: MetadataObjectFilter) { metadataObjects(metalake: $m, filter: $f) { nodes { fullName } } }", M{"f": filter})
			}
		}
		measure := func(size string) {
			time.Sleep(10 * time.Second) // the index of names is made in the background
			for _, name := range slices.Sorted(maps.Keys(filters)) {
				server.Stop(os.Interrupt)
				server.Restart()
				cold := timed(ask(filters[name]))
				b.Logf("%s, %s: %d ms cold, %.1f ms warm", size, name, cold.Milliseconds(), medianOf(ask(filters[name])))
			}
		}
		measure("the warehouse")
		columns := harness.Columns(listOf(66, func(i int) string { return fmt.Sprint("filler", i) })...)
		for batch := range 71 {
			admin.RegisterObjects(listOf(1000, func(i int) M { return harness.Ref(fmt.Sprintf("TABLE a%d.s.t%d", batch, i), columns) })...)
		}
		measure("ten times as much")
	})
}
