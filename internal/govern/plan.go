package govern

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A Plan is what a mutation did, or would do, as its caller may see it.
type Plan struct {
	Metalake string
	Items    []catalog.ChangedItem
	Revision int64
	Changed  Changed

	base  int64         // the revision that it was made against
	draft *record.Batch // nil unless it was a dry run
}

// Changed are the ids of the things that a mutation changed.
type Changed struct{ Objects, Policies, Tags []catalog.ID }

// Note adds the thing that an item is about.
func (c *Changed) Note(item catalog.ChangedItem) {
	switch item.Kind {
	case catalog.ObjectChanged:
		c.Objects = append(c.Objects, item.ItemID)
	case catalog.TagChanged:
		c.Tags = append(c.Tags, item.ItemID)
	case catalog.PolicyChanged:
		c.Policies = append(c.Policies, item.ThingID())
	default:
	}
}

func (c *change) plan(request Request, dryRun bool) *Plan {
	plan := &Plan{Metalake: request.Metalake, Items: slices.Clone(c.batch.Items()), base: c.view.Revision}
	for i, item := range plan.Items {
		plan.Changed.Note(item)
		if !c.subject.OnMetalake().May(authz.Audit) {
			plan.Items[i] = item.Narrowed(func(catalog.Securable) bool { return true })
		}
		if dryRun {
			plan.Items[i].ItemID = ""
			plan.draft = &c.batch
		}
	}
	return plan
}

// Views returns the metalake before and after the plan, from a view that is no older than the plan.
func (p *Plan) Views(ctx context.Context, present *loaders.View) (before, after *loaders.View, err error) {
	if present.Revision < p.Revision {
		return nil, nil, catalog.Errorf(catalog.Conflict, "the metalake has gone back to revision %d", present.Revision)
	}
	before, err = present.AtRevision(ctx, p.base)
	if err != nil {
		return nil, nil, err
	}
	if p.draft == nil {
		after, err = present.AtRevision(ctx, p.Revision)
		return before, after, err
	}
	draft := before.Draft()
	commit, err := p.draft.Housekeeping(draft.Head())
	draft.Apply(p.draft, commit)
	return before, draft.View, err
}
