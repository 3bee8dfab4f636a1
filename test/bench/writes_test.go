package bench

import (
	"strings"
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
)

const writesPerSecond = 20

// BenchmarkWrites reads from one server, in turn with and without writes to the same metalake.
// The writes change what the reader depends on: tables, their catalogs, and a role that it holds.
func BenchmarkWrites(b *testing.B) {
	l := governedLake(b)
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		admin, _ := l.load(b, serve())
		admin.CreatePolicy("changing")
		w := &writer{admin: admin, role: admin.Allow("@public", "METALAKE", "USE_CATALOG"), tables: pick(l.chance, l.tables, 100)}
		atEachPageSize(b, l, func(b *testing.B, pages [][]string) {
			reads := policyLoad(b, admin, pages)
			var achieved []float64
			disturbed := func(b *testing.B) float64 {
				revision := func() int64 { return admin.In(b).Lake("revision").Get("revision").Int() }
				before, start, failure := revision(), time.Now(), make(chan error, 1)
				go func() { failure <- w.writeRound() }()
				rate := reads.rate(b)
				if err := <-failure; err != nil {
					b.Fatal(err)
				}
				took := time.Since(start)
				achieved = append(achieved, float64(revision()-before)/took.Seconds())
				return rate
			}
			compare(b, side{"writing", disturbed}, side{"quiet", reads.rate})
			if b.ReportMetric(middle(achieved), "writes/s"); middle(achieved) < 0.9*writesPerSecond {
				b.Errorf("only %.1f writes a second got through, which flatters the ratio", middle(achieved))
			}
		})
	})
}

// A writer attaches, grants, detaches and revokes on one table after another, so that every write is a change.
type writer struct {
	admin   *harness.Caller
	role    string
	tables  []string
	written int
}

// writeRound keeps to a timetable for a round, and catches up after a slow write.
func (w *writer) writeRound() error {
	end := time.Now().Add(*roundTime)
	for due := time.Now(); due.Before(end) && time.Now().Before(end); due = due.Add(time.Second / writesPerSecond) {
		time.Sleep(time.Until(due))
		if err := w.write(); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) write() error {
	table, step := w.tables[w.written/4%len(w.tables)], w.written%4
	w.written++
	if step%2 == 0 {
		member := []string{"policiesToAdd", "policiesToRemove"}[step/2]
		catalog, _, _ := strings.Cut(table, ".")
		target := []string{"TABLE " + table, "CATALOG " + catalog}[(w.written-1)/4%2]
		return tryMutate(w.admin, "associatePolicies", M{"object": harness.Ref(target), member: "changing"})
	}
	mutation := []string{"grantPrivileges", "revokePrivileges"}[step/2]
	return tryMutate(w.admin, mutation, M{"role": w.role, "grants": grants("TABLE", []string{table}, "SELECT_TABLE")})
}
