package govern

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// removeGone drops what the source no longer has. What carries something is kept as missing, so that it is covered if it comes back.
func (f *follower) removeGone(ctx context.Context) error {
	nodes, err := f.draft.Nodes(ctx, distinct(slices.Concat(f.in.Superseded, f.in.Gone), itself))
	if err != nil {
		return err
	}
	for _, node := range nodes {
		if node == nil {
			continue
		}
		if node.Object == nil || node.Type == catalog.Catalog || catalog.Fold(node.Catalog().Name) != catalog.Fold(f.in.Catalog) {
			return catalog.Errorf(catalog.BadInput, "what is gone must be an object in catalog %q", f.in.Catalog)
		}
		if err := f.remove(ctx, node); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) remove(ctx context.Context, node *catalog.Node) error {
	keep := false
	if !f.in.Prune && !slices.Contains(f.in.Superseded, node.ID()) {
		var err error
		keep, err = f.carries(ctx, node)
		if err != nil {
			return err
		}
	}
	if !keep && node.Object.Identity() == "" && !slices.Contains(f.in.Superseded, node.ID()) {
		if err := f.suspectRename(ctx, node); err != nil {
			return err
		}
	}
	if !keep {
		f.batch.SaveObject(node.Object, nil)
		f.batch.Bury(catalog.ObjectChanged, node.ID())
		f.log(objectItem(node), describeObject(node.Object), nil)
		return nil
	}
	f.reportMissing(node, node.Object.Missing)
	if node.Object.Missing {
		return nil
	}
	missing := *node.Object
	missing.Missing = true
	missing.Diverge()
	f.modified(&missing.Audit)
	f.batch.SaveObject(node.Object, &missing)
	f.log(objectItem(node), fields{"missing": false}, fields{"missing": true})
	return nil
}

// reportMissing names something in every run, and raises an alarm in the first.
func (f *follower) reportMissing(node *catalog.Node, wasMissing bool) {
	if wasMissing {
		f.warnf("%s is still missing; --prune drops it with what it carries", node)
		return
	}
	f.alarmf("%s is gone, and is kept as missing for what it carries; if it was renamed, say so with --rename", node)
}

// carries reports whether a policy, a tag or a grant is on an object or below it. Those that were deleted do not count.
func (f *follower) carries(ctx context.Context, node *catalog.Node) (bool, error) {
	columns, err := loaders.LoadOne(ctx, f.draft.View, record.Columns(node.ID()))
	if err != nil {
		return false, err
	}
	assignments := slices.Clone(node.Assignments())
	for _, column := range columns.All() {
		assignments = append(assignments, column.Tags...)
	}
	tags, err := f.describeTags(ctx, assignments)
	if err != nil || len(tags) > 0 {
		return true, err
	}
	policies, err := loaders.ByID(ctx, f.view, record.Policies, node.Attached())
	if err != nil || anyExists(policies) {
		return true, err
	}
	grants, err := loaders.ScanAll(ctx, f.view, 0, record.Granted(node.ID()))
	if err != nil {
		return false, err
	}
	roles, err := loaders.ByID(ctx, f.view, record.Roles, loaders.Each(grants, func(grant catalog.Grant) catalog.ID { return grant.Role }))
	if err != nil || anyExists(roles) {
		return true, err
	}
	return f.childCarries(ctx, node)
}

func (f *follower) childCarries(ctx context.Context, node *catalog.Node) (bool, error) {
	if !node.Type.IsContainer() {
		return false, nil
	}
	for children, err := range loaders.Chunks(ctx, f.draft.View, loaders.Span[catalog.Object]{Prefix: record.Children(node.ID())}, 0) {
		if err != nil {
			return false, err
		}
		for _, child := range children {
			carries, err := f.carries(ctx, node.Child(child.Value))
			if err != nil || carries {
				return true, err
			}
		}
	}
	return false, nil
}

func anyExists[T any](things []*T) bool {
	return slices.ContainsFunc(things, func(thing *T) bool { return thing != nil })
}
