package memory

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// A tier is some turns, each of which lets a request hold so many bytes. A caller holds
// or queues for no more than a share of them, so the next caller is never far behind.
type tier struct {
	bytes int64
	turns *semaphore.Weighted
	taken atomic.Int64

	shareSize int64
	mu        sync.Mutex
	shares    map[string]*share // of the callers who hold a turn or wait for one
}

type share struct {
	turns    *semaphore.Weighted
	requests int
}

func newTier(bytes int64, turns, shareSize int) *tier {
	return &tier{bytes: bytes, turns: semaphore.NewWeighted(int64(turns)), shareSize: int64(shareSize), shares: map[string]*share{}}
}

// take reports whether it got a turn, which must be given back. Without wait, it takes only one that is free.
func (t *tier) take(ctx context.Context, caller string, wait bool) bool {
	acquire := func(turns *semaphore.Weighted) bool {
		return turns.TryAcquire(1) || wait && turns.Acquire(ctx, 1) == nil
	}
	own := t.join(caller)
	if !acquire(own.turns) {
		t.leave(caller)
		return false
	}
	if !acquire(t.turns) {
		t.leave(caller).turns.Release(1)
		return false
	}
	t.taken.Add(1)
	return true
}

func (t *tier) giveBack(caller string) {
	t.taken.Add(-1)
	t.turns.Release(1)
	t.leave(caller).turns.Release(1)
}

func (t *tier) join(caller string) *share {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.shares[caller]
	if own == nil {
		own = &share{turns: semaphore.NewWeighted(t.shareSize)}
		t.shares[caller] = own
	}
	own.requests++
	return own
}

func (t *tier) leave(caller string) *share {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.shares[caller]
	own.requests--
	if own.requests == 0 {
		delete(t.shares, caller)
	}
	return own
}
