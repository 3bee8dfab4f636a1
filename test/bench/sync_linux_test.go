package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

// warehouseTables returns a statement for each table of the warehouse, which has all its catalogs in one database.
func warehouseTables(b *testing.B) (statements []string) {
	types := map[string]string{"FLOAT": "float8", "NUMBER": "numeric", "VARIANT": "jsonb", "BOOLEAN": "boolean", "DATE": "date"}
	schemas, columns := map[string]int{}, map[string][]string{}
	var order []string
	for _, row := range harness.WarehouseRows(b)[1:] {
		schema := row[0] + "." + row[1]
		schemas[schema] = cmp.Or(schemas[schema], len(schemas)+1)
		table := schema + "." + row[2]
		if columns[table] == nil {
			order = append(order, table)
			// PostgreSQL keeps 63 bytes of a name, so a number tells long ones apart.
			statements = append(statements, fmt.Sprintf("CREATE SCHEMA IF NOT EXISTS s%d; CREATE TABLE s%[1]d.%s",
				schemas[schema], pgx.Identifier{fmt.Sprint(len(order), "_", row[2])}.Sanitize()))
		}
		name := pgx.Identifier{fmt.Sprint(len(columns[table]), "_", row[3])}.Sanitize()
		columns[table] = append(columns[table], name+" "+cmp.Or(types[row[4]], "text"))
	}
	for i, table := range order {
		statements[i] += " (" + strings.Join(columns[table], ", ") + ");"
	}
	return statements
}

// BenchmarkSync follows the warehouse in PostgreSQL, and a database with every tenth of its tables.
func BenchmarkSync(b *testing.B) {
	tables := warehouseTables(b)
	var urls []string
	for _, step := range []int{10, 1} {
		url := postgres.URL(b)
		for some := range slices.Chunk(tables, 200) {
			var script strings.Builder
			for i := 0; i < len(some); i += step {
				script.WriteString(some[i])
			}
			postgres.Exec(b, url, script.String())
		}
		postgres.Exec(b, url, "ANALYZE pg_class, pg_attribute, pg_type, pg_namespace")
		urls = append(urls, url)
	}
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		server := serve()
		var first, again [2][]time.Duration
		var peakKiB int64
		for b.Loop() {
			for i, url := range urls {
				admin := server.NewLake(b)
				sync := func() {
					command := admin.Command(b, "sync", url)
					harness.Finish(b, command).Succeeded(b)
					peakKiB = max(peakKiB, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
				}
				first[i] = append(first[i], timed(sync))
				again[i] = append(again[i], timed(sync))
			}
		}
		b.ReportMetric(median(first[1]), "ms/first")
		b.ReportMetric(median(again[1]), "ms/again")
		b.ReportMetric(median(first[1])/median(first[0]), "first/tenth")
		b.ReportMetric(median(again[1])/median(again[0]), "again/tenth")
		b.ReportMetric(float64(peakKiB>>10), "MiB/client")
		b.ReportMetric(float64(server.PeakMiB()), "MiB/server")
	})
}
