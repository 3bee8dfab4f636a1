package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/precept-gql/precept/test/support/harness"
)

const (
	writesPerSecond = 20
	writerCount     = 4 // who take turns, as one who waits out MongoDB's lease could not keep that pace
)

// BenchmarkWrites reads from one server, in turn with and without writes to the same metalake.
// The writes change what the reader depends on: tables, their catalogs, and a role that it holds.
func BenchmarkWrites(b *testing.B) {
	l := governedLake(b)
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		admin, _ := l.load(b, serve())
		writers := listOf(writerCount, func(i int) *writer {
			policy := fmt.Sprint("changing", i)
			admin.CreatePolicy(policy)
			return &writer{admin: admin, policy: policy, role: admin.Allow("@public", "METALAKE", "USE_CATALOG"), tables: pick(l.chance, l.tables, 100)}
		})
		atEachPageSize(b, l, func(b *testing.B, pages [][]string) {
			reads := policyLoad(b, admin, pages)
			var achieved []float64
			disturbed := func(b *testing.B) float64 {
				revision := func() int64 { return admin.In(b).Lake("revision").Get("revision").Int() }
				before := revision()
				start := time.Now()
				var writing errgroup.Group
				for i, w := range writers {
					writing.Go(func() error { return w.writeRound(time.Duration(i) * time.Second / writesPerSecond) })
				}
				rate := reads.rate(b)
				if err := writing.Wait(); err != nil {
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
	policy  string
	tables  []string
	written int
}

// writeRound keeps to a timetable for a round, and catches up after a slow write.
func (w *writer) writeRound(offset time.Duration) error {
	end := time.Now().Add(*roundTime)
	for due := time.Now().Add(offset); due.Before(end) && time.Now().Before(end); due = due.Add(writerCount * time.Second / writesPerSecond) {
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
		return tryMutate(w.admin, "associatePolicies", M{"object": harness.Ref(target), member: w.policy})
	}
	mutation := []string{"grantPrivileges", "revokePrivileges"}[step/2]
	return tryMutate(w.admin, mutation, M{"role": w.role, "grants": grants("TABLE", []string{table}, "SELECT_TABLE")})
}
