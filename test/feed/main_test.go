// Package feed tests the change feed, and the two transports that carry it.
package feed

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type (
	M      = harness.M
	Caller = harness.Caller

	// follower subscribes after a revision, or from now if that is nil.
	follower func(c *Caller, afterRevision any) *harness.Stream
)

const changes = `subscription($m: String!, $after: BigInt) {
	metalakeChanged(metalake: $m, afterRevision: $after) { revision author mutation items { nodes { name after } } }
}`

func overEach(t *testing.T, test func(*testing.T, follower)) {
	t.Helper()
	for name, open := range harness.Transports {
		t.Run(name, func(t *testing.T) {
			test(t, func(c *Caller, after any) *harness.Stream { return open(c, changes, M{"after": after}) })
		})
	}
}

func onEachStoreOverEach(t *testing.T, test func(*testing.T, store.Store, follower)) {
	t.Helper()
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		overEach(t, func(t *testing.T, follow follower) { test(t, s, follow) })
	})
}

// expect requires that the next events are those of a range of revisions.
func expect(t *testing.T, stream *harness.Stream, from, through int64) {
	t.Helper()
	for revision := from; revision <= through; revision++ {
		if event := stream.Next(); event.Get("errors").Exists() || event.Get("data.metalakeChanged.revision").Int() != revision {
			t.Fatalf("got %.300s; want revision %d", event.Raw, revision)
		}
	}
}

func revision(c *Caller) int64 { return c.Lake("revision").Get("revision").Int() }

// withTokenClock returns an option, and a function that makes every token expire.
func withTokenClock() (_ harness.Option, expire func()) {
	var ahead atomic.Int64
	return func(s *harness.Settings) {
		s.Identity.Now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	}, func() { ahead.Store(int64(2 * time.Hour)) }
}

func subscribe(id string, body M) M { return M{"type": "subscribe", "id": id, "payload": body} }
