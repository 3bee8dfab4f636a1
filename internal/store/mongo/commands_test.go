package mongo_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/mongo"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/internal/store/storetest"
)

func wantCommands(t *testing.T, counter *mongotest.Counter, what, want string) {
	t.Helper()
	if got := strings.Join(counter.Commands(), " "); got != want {
		t.Errorf("%s sent %q, want %q", what, got, want)
	}
	counter.Reset()
}

// fill stores 3,000 rows, and returns their keys and the 300 ranges that hold ten each.
func fill(t *testing.T, s store.Store) (keys []string, ranges []store.Range) {
	var rows []store.Row
	for i := range 3000 {
		keys = append(keys, fmt.Sprintf("%04d", i))
		rows = append(rows, store.Row{Key: keys[i], Value: []byte("v")})
		if i%10 == 0 {
			ranges = append(ranges, store.Range{Prefix: keys[i][:3]})
		}
	}
	storetest.Put(t, s, lake, rows...)
	return keys, ranges
}

func TestWarmReadIsOneCommand(t *testing.T) {
	s, counter := mongotest.OpenCounting(t)
	read := func(what, want string) {
		t.Helper()
		counter.Reset()
		snapshot, err := s.Read(t.Context(), lake)
		must(t, err)
		snapshot.Close()
		wantCommands(t, counter, what, want)
	}

	storetest.Put(t, s, lake)
	read("the first Read", "find find")
	read("a warm Read", "find")
	must(t, s.Write(t.Context(), lake, func(store.Reader) (*store.Commit, error) { return nil, nil }))
	read("a Read after a refusal", "find")
	storetest.Put(t, s, lake)
	read("a Read after a commit", "find find")
	s.(*mongo.Store).AgePins()
	read("a Read a minute later", "find find")
}

func TestBatchesTakeFewCommands(t *testing.T) {
	s, counter := mongotest.OpenCounting(t)
	keys, ranges := fill(t, s)
	wantCommands(t, counter, "Write", "findAndModify find delete insert update commitTransaction") // the find is for a new metalake alone

	check := func(r store.Reader) (*store.Commit, error) {
		counter.Reset()
		_, err := r.Get(t.Context(), keys)
		must(t, err)
		wantCommands(t, counter, "Get", "find")
		for _, c := range []struct {
			ranges []store.Range
			limit  int
			want   string
		}{
			{nil, 0, ""},
			{[]store.Range{{}}, 0, "find"},
			{[]store.Range{{Limit: 500}}, 0, "find"},
			{ranges[:128], 0, "aggregate"},
			{ranges, 0, "aggregate aggregate aggregate"},
			{ranges, 1280, "aggregate"},
		} {
			_, err := r.Scan(t.Context(), c.ranges, c.limit)
			must(t, err)
			wantCommands(t, counter, fmt.Sprintf("Scan of %d ranges", len(c.ranges)), c.want)
		}
		return nil, nil
	}
	snapshot, err := s.Read(t.Context(), lake)
	must(t, err)
	_, err = check(snapshot)
	must(t, err)
	snapshot.Close()
	must(t, s.Write(t.Context(), lake, check))
	wantCommands(t, counter, "the end of a refusal", "commitTransaction")
}

func TestScansExamineOnlyWhatTheyReturn(t *testing.T) {
	uri := mongotest.URI(t)
	s, db := open(t, uri), database(t, uri)
	keys, ranges := fill(t, s)
	var wide []store.Range
	for _, key := range keys[1000:1010] {
		wide = append(wide, store.Range{After: key, Limit: 2})
	}
	examined := func() int64 {
		var status struct {
			Metrics struct {
				QueryExecutor struct{ Scanned, ScannedObjects int64 } `bson:"queryExecutor"`
			}
		}
		must(t, db.RunCommand(t.Context(), bson.M{"serverStatus": 1}).Decode(&status))
		return max(status.Metrics.QueryExecutor.Scanned, status.Metrics.QueryExecutor.ScannedObjects)
	}

	check := func(r store.Reader) (*store.Commit, error) {
		for _, ranges := range [][]store.Range{ranges[150:151], ranges[150:155], wide[:1], wide} {
			before := examined()
			found, err := r.Scan(t.Context(), ranges, 0)
			must(t, err)
			// The slack is for the server's own background work.
			if got, rows := examined()-before, int64(len(slices.Concat(found...))); got < rows || got > rows+100 {
				t.Errorf("%T examined %d entries for %d rows", r, got, rows)
			}
		}
		return nil, nil
	}
	snapshot, err := s.Read(t.Context(), lake)
	must(t, err)
	_, err = check(snapshot)
	must(t, err)
	snapshot.Close()
	must(t, s.Write(t.Context(), lake, check))
}

