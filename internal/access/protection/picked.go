package protection

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// maxWalked is how many objects below a container are held against patterns before they count as picked.
const maxWalked = 5000

// A patternMatcher tells whether the name patterns of some policies pick an object, or anything below it.
// It counts the objects that it walks, and says yes once they are more than maxWalked.
type patternMatcher struct {
	view      *loaders.View
	selectors []catalog.Selector // each has a pattern other than *
	walked    int
}

// IsPicked reports whether a pattern other than * picks a node or something registered
// below it, or a condition or an expression depends on its name.
func IsPicked(ctx context.Context, view *loaders.View, node *catalog.Node) (bool, error) {
	// What comes through the tag of one column may read another.
	nodes := []*catalog.Node{node}
	if node.Type == catalog.Column {
		siblings, err := columnsOf(ctx, view, node.Parent)
		if err != nil {
			return false, err
		}
		for _, sibling := range siblings {
			if len(sibling.Tags) > 0 {
				nodes = append(nodes, node.Parent.ColumnChild(sibling))
			}
		}
	}
	scope, err := view.Scope(ctx, nodes...)
	if err != nil {
		return false, err
	}
	if mentioned(scope, node) {
		return true, nil
	}
	p := &patternMatcher{view: view}
	for _, effective := range scope.Effective(node) {
		if content, enforces := effective.Policy.Content.Body().(catalog.EnforcingContent); enforces {
			if s := content.Selector(); !s.Schemas.MatchAll() || !s.Tables.MatchAll() || !s.Columns.MatchAll() {
				p.selectors = append(p.selectors, s)
			}
		}
	}
	if p.selectors == nil {
		return false, nil
	}
	return p.picks(ctx, node)
}

// mentioned reports whether a policy in the scope has a condition or an expression that depends on a node's name.
func mentioned(scope *catalog.Scope, node *catalog.Node) bool {
	for _, policy := range scope.Policies {
		if !enforcing(policy) {
			continue
		}
		table := node.Judged()
		selector := policy.Content.Body().(catalog.EnforcingContent).Selector()
		if table.Type.HasColumns() && !selector.SelectsTable(table) {
			continue
		}
		mentions := enforce.MentionsOf(policy)
		isColumn := node.Type == catalog.Column
		if isColumn && mentions.Column(node.Name) || !isColumn && mentions.FullName {
			return true
		}
	}
	return false
}

func (p *patternMatcher) any(test func(catalog.Selector) bool) bool {
	return slices.ContainsFunc(p.selectors, test)
}

func (p *patternMatcher) picks(ctx context.Context, node *catalog.Node) (bool, error) {
	switch {
	case node.Type == catalog.Column:
		return p.any(func(s catalog.Selector) bool {
			return s.SelectsTable(node.Parent) && s.Columns.Pick(catalog.Fold(node.Name))
		}), nil
	case node.Type.HasColumns():
		return p.picksTable(ctx, node)
	case node.Type == catalog.Schema && p.any(func(s catalog.Selector) bool {
		return s.Schemas.Pick(node.SchemaName()) || s.Schemas.PickNested(node.SchemaName())
	}):
		return true, nil
	case node.Object == nil || !node.Type.IsContainer():
		return false, nil
	}
	children, err := loaders.ScanAll(ctx, p.view, maxWalked+1, record.Children(node.ID()))
	if err != nil {
		return false, err
	}
	p.walked += len(children)
	if p.walked > maxWalked {
		return true, nil
	}
	for i := range children {
		if picked, err := p.picks(ctx, node.Child(&children[i])); picked || err != nil {
			return picked, err
		}
	}
	return false, nil
}

func (p *patternMatcher) picksTable(ctx context.Context, table *catalog.Node) (bool, error) {
	for _, s := range p.selectors {
		if !s.SelectsTable(table) {
			continue
		}
		if !s.Tables.MatchAll() {
			return true, nil
		}
		if s.Columns.MatchAll() {
			continue
		}
		columns, err := columnsOf(ctx, p.view, table)
		if err != nil {
			return false, err
		}
		matches := func(column *catalog.ColumnDef) bool { return s.Columns.Match(catalog.Fold(column.Name)) }
		if slices.ContainsFunc(columns, matches) {
			return true, nil
		}
	}
	return false, nil
}
