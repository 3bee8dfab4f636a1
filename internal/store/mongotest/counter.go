package mongotest

import (
	"context"
	"slices"
	"sync"
	"testing"

	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/mongo"
)

// Open returns an empty store on the shared server, and closes it when the test ends.
func Open(t testing.TB) store.Store {
	t.Helper()
	return open(t)
}

// OpenCounting is Open, with a count of the commands that the store sends once open.
func OpenCounting(t testing.TB) (store.Store, *Counter) {
	t.Helper()
	counter := &Counter{}
	s := open(t, options.Client().SetMonitor(&event.CommandMonitor{Started: counter.record}))
	counter.Reset()
	return s, counter
}

func open(t testing.TB, opts ...*options.ClientOptions) store.Store {
	t.Helper()
	s, err := mongo.Open(t.Context(), URI(t), opts...)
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
// a slow linearizable read, as their number depends on timing. It is safe for concurrent use.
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
	if comment, _ := started.Command.Lookup("comment").StringValueOK(); comment == mongo.FlushComment {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.names = append(c.names, started.CommandName)
}
