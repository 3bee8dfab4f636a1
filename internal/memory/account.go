package memory

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/precept-gql/precept/internal/catalog"
)

// An Account counts what one request holds. It is safe for concurrent use.
type Account struct {
	pool   *Pool
	caller string

	held    atomic.Int64
	allowed atomic.Int64
	hurried atomic.Bool // it must not wait for a turn

	mu      sync.Mutex // held while the request waits, which stops all of its goroutines
	turns   []func()   // each gives back the turn of one tier
	refusal error      // once a request is refused, so is all that it goes on to ask for
}

// A part is some of what an account holds, which can be let go together.
type part struct {
	account *Account
	outer   *part // nil for the whole request
	held    atomic.Int64
}

type contextKey struct{}

var (
	errClosed   = errors.New("the request has ended")
	errMustWait = errors.New("the request must wait for a turn")
)

// Open returns an account, and a context that carries it. Call Close.
func (p *Pool) Open(ctx context.Context, caller string) (context.Context, *Account) {
	a := &Account{pool: p, caller: caller}
	a.allowed.Store(smallBytes)
	return context.WithValue(ctx, contextKey{}, &part{account: a}), a
}

// Close gives back the request's turns.
func (a *Account) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, giveBack := range a.turns {
		giveBack()
	}
	a.turns = nil
	a.refusal = errClosed
}

// Refusal returns why the request was stopped, or nil if it was not. Call it before Close.
func (a *Account) Refusal() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.refusal
}

// Charge counts bytes that the request is about to hold. It may wait for a turn, and it fails if
// none comes or the request is too large. Work that is no request's, such as sweeping, is not counted.
func Charge(ctx context.Context, bytes int) error {
	p, counted := ctx.Value(contextKey{}).(*part)
	if !counted {
		return nil
	}
	held := p.add(int64(bytes))
	if held <= p.account.allowed.Load() {
		return nil
	}
	return p.account.grow(ctx, held)
}

// add returns all that the account now holds.
func (p *part) add(bytes int64) int64 {
	for within := p; within != nil; within = within.outer {
		within.held.Add(bytes)
	}
	return p.account.held.Add(bytes)
}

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

// WithoutWaiting runs work that holds a lock. If that needs a turn which is not free, it
// fails, and is run again once the turn has come. The request must do nothing else meanwhile.
// What the work charged is forgotten when it ends.
func WithoutWaiting(ctx context.Context, work func() error) error {
	p, counted := ctx.Value(contextKey{}).(*part)
	if !counted {
		return work()
	}
	for {
		before := p.held.Load()
		p.account.hurried.Store(true)
		err := work()
		p.account.hurried.Store(false)
		needed := p.account.held.Load()
		p.add(before - p.held.Load())
		if !errors.Is(err, errMustWait) {
			return err
		}
		if err := p.account.grow(ctx, needed); err != nil {
			return err
		}
	}
}

// grow takes turns until the account may hold so many bytes.
func (a *Account) grow(ctx context.Context, bytes int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	limit := a.pool.tiers[len(a.pool.tiers)-1].bytes
	if a.refusal == nil && bytes > limit {
		a.refuse(catalog.Errorf(catalog.LimitExceeded,
			"the request needs more than the limit of %d MiB of working memory; ask for less at once", limit>>20))
	}
	waiting, cancel := context.WithTimeout(ctx, a.pool.maxWait)
	defer cancel()
	for a.refusal == nil && bytes > a.allowed.Load() {
		next := a.pool.tiers[len(a.turns)]
		giveBack, taken := next.take(waiting, a.caller, !a.hurried.Load())
		switch {
		case taken:
			a.turns = append(a.turns, giveBack)
			a.allowed.Store(next.bytes)
		case a.hurried.Load():
			return fmt.Errorf("%w: %w", errBusy, errMustWait)
		case errors.Is(ctx.Err(), context.Canceled):
			return ctx.Err()
		default:
			a.refuse(errBusy)
		}
	}
	return a.refusal
}

func (a *Account) refuse(why error) {
	a.refusal = why
	a.allowed.Store(-1)
}

var errBusy = fmt.Errorf("%w: %w", ErrBusy, catalog.Errorf(catalog.Unavailable,
	"the server is at its limit of working memory for large requests; try again in a second, or ask for less at once"))
