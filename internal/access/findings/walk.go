package findings

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

func (f *finder) checkObjects(ctx context.Context) error {
	if f.wants(MatchesNothing, UnknownColumn, Overridden, MaskDoesNotFit, UnmaskedTag, MissingObject, EncryptionConflict) {
		visit := func(scratch context.Context, nodes []*catalog.Node) error {
			tables, scope, err := f.view.Tables(scratch, nodes)
			if err != nil {
				return err
			}
			for _, node := range nodes {
				f.checkEncryption(scope, node)
				if node.Object.Missing && !node.Type.HasColumns() && carriesSomething(scope, node) {
					f.addMissing(node)
				}
			}
			for _, table := range tables {
				f.checkTable(scope, table)
			}
			return f.charge(ctx)
		}
		if err := f.view.Descend(ctx, f.Under, loaders.Descent{Visit: visit}); err != nil {
			return err
		}
	}
	if !f.wants(ViewBypass) {
		return nil
	}
	return f.view.Descend(ctx, nil, loaders.Descent{Visit: f.checkViews, Enters: loaders.MayHoldViews})
}

func carriesSomething(scope *catalog.Scope, node *catalog.Node) bool {
	return slices.ContainsFunc(node.Attached(), func(id catalog.ID) bool { return scope.Policies[id] != nil }) ||
		slices.ContainsFunc(node.Assignments(), func(assignment catalog.Assignment) bool { return scope.Tags[assignment.Tag] != nil })
}

func (f *finder) addMissing(node *catalog.Node) {
	f.add(about(MissingObject, node), "%s is protected, but gone from its source; if it was renamed there, protect it under its new name, and then drop this one", node)
}

// checkEncryption reports a conflict where it begins, and not on all that lies below.
func (f *finder) checkEncryption(scope *catalog.Scope, node *catalog.Node) {
	if !carriesSomething(scope, node) || !node.Type.IsContainer() && node.Type != catalog.Table {
		return
	}
	policies := scope.EncryptionPolicies(node)
	if len(policies) < 2 || node.Parent != nil && len(scope.EncryptionPolicies(node.Parent)) == len(policies) {
		return
	}
	names := loaders.Each(policies, func(policy *catalog.Policy) string { return policy.Name })
	f.add(about(EncryptionConflict, node, policies...),
		"the encryption policies %s all reach %s, so no table can be created there; detach or disable all but one", some(names), node)
}

func (f *finder) checkViews(ctx context.Context, nodes []*catalog.Node) error {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(node *catalog.Node) bool { return !showsOthers(node) })
	views, scope, err := f.view.Tables(ctx, nodes)
	if err != nil {
		return err
	}
	for _, view := range views {
		if enforce.ReachOf(scope, view.Node, view.Columns).Restricted() {
			continue
		}
		table, err := f.restrictedBehind(ctx, view.Node)
		if err != nil {
			return err
		}
		if table != nil {
			f.add(Finding{Kind: ViewBypass, Objects: []*catalog.Node{view.Node, table}},
				"%s has no filter or mask, but reads %s, which is restricted; protect the view, or mark it as trusted", view.Node, table)
		}
	}
	return nil
}

func showsOthers(node *catalog.Node) bool {
	return node.Type == catalog.View && !node.Object.Trusted && len(node.Object.DependsOn) > 0
}

// restrictedBehind returns the first restricted table that a view reads at any depth, or nil.
func (f *finder) restrictedBehind(ctx context.Context, view *catalog.Node) (*catalog.Node, error) {
	seen := map[catalog.ID]bool{}
	for waiting := []*catalog.Node{view}; len(waiting) > 0; waiting = waiting[1:] {
		reads, err := f.view.Nodes(ctx, waiting[0].Object.DependsOn)
		if err != nil {
			return nil, err
		}
		reads = slices.DeleteFunc(reads, func(node *catalog.Node) bool { return node == nil || seen[node.ID()] })
		tables, scope, err := f.view.Tables(ctx, reads)
		if err != nil {
			return nil, err
		}
		for _, table := range tables {
			seen[table.ID()] = true
			if enforce.ReachOf(scope, table.Node, table.Columns).Restricted() {
				return table.Node, nil
			}
			if showsOthers(table.Node) {
				waiting = append(waiting, table.Node)
			}
		}
	}
	return nil, nil
}
