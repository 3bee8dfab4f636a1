package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
)

// widestTable imports the warehouse, and returns its table of 1,269 columns with their names.
func widestTable(b *testing.B, admin *harness.Caller) (table string, columns []string) {
	admin.Run(b, "import", harness.OutsideData(b, "warehouse.csv.gz")).Succeeded(b)
	for _, name := range admin.Objects(M{"types": "TABLE"}, 1000) {
		if admin.Object("TABLE "+name, "children(first: 0) { totalCount }").Get("children.totalCount").Int() == 1269 {
			return name, admin.Objects(M{"types": "COLUMN", "under": harness.Ref("TABLE " + name)}, 1000)
		}
	}
	b.Fatal("the warehouse has no table of 1,269 columns")
	return "", nil
}

// BenchmarkDataAccess asks over HTTP, in turn, of a server with 50 mask policies on the table and of one with 10,000 more elsewhere.
func BenchmarkDataAccess(b *testing.B) {
	var admins [2]*harness.Caller
	var table string
	for side := range admins {
		admin := harness.Serve(b).NewLake(b)
		var columns []string
		table, columns = widestTable(b, admin)
		admin.Allow("sam", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
		for i := range 50 {
			name, column := fmt.Sprint("mask", i), "COLUMN "+columns[i*25]
			if i%2 == 0 {
				admin.Enforce(name, "TABLE "+table, harness.Mask("@public", "HASH", M{"columns": "*" + admin.Object(column, "name").Get("name").String()}))
				continue
			}
			admin.CreateTag(name)
			admin.Tag(column, name)
			admin.Enforce(name, "TAG "+name, harness.Mask("sam", "REDACT"))
		}
		admin.RegisterTables("elsewhere", 100)
		for i := range side * 10_000 {
			admin.Enforce(fmt.Sprint("unrelated", i), fmt.Sprint("TABLE elsewhere.s0.t", i%100), harness.Mask("@public", "NULLIFY"))
		}
		admins[side] = admin.As("sam")
	}
	var times [2][]time.Duration
	for b.Loop() {
		for side, sam := range admins {
			times[side] = append(times[side], timed(func() {
				if masks := sam.Ask("dataAccess", M{"table": table}, "allowed rowFilter masks { column expression }").Get("masks.#").Int(); masks < 50 {
					b.Fatalf("%d columns are masked", masks)
				}
			}))
		}
	}
	b.ReportMetric(median(times[0]), "ms")
	b.ReportMetric(median(times[1])/median(times[0]), "crowded/alone")
}
