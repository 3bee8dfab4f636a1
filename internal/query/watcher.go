package query

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
)

// pollInterval is about the longest that a change waits before a feed learns of it.
const pollInterval = 200 * time.Millisecond

// A Watcher polls the head of each metalake for which a feed waits, once for all its feeds.
// Asking the store finds the writes of every replica alike.
type Watcher struct {
	store   store.Store
	mu      sync.Mutex
	watches map[string]*watch
}

type watch struct {
	round   atomic.Pointer[round] // the next to end
	feeds   int                   // under the watcher's lock
	stop    context.CancelFunc
	polling sync.WaitGroup
}

// A round is one look at a head.
type round struct {
	done  chan struct{}
	found position // zero if the head could not be read; each feed then finds the cause for itself
}

// NewWatcher returns a watcher. It runs nothing while no feed is open.
func NewWatcher(s store.Store) *Watcher { return &Watcher{store: s, watches: map[string]*watch{}} }

// Feed returns a feed that has not started. It must be closed.
func (w *Watcher) Feed() *Feed { return &Feed{watcher: w} }

func (w *Watcher) join(name string) *watch {
	w.mu.Lock()
	defer w.mu.Unlock()
	joined := w.watches[name]
	if joined == nil {
		ctx, stop := context.WithCancel(context.Background())
		joined = &watch{stop: stop}
		joined.round.Store(&round{done: make(chan struct{})})
		joined.polling.Go(func() { w.poll(ctx, name, joined) })
		w.watches[name] = joined
	}
	joined.feeds++
	return joined
}

// leave makes the last feed wait for the poll to end, so that none outlives the store.
func (w *Watcher) leave(name string, left *watch) {
	w.mu.Lock()
	left.feeds--
	last := left.feeds == 0
	if last {
		delete(w.watches, name)
	}
	w.mu.Unlock()
	if last {
		left.stop()
		left.polling.Wait()
	}
}

func (w *Watcher) poll(ctx context.Context, name string, watched *watch) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
		found := w.head(ctx, name)
		ended := watched.round.Swap(&round{done: make(chan struct{})})
		ended.found = found
		close(ended.done)
	}
}

func (w *Watcher) head(ctx context.Context, name string) position {
	ctx, cancel := context.WithTimeout(ctx, catalog.RequestTimeout)
	defer cancel()
	snapshot, err := w.store.Read(ctx, name)
	if err != nil {
		return position{}
	}
	defer snapshot.Close()
	head := snapshot.Head()
	return position{metalake: catalog.ID(head.ID), revision: head.Revision, stamp: head.Stamp}
}
