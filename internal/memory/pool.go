// Package memory bounds what requests hold while they work, each and all together.
//
// A request opens an [Account] with a [Pool], and carries it in its context. Whatever makes
// something that grows with the data or the input calls [Charge] first: the stores for each row,
// the server for a body and a response, the evaluator for a decision. So a new field or route is
// covered by what it is built from. The sizes are estimates, and err on the high side.
//
// A small request needs no leave. One that outgrows that takes one of a few medium turns, and one
// that outgrows those takes the only large turn. Whoever has that waits for nobody, so requests
// that grow at the same time cannot hold each other up for good.
package memory

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// smallBytes is what any request may hold.
	smallBytes = 256 << 10

	mediumTurns = 8

	// MaxWait is how long a request waits for a turn before it is refused.
	MaxWait = 10 * time.Second
)

// ErrBusy is the cause when a request did not get a turn in time.
var ErrBusy = errors.New("no turn came free")

// A Pool is working memory that some requests share. It is safe for concurrent use.
type Pool struct {
	tiers   []*tier // medium and large
	maxWait time.Duration
}

// NewPool returns a pool of this size, of which one request may take two thirds.
func NewPool(bytes int64) *Pool {
	medium := newTier(max(bytes/3/mediumTurns, smallBytes), mediumTurns, mediumTurns/2)
	large := newTier(max(bytes/3*2, smallBytes), 1, 1)
	return &Pool{tiers: []*tier{medium, large}, maxWait: MaxWait}
}

// Reserved returns the bytes that the turns now taken allow.
func (p *Pool) Reserved() int64 {
	var bytes int64
	for _, t := range p.tiers {
		bytes += t.taken.Load() * t.bytes
	}
	return bytes
}

// A tier is some turns, each of which lets a request hold so many bytes. A caller
// queues for no more than a share of them, so the next caller is never far behind.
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

func newTier(bytes, turns, shareSize int64) *tier {
	return &tier{bytes: bytes, turns: semaphore.NewWeighted(turns), shareSize: shareSize, shares: map[string]*share{}}
}

// take gets a turn, and returns what gives it back. Without wait, it takes only one that is free.
func (t *tier) take(ctx context.Context, caller string, wait bool) (giveBack func(), taken bool) {
	acquire := func(turns *semaphore.Weighted) bool {
		return turns.TryAcquire(1) || wait && turns.Acquire(ctx, 1) == nil
	}
	own := t.join(caller)
	if !acquire(own.turns) {
		t.leave(caller)
		return nil, false
	}
	if !acquire(t.turns) {
		own.turns.Release(1)
		t.leave(caller)
		return nil, false
	}
	t.taken.Add(1)
	return func() {
		t.taken.Add(-1)
		t.turns.Release(1)
		own.turns.Release(1)
		t.leave(caller)
	}, true
}

func (t *tier) join(caller string) *share {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.shares[caller] == nil {
		t.shares[caller] = &share{turns: semaphore.NewWeighted(t.shareSize)}
	}
	t.shares[caller].requests++
	return t.shares[caller]
}

func (t *tier) leave(caller string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.shares[caller].requests--
	if t.shares[caller].requests == 0 {
		delete(t.shares, caller)
	}
}
