package govern

import (
	"context"
	"time"

	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

type simulation struct {
	draft   *loaders.Draft
	subject *rights.Subject
}

// Simulating returns a service whose mutations change a draft, and nothing in the store. They refuse what
// they would really refuse, with one difference: the subject need only see what a mutation names. So a
// reader can try a change out before asking its owner to make it. The service is not safe for concurrent use.
func Simulating(draft *loaders.Draft, subject *rights.Subject, now func() time.Time) *Service {
	return &Service{Now: now, simulation: &simulation{draft, subject}}
}

// simulate is commit for a service that simulates.
func (s *Service) simulate(
	ctx context.Context, caller *catalog.Caller, mutation string, request Request, body func(*change) error,
) (*Result, error) {
	// With a warm cache, nothing else would notice that the request has ended.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	draft := s.simulation.draft
	c := s.newChange(draft.View, caller, request)
	c.actAs(s.simulation.subject)
	c.simulated = true
	if err := body(c); err != nil {
		return nil, err
	}
	commit, err := c.finish(draft.Head(), mutation)
	if err != nil {
		return nil, err
	}
	if commit != nil {
		draft.Apply(&c.batch, commit)
	}
	return &Result{Metalake: request.Metalake, Revision: draft.Revision, IDs: c.ids}, nil
}
