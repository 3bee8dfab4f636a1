package bench

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
)

// reportGrowth times one question on small and on large data, in turn.
func reportGrowth(b *testing.B, small, large func()) {
	small()
	large()
	var times [2][]time.Duration
	for b.Loop() {
		for range 15 {
			times[0], times[1] = append(times[0], timed(small)), append(times[1], timed(large))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[1]), "ms")
	b.ReportMetric(median(times[1])/median(times[0]), "large/small")
}

// BenchmarkGrowth asks questions whose answers keep their size while the data grows tenfold.
func BenchmarkGrowth(b *testing.B) {
	wide := func(admin *harness.Caller, table string, columns int) {
		admin.RegisterObjects(harness.Ref("TABLE "+table, harness.Columns(listOf(columns, func(i int) string { return fmt.Sprint("c", i) })...)))
	}
	for name, prepare := range map[string]func(admin *harness.Caller, scale int) func(){
		"first grants of a role": func(admin *harness.Caller, scale int) func() {
			admin.RegisterTables("lake", 5000*scale)
			role := roleOfSam(admin, 5000*scale)
			return func() { admin.Lake(fmt.Sprintf("role(name: %q) { grants(first: 10) { nodes { privilege } } }", role)) }
		},
		"first grants of a role after a write": func(admin *harness.Caller, scale int) func() {
			admin.RegisterTables("lake", 5000*scale)
			role := roleOfSam(admin, 5000*scale)
			return func() {
				admin.CreateTag(rand.Text())
				admin.Lake(fmt.Sprintf("role(name: %q) { grants(first: 10) { nodes { privilege } } }", role))
			}
		},
		"decisions on columns": func(admin *harness.Caller, scale int) func() {
			wide(admin, "lake.s.t", 1000*scale)
			admin.CreatePolicy("mask", harness.Mask("@public", "NULLIFY"), M{"global": true})
			requests := listOf(1000, func(i int) M {
				return M{"operation": "READ", "object": harness.Ref(fmt.Sprint("COLUMN lake.s.t.c", i))}
			})
			return func() { admin.Ask("accessDecisions", M{"requests": requests}, "allowed") }
		},
		"access changes": func(admin *harness.Caller, scale int) func() {
			for i := range 100 {
				wide(admin, fmt.Sprint("lake.s.t", i), 100*scale)
			}
			admin.CreatePolicy("mask", harness.Mask("@public", "NULLIFY"), M{"global": true})
			input := M{"name": "mask", "enabled": false, "subjects": M{"user": harness.Admin}}
			return func() { admin.Ask("simulatePolicyChange", input, "accessChanges { nodes { user } }") }
		},
		"roles of a user": func(admin *harness.Caller, scale int) func() {
			wide(admin, "lake.s.t", 10)
			for range 20 * scale {
				admin.Allow("sam", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
			}
			rule := M{"audience": M{"roles": []string{"somebody else's"}}, "maskType": "NULLIFY"}
			policies := listOf(500, func(i int) M {
				return M{"name": fmt.Sprint("p", i), "global": true, "content": M{"columnMask": M{"masks": []M{rule}}}}
			})
			admin.Mutate("applyPolicyBundle", M{"bundle": M{"version": 1, "policies": policies}})
			sam := admin.As("sam")
			return func() { sam.Ask("dataAccess", M{"table": "lake.s.t"}, "allowed") }
		},
	} {
		b.Run(name, func(b *testing.B) {
			server := harness.Serve(b)
			reportGrowth(b, prepare(server.NewLake(b), 1), prepare(server.NewLake(b), 10))
		})
	}
}
