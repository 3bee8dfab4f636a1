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
	for _, entry := range g.entries {
		entries, err := tx.Bucket(logBucket).CreateBucketIfNotExists([]byte(entry.MetalakeID))
		if err != nil {
			return false, err
		}
		entries.FillPercent = logFill
		position := []byte(entry.Position)
		if entries.Get(position) == nil {
			if err := entries.Put(position, entry.Value); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}
