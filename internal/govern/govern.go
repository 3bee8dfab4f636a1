// Package govern holds the mutations. Each is a method of Service that checks its input, and then
// gives commit a body that loads, authorizes, validates and changes. The body runs against the very
// revision that it replaces, and all that it changes is stored as one revision, or nothing is.
package govern

import (
	"context"
	"encoding/base32"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A Service makes changes. It is safe for concurrent use.
type Service struct {
	Store      store.Store
	Authorizer *authz.Authorizer
	AnyCase    bool // users and groups match in any letter case
	Sweeper    *Sweeper
	Indexer    *Indexer
	Now        func() time.Time

	simulation *simulation // nil if the changes are real
}

// A Request is what the input of every mutation has.
type Request struct {
	Metalake string
	Reason   *string

	// PolicyTypes are all that the caller's protocol knows, or nil for every type.
	// A policy of another type is missing to a mutation that names it.
	PolicyTypes []catalog.PolicyType

	dryRun bool // the mutation runs on a snapshot, and nothing is stored
}

// A Result says what a mutation left behind.
type Result struct {
	Metalake string
	Revision int64        // the one it made, or the current one if it changed nothing
	IDs      []catalog.ID // of what it was about
}

// A change is one attempt at a mutation. It reads one revision through its view, and gathers what it
// writes in its batch, so it does not see its own writes. After a conflict, a new change starts afresh.
type change struct {
	view       *loaders.View
	resolver   rights.Resolver
	subject    *rights.Subject
	delegation *rights.Delegation
	caller     *catalog.Caller
	reason     *string
	types      []catalog.PolicyType
	now        time.Time

	batch     record.Batch
	ids       []catalog.ID
	seen      bool // the caller has a right to something that they named
	removal   bool // the metalake itself goes
	simulated bool // nothing is stored, and the caller need only see what they name
	newGlobal int  // policies that it has made global
	err       error
}

// commit runs a mutation's body, perhaps more than once, and stores what its last run did.
func (s *Service) commit(
	ctx context.Context, caller *catalog.Caller, mutation string, request Request, body func(*change) error,
) (*Result, error) {
	if s.simulation != nil {
		return s.simulate(ctx, caller, mutation, request, body)
	}
	return s.write(ctx, caller, mutation, request, func(c *change) error {
		if c.view.ID == "" {
			return notFound(named("metalake", request.Metalake))
		}
		subject, err := c.resolver.Subject(ctx, caller)
		if err != nil {
			return err
		}
		c.actAs(subject)
		err = body(c)
		if c.view.Err() != nil {
			return c.view.Err()
		}
		// To a stranger, a metalake answers as one that does not exist.
		isStranger := !c.seen && !subject.OnMetalake().Visible()
		if isStranger && !memory.IsBusy(err) && (err == nil || catalog.CodeOf(err) != catalog.Internal) {
			return notFound(named("metalake", request.Metalake))
		}
		return err
	})
}

// write is commit for a metalake that need not exist.
func (s *Service) write(
	ctx context.Context, caller *catalog.Caller, mutation string, request Request, body func(*change) error,
) (*Result, error) {
	if err := catalog.CheckName("metalake", request.Metalake); err != nil {
		return nil, err
	}
	if err := catalog.CheckText("reason", request.Reason); err != nil {
		return nil, err
	}
	name := catalog.Fold(request.Metalake)
	var result *Result
	var commit *store.Commit
	var items int
	decide := func(reader store.Reader) (_ *store.Commit, err error) {
		c := s.newChange(loaders.Uncached(reader), caller, request)
		if err := body(c); err != nil {
			return nil, err
		}
		head := reader.Head()
		head.Name = name
		head.ID = string(c.view.ID)
		commit, err = c.finish(head, mutation)
		if err != nil {
			return nil, err
		}
		if request.dryRun {
			commit = nil
		}
		result = &Result{Metalake: request.Metalake, Revision: head.Revision, IDs: c.ids}
		if commit == nil {
			return nil, nil
		}
		result.Revision = commit.Head.Revision
		items = len(c.batch.Items())
		if commit.Remove {
			return commit, nil
		}
		return commit, c.batch.KeepPast(ctx, reader, commit)
	}
	run := s.Store.Write
	if request.dryRun {
		run = s.rehearse
	}
	// A request that waited for memory within a write would keep the other writers waiting too.
	err := memory.WithoutWaiting(ctx, func() error { return run(ctx, name, decide) })
	if errors.Is(err, store.ErrNoMetalake) {
		return nil, notFound(named("metalake", request.Metalake))
	}
	if err != nil {
		return nil, err
	}
	if commit != nil && (commit.Remove || commit.Head.Untidy) {
		s.Sweeper.Nudge()
	}
	if commit != nil {
		s.Indexer.Committed(result.Revision, items)
	}
	return result, nil
}

// rehearse stands in for the store's Write in a dry run. It takes no lock, and so keeps nobody waiting.
func (s *Service) rehearse(ctx context.Context, name string, decide func(store.Reader) (*store.Commit, error)) error {
	snapshot, err := s.Store.Read(ctx, name)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	_, err = decide(snapshot)
	return err
}

func (s *Service) newChange(view *loaders.View, caller *catalog.Caller, request Request) *change {
	now := s.Now().UTC().Truncate(time.Millisecond)
	resolver := rights.Resolver{View: view, Authorizer: s.Authorizer, Now: now, AnyCase: s.AnyCase}
	return &change{view: view, resolver: resolver, caller: caller, reason: request.Reason, types: request.PolicyTypes, now: now}
}

func (c *change) actAs(subject *rights.Subject) {
	c.subject = subject
	c.delegation = subject.Delegation(c.view)
}

// finish returns the change as the commit that follows a head, or nil if it changed nothing.
func (c *change) finish(head store.Head, mutation string) (*store.Commit, error) {
	if c.err != nil {
		return nil, c.err
	}
	if c.removal {
		head.Revision++
		return &store.Commit{Head: head, Remove: true}, nil
	}
	return c.batch.Commit(head, catalog.Change{Time: c.now, Author: c.caller.Name, Mutation: mutation, Reason: c.reason}, newID())
}

// require checks an action on something that exists. what names it as the caller did.
func (c *change) require(r rights.Rights, action authz.Action, what string) error {
	if !r.May(action) && !r.Visible() {
		return notFound(what)
	}
	c.seen = true
	return c.permit(r, action, what)
}

// permit checks an action whose target is no secret from those who see the metalake.
func (c *change) permit(r rights.Rights, action authz.Action, what string) error {
	if !c.simulated && !r.May(action) {
		return r.Refusal(action, what)
	}
	c.seen = true
	return nil
}

// notFound is the one answer for what is missing and for what is hidden.
func notFound(what string) error {
	return catalog.Errorf(catalog.NotFound, "%s does not exist, or you may not see it", what)
}

func named(noun, name string) string { return fmt.Sprintf("%s %q", noun, name) }

var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// newID returns an id that sorts after earlier ones, which keeps an import's writes close together.
func newID() catalog.ID {
	id := uuid.Must(uuid.NewV7())
	return catalog.ID(idEncoding.EncodeToString(id[:]))
}
