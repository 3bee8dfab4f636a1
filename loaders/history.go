package loaders

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/record"
)

const (
	// maxGap is the most change records that are read to catch up. Past it, starting
	// with a cold cache is cheaper.
	maxGap = 512

	// maxTouched bounds the fingerprints remembered for one metalake.
	maxTouched = 1 << 16
)

// A history knows which cached keys the recent revisions of one metalake wrote to.
type history struct {
	epoch     uint64        // scopes the cache entries that it vouches for
	following chan struct{} // holds a token while a request reads change records for all
	head      atomic.Int64

	mu      sync.RWMutex
	floor   int64                        // revisions up to here are forgotten
	touched map[record.Fingerprint]int64 // the last revision that wrote to each
	stamps  map[int64]string             // of the last maxGap revisions
}

func newHistory(epoch uint64, head store.Head) *history {
	h := &history{
		epoch: epoch, following: make(chan struct{}, 1),
		floor: head.Revision, touched: map[record.Fingerprint]int64{}, stamps: map[int64]string{head.Revision: head.Stamp},
	}
	h.head.Store(head.Revision)
	return h
}

// leadsThrough reports whether a revision is one that the history has followed. After a
// database is restored, another revision of the same number is not.
func (h *history) leadsThrough(revision int64, stamp string) bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	known, followed := h.stamps[revision]
	return followed && known == stamp
}

// untouchedSince reports whether it is certain that no followed revision after this one wrote to the key.
func (h *history) untouchedSince(key string, revision int64) bool {
	fingerprint := record.FingerprintOf(key)
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.floor <= revision && h.touched[fingerprint] <= revision
}

// follow brings the history up to the reader's revision, if that is near enough and descends from it.
func (h *history) follow(ctx context.Context, reader store.Reader) error {
	target := reader.Head().Revision
	if h.head.Load() >= target {
		return nil
	}
	select {
	case h.following <- struct{}{}:
		defer func() { <-h.following }()
	case <-ctx.Done():
		return ctx.Err()
	}
	head := h.head.Load()
	if head >= target || target-head > maxGap {
		return nil
	}
	// Every request to the metalake waits for this one, so it must not wait for memory.
	changes, err := readChanges(memory.Uncounted(ctx), reader, head, target)
	if err != nil {
		return err
	}
	if h.leadsThrough(head, string(changes[0].Receipt)) {
		h.advance(changes[1:])
	}
	return nil
}

// advance moves the head past the changes.
func (h *history) advance(changes []*record.ChangeHeader) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, change := range changes {
		for fingerprint := range change.Fingerprints() {
			h.touched[fingerprint] = change.Revision
		}
		for len(h.touched) > maxTouched {
			h.forget((h.floor + change.Revision + 1) / 2)
		}
		h.stamps[change.Revision] = string(change.Receipt)
		delete(h.stamps, change.Revision-maxGap)
		h.head.Store(change.Revision)
	}
}

func (h *history) forget(floor int64) {
	h.floor = floor
	maps.DeleteFunc(h.touched, func(_ record.Fingerprint, revision int64) bool { return revision <= floor })
}

func readChanges(ctx context.Context, reader store.Reader, from, through int64) ([]*record.ChangeHeader, error) {
	var keys []string
	for revision := from; revision <= through; revision++ {
		keys = append(keys, record.Change(revision).Text)
	}
	values, err := reader.Get(ctx, keys)
	if err != nil {
		return nil, err
	}
	changes := make([]*record.ChangeHeader, len(values))
	for i, value := range values {
		changes[i], err = record.Decode[record.ChangeHeader](value)
		if err != nil {
			return nil, err
		}
		if changes[i] == nil {
			return nil, fmt.Errorf("the change record of revision %d is missing", from+int64(i))
		}
	}
	return changes, nil
}
