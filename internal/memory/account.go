package memory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/precept-gql/precept/internal/catalog"
)

// An Account counts what one request holds. It is safe for concurrent use.
type Account struct {
	pool    *Pool
	caller  string
	whole   part
	allowed atomic.Int64

	mu      sync.Mutex // held while the request waits, which stops all of its goroutines
	turns   int        // it has one from each of so many tiers
	refusal error      // once a request is refused, so is all that it goes on to ask for
}

// A part is some of what an account holds, which can be let go together.
type part struct {
	account *Account
	outer   *part // nil for the whole
	held    atomic.Int64
	hurried atomic.Bool // a charge must not wait for a turn
}

type contextKey struct{}

var (
	errNoTurn   = Busy("working memory for large requests")
	errMustWait = fmt.Errorf("%w", errNoTurn)
)

// Close gives back the request's turns. It may be called twice.
func (a *Account) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, t := range a.pool.tiers[:a.turns] {
		t.giveBack(a.caller)
	}
	a.turns = 0
	a.refuse(context.Canceled)
}

// Charge counts bytes that the request holds from now on. It may wait for a turn, and it fails if
// none comes or the request is too large. Work that is no request's, such as sweeping, is not counted.
func Charge(ctx context.Context, bytes int) error {
	p, counted := ctx.Value(contextKey{}).(*part)
	if !counted {
		return nil
	}
	held := p.add(int64(bytes))
	if held > p.account.allowed.Load() {
		if err := p.account.grow(ctx, held, !p.inHurry()); err != nil {
			return err
		}
	}
	if held/heapStep > (held-int64(bytes))/heapStep {
		return p.account.checkHeap()
	}
	return nil
}

// TakeLargestTurn is for work that cannot be counted as it goes, and must not run beside another large request.
func TakeLargestTurn(ctx context.Context) error {
	p, counted := ctx.Value(contextKey{}).(*part)
	if !counted {
		return nil
	}
	return p.account.grow(ctx, p.account.pool.largest(), !p.inHurry())
}

// add returns all that the account now holds.
func (p *part) add(bytes int64) (held int64) {
	for ; p != nil; p = p.outer {
		held = p.held.Add(bytes)
	}
	return held
}

func (p *part) inHurry() bool { return p != nil && (p.hurried.Load() || p.outer.inHurry()) }

// Uncounted returns a context for work that others wait for, and that is bounded in another way.
func Uncounted(ctx context.Context) context.Context { return context.WithValue(ctx, contextKey{}, nil) }

// Scratch returns a context for work whose results are soon dropped, such as one chunk of
// a long scan. A call of forget stops counting all that was charged to it so far.
func Scratch(ctx context.Context) (_ context.Context, forget func()) {
	outer, counted := ctx.Value(contextKey{}).(*part)
	if !counted {
		return ctx, func() {}
	}
	p := &part{account: outer.account, outer: outer}
	return context.WithValue(ctx, contextKey{}, p), func() { p.add(-p.held.Load()) }
}

// WithoutWaiting runs work that holds something which others need, such as a lock. If a charge to ctx
// needs a turn that is not free, it fails, and the work is run again once the turn has come. Nothing
// else may use ctx meanwhile, so work that has others beside it needs a context from [Scratch].
func WithoutWaiting(ctx context.Context, work func() error) error {
	p, counted := ctx.Value(contextKey{}).(*part)
	if !counted {
		return work()
	}
	for {
		before := p.held.Load()
		p.hurried.Store(true)
		err := work()
		p.hurried.Store(false)
		if !errors.Is(err, errMustWait) || p.inHurry() {
			return err
		}
		needed := p.account.whole.held.Load()
		p.add(before - p.held.Load())
		if err := p.account.grow(ctx, needed, true); err != nil {
			return err
		}
	}
}

// grow takes turns until the account may hold so many bytes.
func (a *Account) grow(ctx context.Context, bytes int64, wait bool) error {
	if wait {
		a.mu.Lock()
	} else if !a.mu.TryLock() {
		return errMustWait
	}
	defer a.mu.Unlock()

	limit := a.pool.largest()
	if a.refusal == nil && bytes > limit {
		a.refuse(catalog.Errorf(catalog.LimitExceeded,
			"the request needs more than the limit of %d MiB of working memory; ask for less at once, or have --work-mib raised", limit>>20))
	}
	waiting, cancel := context.WithTimeout(ctx, a.pool.maxWait)
	defer cancel()
	for a.refusal == nil && bytes > a.allowed.Load() {
		next := a.pool.tiers[a.turns]
		switch {
		case next.take(waiting, a.caller, wait):
			a.turns++
			a.allowed.Store(next.bytes)
		case !wait:
			return errMustWait
		case errors.Is(ctx.Err(), context.Canceled):
			return ctx.Err()
		default:
			a.refuse(errNoTurn)
		}
	}
	return a.refusal
}

func (a *Account) refuse(why error) {
	a.refusal = why
	a.allowed.Store(math.MinInt64)
}
