package bolt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

// logFill packs pages, as entries arrive nearly in order and never change.
const logFill = 0.95

// An appendQueue gathers the appends that arrive during one commit into the next.
// Unlike bbolt's Batch, it keeps no lone append waiting for company, and heeds contexts.
type appendQueue struct {
	turn chan struct{} // held by the caller that is committing a group

	mu   sync.Mutex
	next *appendGroup
}

// An appendGroup is the entries that go into one commit, and how that went.
type appendGroup struct {
	entries []store.LogEntry
	done    chan struct{}
	err     error // set before done is closed
}

// AppendLog implements store.Log.
func (s *Store) AppendLog(ctx context.Context, entries []store.LogEntry) error {
	if err := store.CheckLog(entries); err != nil {
		return err
	}
	if err := s.log.requireCurrent(); err != nil {
		return err
	}
	if len(entries) == 0 {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return unavailable(err)
	}
	g := s.appends.join(entries)
	select {
	case <-ctx.Done():
		return unavailable(ctx.Err())
	case <-g.done:
	case s.appends.turn <- struct{}{}:
		defer func() { <-s.appends.turn }()
		if s.appends.seal(g) {
			// The others in the group must not fail because this caller has gone.
			g.err = s.log.update(context.WithoutCancel(ctx), g.put)
			close(g.done)
		}
	}
	if errors.Is(g.err, store.ErrOutcomeUnknown) {
		// An append is safe to repeat, so the caller need not hear of the doubt.
		return fmt.Errorf("%w: %s", store.ErrUnavailable, g.err.Error())
	}
	return g.err
}

// join copies the values, as a caller that gives up leaves them in the group.
func (q *appendQueue) join(entries []store.LogEntry) *appendGroup {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.next == nil {
		q.next = &appendGroup{done: make(chan struct{})}
	}
	for _, entry := range entries {
		entry.Value = bytes.Clone(entry.Value)
		q.next.entries = append(q.next.entries, entry)
	}
	return q.next
}

// seal closes g to newcomers. It reports false if an earlier turn has committed g.
func (q *appendQueue) seal(g *appendGroup) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.next != g {
		return false
	}
	q.next = nil
	return true
}

func (g *appendGroup) put(tx *bbolt.Tx) (bool, error) {
	// Puts out of order take quadratic time.
	slices.SortStableFunc(g.entries, func(a, b store.LogEntry) int { return strings.Compare(a.Position, b.Position) })
	fresh := map[string][]store.Row{}
	for _, entry := range g.entries {
		bucket, err := tx.Bucket(logBucket).CreateBucketIfNotExists([]byte(entry.MetalakeID))
		if err != nil {
			return false, err
		}
		rows := fresh[entry.MetalakeID]
		repeated := len(rows) > 0 && rows[len(rows)-1].Key == entry.Position
		if !repeated && bucket.Get([]byte(entry.Position)) == nil {
			fresh[entry.MetalakeID] = append(rows, store.Row{Key: entry.Position, Value: entry.Value})
		}
	}
	for metalakeID, rows := range fresh {
		if err := putEntries(tx, metalakeID, rows); err != nil {
			return false, err
		}
	}
	return true, nil
}

// putEntries seals and indexes entries whose keys are their positions. The metalake's bucket must be there.
func putEntries(tx *bbolt.Tx, metalakeID string, entries []store.Row) error {
	bucket := tx.Bucket(logBucket).Bucket([]byte(metalakeID))
	bucket.FillPercent = logFill
	seals := sealer{what: store.DamagedEntry, metalakeID: metalakeID}
	var keys [][]byte
	for _, entry := range entries {
		position := []byte(entry.Key)
		if err := bucket.Put(position, seals.seal(position, entry.Value)); err != nil {
			return err
		}
		keys = append(keys, indexKeys(metalakeID, entry.Key, entry.Value)...)
	}
	return addToIndex(tx.Bucket(indexBucket), keys)
}
