package mongotest

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/mongo"
)

// shortLease spares tests most of each write's wait.
const shortLease = 3 * time.Millisecond

// Open returns an empty store on the shared server, and closes it when the test ends.
func Open(t testing.TB) store.Store {
	t.Helper()
	return open(t, shortLease)
}

// OpenCounting is Open, with a count of the commands that the store sends once open.
// It has no lease, so that the count does not depend on timing.
func OpenCounting(t testing.TB) (store.Store, *Counter) {
	t.Helper()
	counter := &Counter{}
	s := open(t, 0, options.Client().SetMonitor(&event.CommandMonitor{Started: counter.record}))
	counter.Reset()
	return s, counter
}

func open(t testing.TB, lease time.Duration, opts ...*options.ClientOptions) store.Store {
	t.Helper()
	s, err := mongo.OpenWithLease(t.Context(), URI(t), lease, opts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Errorf("close the store: %v", err)
		}
	})
	return s
}

// A Counter records MongoDB commands. It leaves out the journal flushes that go with
// a slow linearizable read, and the reads of the lease's terms, as their number depends on timing. It is safe for concurrent use.
type Counter struct {
	mu    sync.Mutex
	names []string
}

// Count returns how many commands were sent since the last Reset.
func (c *Counter) Count() int {
	return len(c.Commands())
}

// Commands returns their names in order, such as "find" and "aggregate".
func (c *Counter) Commands() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.names)
}

// Reset forgets the commands so far.
func (c *Counter) Reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.names = nil
}

func (c *Counter) record(_ context.Context, started *event.CommandStartedEvent) {
	comment, _ := started.Command.Lookup("comment").StringValueOK()
	if comment == mongo.FlushComment || comment == mongo.TermsComment {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.names = append(c.names, started.CommandName)
}
