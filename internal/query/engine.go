package query

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// An Engine asks about one of its users. Its answers come from the same code as those of AccessDecisions and DataAccess.
type Engine struct{ decider *decider }

// Engine lets the caller ask about a user. It needs EVALUATE_ACCESS, which nobody has in a metalake that is missing.
func (s *Session) Engine(ctx context.Context, metalake string, user AccessSubjectInput, given catalog.JSON) (*Engine, error) {
	d, err := s.decider(ctx, AccessInput{Metalake: metalake, Subject: &user, Context: given}, sql.Trino, false)
	if err != nil {
		return nil, err
	}
	if d == nil {
		return nil, catalog.Errorf(catalog.Forbidden, "metalake %q does not exist, or you lack EVALUATE_ACCESS in it", metalake)
	}
	return &Engine{d}, nil
}

// User returns the user's name.
func (e *Engine) User() string { return e.decider.subject.Name }

// Administers reports whether the user has GOVERN on the metalake.
func (e *Engine) Administers() bool { return e.decider.subject.OnMetalake().May(authz.Govern) }

// MayImpersonate reports whether the user may act as another, who must not be able to govern or audit the metalake.
func (e *Engine) MayImpersonate(ctx context.Context, name string) (bool, error) {
	if !e.decider.subject.OnMetalake().May(authz.Impersonate) || catalog.CheckName("user", name) != nil {
		return false, nil //nolint:nilerr // nobody can have such a name
	}
	other, err := e.decider.lake.otherSubject(ctx, catalog.Identity{Name: name})
	if err != nil {
		return false, err
	}
	onMetalake := other.OnMetalake()
	return !onMetalake.May(authz.Govern) && !onMetalake.May(authz.Audit), e.decider.lake.view.Err()
}

// Decide answers each request, and logs what policies ask for.
func (e *Engine) Decide(ctx context.Context, requests []access.Request) ([]*access.Decision, error) {
	decisions, err := e.Try(ctx, requests)
	if err != nil {
		return nil, err
	}
	return decisions, e.Record(ctx, decisions)
}

// Record logs what policies ask for.
func (e *Engine) Record(ctx context.Context, decisions []*access.Decision) error {
	return e.decider.record(ctx, decisions)
}

// Try answers each request, and logs nothing. Nothing may be allowed on its word before Record has been called.
func (e *Engine) Try(ctx context.Context, requests []access.Request) ([]*access.Decision, error) {
	for i := range requests {
		if err := requests[i].Check(); err != nil {
			return nil, err
		}
	}
	return e.decider.decide(ctx, requests)
}
