package feed

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"go.uber.org/goleak"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

// bulky makes an event of 2 MB out of each write of writeBulk, so that a few fill the buffers of a connection.
var bulky = func() string {
	var aliases strings.Builder
	for i := range 32 {
		fmt.Fprintf(&aliases, " r%d: reason", i)
	}
	return `subscription($m: String!) { metalakeChanged(metalake: $m) { revision` + aliases.String() + ` } }`
}()

const bulkyWrites = 20

func writeBulk(admin *Caller) {
	for i := range bulkyWrites {
		admin.CreatePolicy(fmt.Sprint("p", i), M{"reason": strings.Repeat("x", catalog.MaxTextBytes)})
	}
}

// running counts the goroutines that are in a function.
func running(function string) int {
	stacks := make([]byte, 4<<20)
	return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), function+"(")
}

const following = "server.(*subscription).follow"

func TestReaderThatStallsIsDroppedAndCanResume(t *testing.T) {
	// This test runs alone, as it counts the goroutines of the process.
	for name, open := range harness.Transports {
		t.Run(name, func(t *testing.T) {
			s := harness.Embedded(t)
			admin := harness.Start(t, harness.On(s), func(s *harness.Settings) { s.Streams.Send = 2 * time.Second }).NewLake(t)
			stalled := open(admin, bulky, nil)
			harness.Eventually(t, "the feed runs", func() bool { return running(following) == 1 })
			writeBulk(admin)
			harness.Eventually(t, "the reader is dropped", func() bool { return running(following) == 0 })

			last := int64(1)
			for event, err := stalled.Read(); err == nil; event, err = stalled.Read() {
				last++
				harness.Equal(t, event.Get("data.metalakeChanged.revision").Int(), last)
			}
			if last > bulkyWrites {
				t.Fatal("every event fitted into the connection's buffers")
			}
			patient := harness.Start(t, harness.On(s)).Caller(t, admin.Metalake, harness.Admin)
			expect(t, open(patient, changes, M{"after": last}), last+1, bulkyWrites+1)
		})
	}
}

// A counted store knows how often it was read, and how many snapshots are open.
type counted struct {
	store.Store
	reads, open atomic.Int64
}

type countedSnapshot struct {
	store.Snapshot
	open *atomic.Int64
}

func (s *counted) Read(ctx context.Context, name string) (store.Snapshot, error) {
	s.reads.Add(1)
	snapshot, err := s.Store.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	s.open.Add(1)
	return countedSnapshot{snapshot, &s.open}, nil
}

func (s countedSnapshot) Close() {
	s.Snapshot.Close()
	s.open.Add(-1)
}

func TestStalledReadersHoldUpNeitherWritersNorShutdown(t *testing.T) {
	// This test runs alone, as it counts the goroutines of the process.
	s := &counted{Store: harness.Embedded(t)}
	lasting := []goleak.Option{goleak.IgnoreCurrent(), goleak.IgnoreAnyFunction("github.com/maypok86/otter/v2.(*cache[...]).periodicCleanUp")}
	defer goleak.VerifyNone(t, lasting...) // names those that never end
	var stalled, reading []*harness.Stream
	var idle, silent *harness.Socket
	t.Run("while the server runs", func(serving *testing.T) {
		admin := harness.Start(serving, harness.On(s), func(s *harness.Settings) { s.Streams.Init, s.Streams.Send = time.Hour, time.Hour }).NewLake(t)
		for _, open := range harness.Transports {
			stalled = append(stalled, open(admin, bulky, nil))
		}
		writeBulk(admin)
		harness.Eventually(serving, "both readers block the server's writes, with no snapshot open", func() bool {
			return running("poll.(*pollDesc).waitWrite") == 2 && s.open.Load() == 0
		})
		for _, open := range harness.Transports {
			reading = append(reading, open(admin, changes, nil))
		}
		admin.CreatePolicy("meanwhile")
		for _, stream := range reading {
			expect(serving, stream, bulkyWrites+2, bulkyWrites+2)
		}
		idle, silent = admin.Connect(), dial(t, admin)
	})

	harness.Equal(t, running(following)+running("query.(*Watcher).poll"), 0)
	for _, stream := range reading {
		stream.Fails(catalog.Unavailable, "shutting down")
	}
	idle.Closes(websocket.StatusTryAgainLater, "shutting down")
	silent.Closes(websocket.StatusTryAgainLater, "shutting down")
	for _, stream := range append(stalled, reading...) {
		stream.Close()
	}
	harness.Eventually(t, "every goroutine has ended", func() bool { return goleak.Find(lasting...) == nil })
}

func TestIdleFeedsOfAMetalakeShareOnePoll(t *testing.T) {
	// This test runs alone, as it counts the goroutines of the process.
	const feeds = 10
	s := &counted{Store: harness.Embedded(t)}
	admin := harness.Start(t, harness.On(s)).NewLake(t)
	var streams []*harness.Stream
	for range feeds {
		streams = append(streams, admin.OverEvents(changes, nil))
	}
	harness.Eventually(t, "every feed waits", func() bool { return running("query.(*Feed).Wait") == feeds })
	before := s.reads.Load()
	harness.Eventually(t, "the head is polled twice", func() bool { return s.reads.Load() >= before+2 })
	harness.Equal(t, running("query.(*Watcher).poll"), 1)
	if reads := s.reads.Load() - before; reads >= feeds {
		t.Errorf("%d idle feeds read the store %d times in two polls", feeds, reads)
	}
	for _, stream := range streams {
		stream.Close()
	}
	harness.Eventually(t, "the poll ends with the last feed", func() bool { return running("query.(*Watcher).poll") == 0 })
}
