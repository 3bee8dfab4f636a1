package loaders

import (
	"bytes"
	"context"
	"sync"
	"sync/atomic"

	"github.com/maypok86/otter/v2"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
)

const (
	// entryOverhead is about what an entry takes beyond its value.
	entryOverhead = 256

	// maxHistories bounds the metalakes whose recent changes are remembered.
	maxHistories = 4096
)

// A Cache holds decoded rows, and absences, for all the requests of one server.
//
// An entry carries the range of revisions for which it is known to hold. The range
// grows forwards for as long as the change records show no write to it, and never
// backwards. So a write ends only the entries that it touched, and a reader of an old
// revision cannot bring back what was revoked.
type Cache struct {
	entries   *otter.Cache[cacheKey, *entry]
	histories *otter.Cache[string, *history]
	epochs    atomic.Uint64
	flights   sync.Map // from a flightKey to a *flight

	// Questions about earlier revisions have these, so that they evict nothing of the present.
	past    *Cache
	moments *otter.Cache[momentKey, moment]

	// Hits and Misses count the records that were asked for.
	Hits, Misses atomic.Uint64
}

type cacheKey struct {
	epoch uint64
	key   string
}

type entry struct {
	value   any
	weight  uint32
	from    int64
	through atomic.Int64
}

// NewCache returns a cache that takes about this much memory when full, and a quarter more if the past is asked about.
func NewCache(bytes uint64) *Cache {
	c := newCache(bytes)
	c.past = newCache(bytes / 4)
	c.moments = otter.Must(&otter.Options[momentKey, moment]{MaximumSize: maxHistories})
	return c
}

func newCache(bytes uint64) *Cache {
	return &Cache{
		entries: otter.Must(&otter.Options[cacheKey, *entry]{
			MaximumWeight: max(bytes, 1),
			Weigher:       func(_ cacheKey, e *entry) uint32 { return e.weight },
		}),
		histories: otter.Must(&otter.Options[string, *history]{MaximumSize: maxHistories}),
	}
}

// View returns loaders over a snapshot, with the cache behind them.
func (c *Cache) View(ctx context.Context, snapshot store.Snapshot) (*View, error) {
	head := snapshot.Head()
	changes, known := c.histories.GetIfPresent(head.ID)
	if !known {
		changes, _ = c.histories.SetIfAbsent(head.ID, newHistory(c.epochs.Add(1), head))
	}
	if err := changes.follow(ctx, snapshot); err != nil {
		return nil, err
	}
	if !changes.leadsThrough(head.Revision, head.Stamp) {
		changes = newHistory(c.epochs.Add(1), head)
		c.histories.Set(head.ID, changes)
	}
	return newView(snapshot, &sharedMemory{cache: c, changes: changes, head: head}), nil
}

// Uncached returns loaders over the reader of a write. They share nothing with other
// requests, because what a write reads may yet be rolled back.
func Uncached(reader store.Reader) *View { return newView(reader, &privateMemory{}) }

func newView(reader store.Reader, memory memo) *View {
	head := reader.Head()
	return &View{ID: catalog.ID(head.ID), Revision: head.Revision, Stamp: head.Stamp, fetcher: fetcher{reader: reader}, memory: memory}
}

// A memo keeps what a view has decoded, by key or prefix.
type memo interface {
	recall(key string) (value any, known bool)
	remember(key string, value any, size int)
	count(hits, misses int)

	// depart offers a flight for a key, and returns the one that is under way. Call land if that is the one offered.
	depart(key string, offered *flight) *flight
	land(key string)
}

// sharedMemory is the cache as the reader of one revision sees it.
type sharedMemory struct {
	cache   *Cache
	changes *history // followed to this revision at least
	head    store.Head
}

func (m *sharedMemory) recall(key string) (any, bool) {
	e, found := m.cache.entries.GetIfPresent(cacheKey{m.changes.epoch, key})
	if !found || m.head.Revision < e.from {
		return nil, false
	}
	if through := e.through.Load(); m.head.Revision > through {
		if !m.changes.untouchedSince(key, through) {
			return nil, false
		}
		e.through.CompareAndSwap(through, m.head.Revision)
	}
	return e.value, true
}

func (m *sharedMemory) remember(key string, value any, size int) {
	fresh := &entry{value: value, weight: uint32(entryOverhead + len(key) + size), from: m.head.Revision}
	fresh.through.Store(m.head.Revision)
	m.cache.entries.Compute(cacheKey{m.changes.epoch, key}, func(old *entry, found bool) (*entry, otter.ComputeOp) {
		if found && old.through.Load() >= m.head.Revision {
			return old, otter.CancelOp
		}
		return fresh, otter.WriteOp
	})
}

func (m *sharedMemory) count(hits, misses int) {
	m.cache.Hits.Add(uint64(hits))
	if misses > 0 {
		m.cache.Misses.Add(uint64(misses))
	}
}

func (m *sharedMemory) flightKey(key string) flightKey {
	return flightKey{cacheKey{m.changes.epoch, key}, m.head.Revision}
}

func (m *sharedMemory) depart(key string, offered *flight) *flight {
	first, _ := m.cache.flights.LoadOrStore(m.flightKey(key), offered)
	return first.(*flight)
}

func (m *sharedMemory) land(key string) { m.cache.flights.Delete(m.flightKey(key)) }

type privateMemory struct{ values sync.Map }

func (m *privateMemory) recall(key string) (any, bool) { return m.values.Load(key) }

func (m *privateMemory) remember(key string, value any, _ int) { m.values.Store(key, value) }

func (m *privateMemory) count(int, int) {}

func (m *privateMemory) depart(_ string, offered *flight) *flight { return offered }

func (m *privateMemory) land(string) {}

// decodedBytes is about what a row takes in the cache. Most of a list of columns is their structs.
func decodedBytes(row []byte) int {
	const structBytes = 96
	return len(row) + structBytes*bytes.Count(row, []byte("{"))
}
