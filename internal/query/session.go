// Package query holds the reads. Each returns only what the caller may see: what
// they may not is nil, or left out of a list, exactly like something missing.
package query

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/accesslog"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/loaders"
)

// A Service opens sessions.
type Service struct {
	Store      store.Store
	Cache      *loaders.Cache
	Authorizer *authz.Authorizer
	Audit      *accesslog.Log
	Now        func() time.Time

	// These count the access decisions that were given.
	Allowed, Restricted, Denied atomic.Uint64
}

// A Session is the reads of one caller. It pins each metalake when it is first named,
// and reads that revision from then on. It is safe for concurrent use.
type Session struct {
	Caller *catalog.Caller

	service *Service
	mu      sync.Mutex
	pins    map[string]*pin
}

type pin struct {
	once     sync.Once
	snapshot store.Snapshot
	lake     *lake
	err      error
}

// A lake is one revision of a metalake, with the caller resolved in it.
type lake struct {
	service *Service
	view    *loaders.View
	subject *rights.Subject
	marks   lazy[marks]
}

// Open returns a session, which must be closed.
func (s *Service) Open(caller *catalog.Caller) *Session { return &Session{Caller: caller, service: s} }

// Close releases the session's revisions. No read may still be under way.
func (s *Session) Close() {
	for _, pinned := range s.pins {
		if pinned.snapshot != nil {
			pinned.snapshot.Close()
		}
	}
}

// lake returns the named metalake whether or not the caller may see it, and nil if there is none.
func (s *Session) lake(ctx context.Context, name string) (*lake, error) {
	if err := catalog.CheckName("metalake", name); err != nil {
		return nil, err
	}
	return s.pinned(ctx, catalog.Fold(name))
}

func (s *Session) pinned(ctx context.Context, folded string) (*lake, error) {
	s.mu.Lock()
	p := s.pins[folded]
	if p == nil {
		if p = new(pin); s.pins == nil {
			s.pins = map[string]*pin{}
		}
		s.pins[folded] = p
	}
	s.mu.Unlock()
	p.once.Do(func() {
		if p.snapshot, p.err = s.service.Store.Read(ctx, folded); p.err == nil {
			p.lake, p.err = s.enter(ctx, p.snapshot)
		}
	})
	if errors.Is(p.err, store.ErrNoMetalake) {
		return nil, nil
	}
	return p.lake, p.err
}

func (s *Session) enter(ctx context.Context, snapshot store.Snapshot) (*lake, error) {
	view, err := s.service.Cache.View(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	subject, err := rights.Of(ctx, view, s.service.Authorizer, s.Caller)
	if err != nil {
		return nil, err
	}
	return &lake{service: s.service, view: view, subject: subject}, nil
}

// A lazy value is worked out once, by the first field that needs it.
type lazy[T any] struct {
	once  sync.Once
	value T
	err   error
}

var errAbandoned = errors.New("the field that was loading this value panicked")

func (l *lazy[T]) get(load func() (T, error)) (T, error) {
	l.once.Do(func() {
		l.err = errAbandoned
		l.value, l.err = load()
	})
	return l.value, l.err
}
