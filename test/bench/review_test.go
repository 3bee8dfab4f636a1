package bench

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

var pastRevisions = flag.Int("past-revisions", 100_000, "revisions that BenchmarkReview makes before it asks about the past")

// medianOf gives the median milliseconds of some runs, after one that is not counted.
func medianOf(do func()) float64 {
	do()
	return median(listOf(15, func(int) time.Duration { return timed(do) }))
}

// governWarehouse imports the warehouse, and gives it 10,000 users in 200 groups, and 500 policies. It returns a tagged column.
func governWarehouse(b *testing.B, admin *harness.Caller) (column M) {
	admin.Run(b, "import", harness.OutsideData(b, "warehouse.csv.gz")).Succeeded(b)
	chance := rand.New(rand.NewPCG(1, 2))
	catalogs := admin.Objects(M{"types": "CATALOG"}, 1000)
	group := func() []string { return []string{fmt.Sprint("g", chance.IntN(200))} }
	mutateAll(b, admin, "setMetalakeUser", listOf(10_000, func(i int) M {
		return M{"name": fmt.Sprint("u", i), "groups": slices.Concat(group(), group(), group()), "attributes": M{"region": fmt.Sprint("r", i%5)}}
	}))
	rows := harness.WarehouseRows(b)[1:]
	tagged := listOf(2000, func(i int) M {
		row := rows[i*(len(rows)/2000)]
		return harness.Ref("COLUMN " + catalog.Path{Type: catalog.Column, Parts: row[:4]}.FullName())
	})
	roles := listOf(200, func(i int) M {
		allowed := listOf(len(catalogs)/10, func(int) M {
			return M{"on": harness.Securable("CATALOG " + catalogs[chance.IntN(len(catalogs))]), "privileges": []string{"USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE"}}
		})
		return M{"name": fmt.Sprint("role", i), "members": []M{harness.Principal(fmt.Sprint("@g", i))}, "grants": allowed}
	})
	policies := listOf(500, func(i int) M {
		masks := []M{{"audience": M{"groups": group()}, "maskType": "NONE"}, {"audience": M{"groups": []string{"public"}}, "maskType": "NULLIFY"}}
		policy := M{"name": fmt.Sprint("p", i), "priority": i, "content": M{"columnMask": M{"columns": []string{"*name*"}, "masks": masks}},
			"attachedObjects": []M{harness.Ref("CATALOG " + catalogs[chance.IntN(len(catalogs))])}}
		if i%5 == 0 {
			policy["content"] = M{"rowFilter": M{"filters": []M{{"audience": M{"groups": group()}, "expression": "region = ${user.region}"}}}}
		}
		if i%50 == 1 {
			policy["content"] = M{"columnMask": M{"masks": masks}}
			policy["attachedObjects"], policy["attachedTags"] = nil, []M{{"tag": "pii"}}
		}
		return policy
	})
	admin.Mutate("applyPolicyBundle", M{"bundle": M{"version": 1, "tags": []M{{"name": "pii", "attachedObjects": tagged}}, "policies": policies, "roles": roles}})
	return tagged[1000]
}

// BenchmarkReview reports milliseconds for an auditor's questions, and what the past costs over the present.
func BenchmarkReview(b *testing.B) {
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		server := serve()
		admin := server.NewLake(b)
		column := governWarehouse(b, admin)
		ask := func(input M) func() {
			return func() {
				if admin.Ask("accessReview", input, "nodes { principal { name } table rowFilter maskedColumns roles policies }").Get("nodes.#").Int() == 0 {
					b.Fatalf("no rows for %v", input)
				}
			}
		}
		b.ReportMetric(float64(timed(ask(M{"object": column})).Milliseconds()), "ms/first-after-write")
		b.ReportMetric(medianOf(ask(M{"object": column})), "ms/column")
		b.ReportMetric(medianOf(ask(M{"object": column, "unmasked": true})), "ms/column-raw")
		b.ReportMetric(medianOf(ask(M{"user": "u7"})), "ms/user")
		b.ReportMetric(timed(func() { b.Log(admin.Lake("findings { totalCount }").Raw) }).Seconds(), "s/findings")
		b.ReportMetric(float64(server.PeakMiB()), "MiB")

		then := time.Now()
		mutateAll(b, admin, "setMetalakeUser", listOf(*pastRevisions, func(i int) M {
			return M{"name": fmt.Sprint("u", i%10_000), "attributes": M{"region": fmt.Sprint("r", i%5), "round": fmt.Sprint(i)}}
		}))
		server.Stop(os.Interrupt)
		server.Restart()
		coldNow := timed(ask(M{"object": column}))
		now := medianOf(ask(M{"object": column}))
		b.ReportMetric(float64(timed(ask(M{"object": column, "asOf": then})))/float64(coldNow), "past/now-cold")
		b.ReportMetric(medianOf(ask(M{"object": column, "asOf": then}))/now, "past/now")
		b.ReportMetric(medianOf(ask(M{"object": column}))/now, "now-after/before")
	})
}
