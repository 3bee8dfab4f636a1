package govern

import (
	"cmp"
	"context"
	"fmt"

	"github.com/precept-gql/precept/authz"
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
}

// A Plan is what applying a bundle did, or would do.
type Plan struct {
	Items    []catalog.ChangedItem
	Revision int64
}

// ApplyBundle makes what a bundle names match it. If anything is wrong with the bundle, the error lists all of it.
func (s *Service) ApplyBundle(ctx context.Context, caller *catalog.Caller, in ApplyPolicyBundleInput) (*Plan, error) {
	run := func(dryRun bool, body func(*change) error) (*Result, error) {
		request := in.Request
		request.dryRun = dryRun
		return s.commit(ctx, caller, "applyPolicyBundle", request, func(c *change) error {
			if err := c.require(c.subject.OnMetalake(), authz.Bundle, named("metalake", in.Metalake)); err != nil {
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
	// Checking a bundle takes too long to do inside a write, or for someone who may not apply it.
	if _, err := run(true, func(*change) error { return nil }); err != nil {
		return nil, err
	}
	given, problems, err := checkBundle(ctx, in)
	if err != nil {
		return nil, err
	}
	plan := &Plan{}
	result, err := run(in.DryRun, func(c *change) error {
		wanted, err := c.resolveBundle(ctx, given, problems.Clone(), in.Prune, cmp.Or(in.Lists, bundle.Replace))
		if err != nil {
			return err
		}
		if err := wanted.apply(ctx); err != nil {
			return err
		}
		plan.Items = c.batch.Items()
		return nil
	})
	if err != nil {
		return nil, err
	}
	if in.DryRun {
		for i := range plan.Items {
			plan.Items[i].ItemID = ""
		}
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
