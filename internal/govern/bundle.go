package govern

import (
	"context"
	"fmt"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/formats/document"
)

// ApplyPolicyBundleInput is a bundle, and how to apply it.
type ApplyPolicyBundleInput struct {
	Request
	Bundle           catalog.JSON
	DryRun, Prune    bool
	Lists            bundle.ListMode // empty for bundle.Replace
	ExpectedRevision *int64
	Scope            *catalog.Ref
}

// ApplyBundle makes what a bundle names match it. If anything is wrong with the bundle, the error lists all of it.
func (s *Service) ApplyBundle(ctx context.Context, caller *catalog.Caller, in ApplyPolicyBundleInput) (*Plan, error) {
	run := func(dryRun bool, body func(*change) error) (*Result, error) {
		request := in.Request
		request.dryRun = dryRun
		return s.commit(ctx, caller, "applyPolicyBundle", request, func(c *change) error {
			if err := c.require(c.subject.OnMetalake(), authz.Read, named("metalake", in.Metalake)); err != nil {
				return err
			}
			if in.ExpectedRevision != nil && *in.ExpectedRevision != c.view.Revision {
				return catalog.Errorf(catalog.Conflict,
					"metalake %q is at revision %d, not %d; look at the plan again",
					in.Metalake, c.view.Revision, *in.ExpectedRevision)
			}
			return body(c)
		})
	}
	// Checking a bundle takes too long to do inside a write, or for a stranger.
	if _, err := run(true, func(*change) error { return nil }); err != nil {
		return nil, err
	}
	given, problems, err := checkBundle(ctx, in)
	if err != nil {
		return nil, err
	}
	var plan *Plan
	result, err := run(in.DryRun, func(c *change) error {
		purview, err := rights.PurviewOf(ctx, c.view, c.subject, in.Scope)
		if err != nil {
			return err
		}
		wanted := c.newDesiredState(purview, problems.Clone(), in)
		if err := wanted.resolve(ctx, given); err != nil {
			return err
		}
		if err := wanted.apply(ctx); err != nil {
			return err
		}
		plan = c.plan(in.Request, in.DryRun)
		return nil
	})
	if err != nil {
		return nil, err
	}
	plan.Revision = result.Revision
	return plan, nil
}

// checkBundle finds the problems that a bundle has in any metalake, and normalizes it.
func checkBundle(ctx context.Context, in ApplyPolicyBundleInput) (*bundle.Bundle, *bundle.Problems, error) {
	parsed, faults := document.ParseJSON([]byte(in.Bundle))
	if len(parsed) != 1 {
		return nil, nil, catalog.Errorf(catalog.LimitExceeded, "bundle: %s", faults[0].Message)
	}
	problems := &bundle.Problems{}
	given, err := bundle.Decode(parsed[0], problems)
	if err != nil {
		return nil, nil, fmt.Errorf("decoding a bundle that has the right shape: %w", err)
	}
	for _, policy := range present(given.Policies) {
		if err := makeRoomToCheck(ctx, &policy.Content); err != nil {
			return nil, nil, err
		}
	}
	return given, problems, bundleCheck{problems, in.Metalake}.run(ctx, given)
}
