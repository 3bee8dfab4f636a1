package faults

import (
	"context"
	"encoding/json"
	"flag"
	"slices"
	"sync"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/mongo"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/test/support/harness"
)

var (
	rounds = flag.Int("rounds", 1, "how often the replicas go through each fault, and a server is killed under writes (3 times at least)")
	stride = flag.Int64("stride", 6, "calls of each kind that a server must answer before, during and after a fault")
)

func TestReplicasStayLinearizableThroughFaults(t *testing.T) {
	t.Parallel()
	set := mongotest.StartDivisible(t)
	uri, dataDir := set.URI(), t.TempDir()
	servers := [2]*harness.Process{
		harness.Launch(t, dataDir, "serve", "--mongodb-uri", uri),
		harness.Launch(t, dataDir, "serve", "--mongodb-uri", mongotest.WithMinority(uri)),
	}
	faults := []struct {
		name   string
		suffer func(t *testing.T, w *workload, round int)
	}{
		{"PrimaryCutOff", func(t *testing.T, w *workload, _ int) {
			old := set.CutOffPrimary(t)
			defer set.Heal(t, old)
			wantNoAnswerFromTheMinority(t, w)
			if !old.TakesWrites() {
				t.Error("the old primary resigned, so no read met a stale primary")
			}
		}},
		{"PrimaryStepsDown", func(t *testing.T, _ *workload, _ int) { set.StepDown(t) }},
		{"PrimaryKilled", func(t *testing.T, w *workload, _ int) {
			primary := set.Primary(t)
			primary.Kill()
			w.awaitProgress(0, 1)
			primary.Restart(t)
		}},
		{"ServerKilled", func(_ *testing.T, w *workload, round int) {
			victim := round % 2
			servers[victim].Kill()
			w.awaitProgress(1 - victim)
			servers[victim].Restart()
		}},
	}
	for round := range *rounds {
		for i, fault := range faults {
			passed := t.Run(fault.name, func(t *testing.T) {
				set.AwaitWhole(t)
				w := startWorkload(t, &servers[0].Server, &servers[1].Server, uint64(round*len(faults)+i))
				w.awaitProgress(0, 1)
				fault.suffer(t, w, round)
				w.awaitProgress(0, 1)
				history := w.finish()

				wantWholeMutations(t, history)
				wantEachWriteOnce(t, uri, w, history)
				if result := linearizable(w.start, history); result != porcupine.Ok {
					t.Fatalf("the history from %+v is %s:\n%s", w.start, result, describe(history))
				}
			})
			if !passed {
				return
			}
		}
	}
}

// wantNoAnswerFromTheMinority reads through server 1, whose primary lacks a write that server 0 has acknowledged.
func wantNoAnswerFromTheMinority(t *testing.T, w *workload) {
	t.Helper()
	before := w.answeredBy(1)
	w.insist(0, create)
	var probes sync.WaitGroup
	for _, action := range []verb{read, fetch} {
		probes.Go(func() {
			if got := w.do(1, action, 0); got != unavailable {
				t.Errorf("a %s at the stale primary gave %s, want %s", action, got, unavailable)
			}
		})
	}
	probes.Wait()
	w.awaitProgress(0)
	if more := w.answeredBy(1) - before; more > int64(len(kinds)*clientsOfEachKind) {
		t.Errorf("the server that has no majority answered %d calls, more than were under way", more)
	}
}

func wantWholeMutations(t *testing.T, history []porcupine.Operation) {
	t.Helper()
	for _, op := range history {
		if seen := op.Output.(answer); seen.torn() {
			t.Errorf("server %d showed half a mutation: %+v", op.ClientId, seen.state)
		}
	}
}

