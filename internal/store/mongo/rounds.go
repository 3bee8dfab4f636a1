package mongo

import (
	"context"
	"sync"
)

// rounds lets concurrent readers of a name share one look at its head. Unlike
// singleflight, it never hands out the answer of a look that began before the
// caller came, as that could miss a write that the caller has seen acknowledged.
type rounds struct {
	look func(ctx context.Context, name string) (pin, error)

	// Looks run under this context, so that no caller can cancel one for the others.
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu sync.Mutex
	// next has the round that callers of a name are joining, and looking counts its looks under way.
	next    map[string]*round
	looking map[string]int
}

// maxLooks of one name run at once. With one, most callers would wait out another's look before their own.
const maxLooks = 2

type round struct {
	done chan struct{}
	pin  pin
	err  error
}

func newRounds(look func(context.Context, string) (pin, error)) *rounds {
	life, end := context.WithCancel(context.Background())
	return &rounds{look: look, life: life, end: end, next: map[string]*round{}, looking: map[string]int{}}
}

func (r *rounds) await(ctx context.Context, name string) (pin, error) {
	if err := ctx.Err(); err != nil {
		return pin{}, err
	}
	joined, err := r.join(name)
	if err != nil {
		return pin{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	select {
	case <-joined.done:
		return joined.pin, joined.err
	case <-ctx.Done():
		return pin{}, ctx.Err()
	}
}

func (r *rounds) join(name string) (*round, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped() {
		return nil, errStoreClosed
	}
	next := r.next[name]
	if next == nil {
		next = &round{done: make(chan struct{})}
		r.next[name] = next
		if r.looking[name] < maxLooks {
			r.looking[name]++
			r.running.Go(func() { r.serve(name) })
		}
	}
	return next, nil
}

func (r *rounds) serve(name string) {
	for current := r.take(name); current != nil; current = r.take(name) {
		current.pin, current.err = r.look(r.life, name)
		close(current.done)
	}
}

// take closes the next round to newcomers and returns it, or nil if nobody waits.
func (r *rounds) take(name string) *round {
	r.mu.Lock()
	defer r.mu.Unlock()
	next := r.next[name]
	delete(r.next, name)
	if next == nil {
		r.looking[name]--
		if r.looking[name] == 0 {
			delete(r.looking, name)
		}
	}
	return next
}

// alongside lets a look start work that may outlast it. stop cancels that too, and waits.
func (r *rounds) alongside(work func(context.Context)) {
	r.running.Go(func() { work(r.life) })
}

func (r *rounds) stop() {
	r.mu.Lock()
	r.end()
	r.mu.Unlock()
	r.running.Wait()
}

func (r *rounds) stopped() bool {
	return r.life.Err() != nil
}
