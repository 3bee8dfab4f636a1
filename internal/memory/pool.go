// Package memory bounds what requests hold while they work, each and all together.
//
// A request opens an [Account] with a [Pool], and carries it in its context. Whatever makes
// something that grows with the data or the input calls [Charge]: the stores for each row,
// the server for a body and a response, package access for a decision. So a new field or route
// is covered by what it is built from. The sizes are estimates, and err on the high side.
//
// A pool has tiers of turns. Every request takes one of the many small turns. As it grows it takes
// one from each further tier, whose turns are larger and fewer. Whoever has the last one waits for
// nobody, so requests that grow at the same time cannot hold each other up for good.
package memory

import (
	"context"
	"errors"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
)

// MaxWait is how long a request waits for a larger turn before it is refused.
const MaxWait = 10 * time.Second

// smallBytes is what any request may hold.
const smallBytes = 256 << 10

// A Pool is working memory that some requests share. It is safe for concurrent use.
type Pool struct {
	tiers   []*tier
	maxWait time.Duration
	full    error // for a request that finds no small turn
}

// NewPool returns a pool for so many requests at once, of which one caller may make a share.
// Beyond their small turns they have bytes together, and one of them may take four sevenths of that.
func NewPool(requests, share int, bytes int64) *Pool {
	unit := max(bytes/224, smallBytes)
	return &Pool{
		tiers: []*tier{
			newTier(smallBytes, requests, share),
			newTier(unit, 48, 32),
			newTier(8*unit, 6, 4),
			newTier(128*unit, 1, 1),
		},
		maxWait: MaxWait,
		full:    Busy("%d requests in flight, or %d from one caller", requests, share),
	}
}

// Open lets a request in, or refuses it at once. It returns a context that carries the account. Call Close.
func (p *Pool) Open(ctx context.Context, caller string) (context.Context, *Account, error) {
	return p.open(ctx, caller, false)
}

// Await is Open for the work of a stream, which has been let in already. It waits until ctx ends.
func (p *Pool) Await(ctx context.Context, caller string) (context.Context, *Account, error) {
	return p.open(ctx, caller, true)
}

func (p *Pool) open(ctx context.Context, caller string, wait bool) (context.Context, *Account, error) {
	if !p.tiers[0].take(ctx, caller, wait) {
		return ctx, nil, p.full
	}
	a := &Account{pool: p, caller: caller, turns: 1}
	a.allowed.Store(smallBytes)
	a.whole.account = a
	return context.WithValue(ctx, contextKey{}, &a.whole), a, nil
}

func (p *Pool) largest() int64 { return p.tiers[len(p.tiers)-1].bytes }

// Requests returns the number of open accounts.
func (p *Pool) Requests() int64 { return p.tiers[0].taken.Load() }

// Reserved returns the bytes that the turns now taken allow.
func (p *Pool) Reserved() int64 {
	var bytes int64
	for _, t := range p.tiers {
		bytes += t.taken.Load() * t.bytes
	}
	return bytes
}

// A busyError says that the server has no room for a request now. It is no fault, so it is not reported as one.
type busyError struct{ error }

func (e busyError) Unwrap() error { return e.error }

// Busy returns the refusal for a request that finds no room. The format says what the limit is.
func Busy(format string, args ...any) error {
	return busyError{catalog.Errorf(catalog.Unavailable, "the server is at its limit of "+format+"; try again in a second", args...)}
}

// IsBusy reports whether an error comes from [Busy].
func IsBusy(err error) bool {
	_, is := errors.AsType[busyError](err)
	return is
}
