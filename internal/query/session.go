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
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/accesslog"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/access/sql"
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
	SQL        sql.Allowances
	AnyCase    bool // users and groups match in any letter case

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

// A lake is one revision of a metalake, with the caller resolved in it. Its methods object, policy, tag and role
// are the only way to the values that this package returns, and each gives nil for what the caller may not see.
type lake struct {
	service *Service
	view    *loaders.View
	subject *rights.Subject
	caller  *catalog.Caller // nil unless the view is of the present
	now     time.Time       // at which memberships are judged

	granted       loaders.Lazy[sparseTree] // see loadGranted
	callerSubject loaders.Lazy[*access.Subject]
	delegated     loaders.Lazy[*rights.Delegation]

	policiesMu sync.Mutex
	policies   map[*catalog.Policy]*Policy // see sharedPolicy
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
	p := s.pinFor(folded)
	p.once.Do(func() {
		p.snapshot, p.err = s.service.Store.Read(ctx, folded)
		if p.err == nil {
			p.lake, p.err = s.enter(ctx, p.snapshot)
		}
	})
	if errors.Is(p.err, store.ErrNoMetalake) {
		return nil, nil
	}
	return p.lake, p.err
}

func (s *Session) pinFor(folded string) *pin {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pins == nil {
		s.pins = map[string]*pin{}
	}
	if s.pins[folded] == nil {
		s.pins[folded] = new(pin)
	}
	return s.pins[folded]
}

func (s *Session) enter(ctx context.Context, snapshot store.Snapshot) (*lake, error) {
	view, err := s.service.Cache.View(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	l := &lake{service: s.service, view: view, caller: s.Caller, now: s.service.Now()}
	l.subject, err = l.resolver().Subject(ctx, s.Caller)
	if err != nil {
		return nil, err
	}
	return l, nil
}

func (l *lake) resolver() rights.Resolver {
	return rights.Resolver{View: l.view, Authorizer: l.service.Authorizer, Now: l.now, AnyCase: l.service.AnyCase}
}

func (l *lake) delegation() *rights.Delegation {
	delegation, _ := l.delegated.Get(func() (*rights.Delegation, error) { return l.subject.Delegation(l.view), nil })
	return delegation
}

// at returns the metalake as it was at a time, or itself for nil. The caller keeps their present rights, which must include auditing.
func (l *lake) at(ctx context.Context, asOf *time.Time) (*lake, error) {
	if asOf == nil {
		return l, nil
	}
	if err := Require(&Metalake{l.subject.Metalake, l}, authz.Audit); err != nil {
		return nil, err
	}
	view, err := l.view.At(ctx, *asOf, l.now)
	if err != nil {
		return nil, err
	}
	return &lake{service: l.service, view: view, subject: l.subject, now: *asOf}, nil
}