// wantEachWriteOnce holds the change records against the history.
func wantEachWriteOnce(t *testing.T, uri string, w *workload, history []porcupine.Operation) {
	t.Helper()
	unrecorded, unknown := map[string]answer{}, 0
	var acknowledged int64
	var created []string
	for _, op := range history {
		got := op.Output.(answer)
		if asked := op.Input.(call); asked.verb.writes() {
			unrecorded[asked.id], acknowledged = got, max(acknowledged, got.revision)
			if asked.verb == create && !got.unknown {
				created = append(created, asked.id)
			}
		}
		if got.unknown {
			unknown++
		}
	}
	changes := changesAfter(t, uri, w.through[0].Metalake, w.start.revision)
	if last := w.start.revision + int64(len(changes)); last < acknowledged {
		t.Errorf("revision %d was acknowledged, and the change records end at %d", acknowledged, last)
	}
	for i, change := range changes {
		harness.Equal(t, change.Revision, w.start.revision+int64(i)+1)
		id := *change.Reason
		if got, pending := unrecorded[id]; !pending {
			t.Errorf("revision %d is %q, which was refused or had been applied already", change.Revision, id)
		} else if !got.unknown && got.revision != change.Revision {
			t.Errorf("%q was acknowledged as revision %d, and is recorded as %d", id, got.revision, change.Revision)
		}
		delete(unrecorded, id)
	}
	for _, id := range created {
		if _, missing := unrecorded[id]; missing {
			t.Errorf("policy %q was acknowledged, and is in no change record", id)
		}
	}
	t.Logf("%d calls, %d revisions, %d new policies, %d writes of unknown outcome", len(history), len(changes), len(created), unknown)
}

// changesAfter reads change records from the database itself, past any server's cache.
func changesAfter(t *testing.T, uri, metalake string, revision int64) []catalog.Change {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := mongo.Open(t.Context(), uri)
	must(err)
	defer s.Close()
	snapshot, err := s.Read(t.Context(), metalake)
	must(err)
	defer snapshot.Close()
	var keys []string
	for next := revision + 1; next <= snapshot.Head().Revision; next++ {
		keys = append(keys, record.Change(next).Text)
	}
	values, err := snapshot.Get(t.Context(), keys)
	must(err)
	changes := make([]catalog.Change, len(values))
	for i, value := range values {
		must(json.Unmarshal(value, &changes[i]))
	}
	return changes
}

// A trusting store does not check the revision: it keeps the one that it knows until it writes itself.
type trusting struct {
	store.Store

	mu    sync.Mutex
	known store.Snapshot
}

// kept stays open, which costs nothing on MongoDB.
type kept struct{ store.Snapshot }

func (kept) Close() {}

func (s *trusting) Read(ctx context.Context, name string) (store.Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		snapshot, err := s.Store.Read(ctx, name)
		if err != nil {
			return nil, err
		}
		s.known = kept{snapshot}
	}
	return s.known, nil
}

func (s *trusting) Write(ctx context.Context, name string, decide func(store.Reader) (*store.Commit, error)) error {
	err := s.Store.Write(ctx, name, decide)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.known = nil
	return err
}

func TestCheckerCatchesReplicasThatSkipTheRevisionCheck(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, wrap func(store.Store) store.Store, want porcupine.CheckResult) {
		shared := mongotest.Open(t)
		w := startWorkload(t, harness.Start(t, harness.On(wrap(shared))), harness.Start(t, harness.On(wrap(shared))), 0)
		w.awaitProgress(0, 1)
		history := w.finish()
		// Either kind of reader must be enough without the other.
		for _, omitted := range []verb{read, fetch} {
			rest := slices.DeleteFunc(slices.Clone(history), func(op porcupine.Operation) bool { return op.Input.(call).verb == omitted })
			if got := linearizable(w.start, rest); got != want {
				t.Errorf("with no %s the history is %s, want %s", omitted, got, want)
			}
		}
	}
	t.Run("WithTheCheck", func(t *testing.T) {
		check(t, func(s store.Store) store.Store { return s }, porcupine.Ok)
	})
	t.Run("WithoutIt", func(t *testing.T) {
		check(t, func(s store.Store) store.Store { return &trusting{Store: s} }, porcupine.Illegal)
	})
}