func TestURICannotWeakenReadsOrWrites(t *testing.T) {
	var mu sync.Mutex
	var concerns []string
	s := open(t, mongotest.URI(t)+"?w=0&journal=false&readPreference=secondary&readConcernLevel=available",
		beforeCommands(func(name string, command bson.Raw) {
			mu.Lock()
			defer mu.Unlock()
			if name == "commitTransaction" {
				concerns = append(concerns, command.Lookup("writeConcern").String())
			} else if level, ok := command.Lookup("readConcern", "level").StringValueOK(); ok {
				concerns = append(concerns, level)
			}
		}))
	must(t, storetest.Increment(t.Context(), s, lake, "a"))
	wantCount(t, s, 1)

	mu.Lock()
	defer mu.Unlock()
	want := []string{"majority", "majority", "snapshot", `{"w": "majority","j": true}`, "linearizable", "linearizable", "snapshot", "snapshot"}
	if !slices.Equal(concerns, want) {
		t.Errorf("got concerns %q, want %q", concerns, want)
	}
}

func TestSnapshotMatchesItsHeadWhenAWriteLandsDuringRead(t *testing.T) {
	uri := mongotest.URI(t)
	writer := open(t, uri)
	must(t, storetest.Increment(t.Context(), writer, lake, "a"))
	s := open(t, uri, options.Client().SetMonitor(&event.CommandMonitor{
		Succeeded: func(_ context.Context, e *event.CommandSucceededEvent) {
			if e.CommandName == "find" {
				if err := storetest.Increment(context.Background(), writer, lake, fmt.Sprint(e.RequestID)); err != nil {
					t.Error(err)
				}
			}
		},
	}))
	wantCount(t, s, 4) // the looks at the format, for a restore and at the lease made the other three
}

func TestSlowReadHasTheJournalFlushed(t *testing.T) {
	flushed := make(chan struct{})
	var once sync.Once
	var journaled atomic.Bool
	s := open(t, mongotest.URI(t), beforeCommands(func(_ string, command bson.Raw) {
		if comment, _ := command.Lookup("comment").StringValueOK(); comment == mongo.FlushComment {
			j, _ := command.Lookup("writeConcern", "j").BooleanOK()
			journaled.Store(j)
			once.Do(func() { close(flushed) })
		} else if isLinearizable(command) {
			select {
			case <-flushed:
			case <-t.Context().Done():
			}
		}
	}))
	must(t, s.Ping(t.Context()))
	if !journaled.Load() {
		t.Error("the flush did not ask for the journal")
	}
}

func TestRefusalLeavesNoDocumentAndNoQueue(t *testing.T) {
	uri := mongotest.URI(t)
	s := open(t, uri)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	must(t, s.Write(t.Context(), lake, func(store.Reader) (*store.Commit, error) {
		wantError(t, storetest.Increment(ended, s, lake, "a"), store.ErrUnavailable)
		return nil, nil
	}))
	if documents, queued := count(t, database(t, uri).Collection("metalakes")), s.QueuedNames(); documents != 1 || queued != 0 {
		t.Errorf("%d documents and %d queues are left, want only the doorkeeper", documents, queued)
	}
}

func BenchmarkWarmRead(b *testing.B) {
	s := mongotest.Open(b)
	storetest.Put(b, s, lake)
	for b.Loop() {
		snapshot, err := s.Read(b.Context(), lake)
		must(b, err)
		snapshot.Close()
	}
}
