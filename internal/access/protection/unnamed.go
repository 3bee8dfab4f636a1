package protection

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// StopsAnyColumn is Stops for a column of a table that is not named. If the table has no
// registered columns, it could be any that a pattern or an expression names.
func StopsAnyColumn(ctx context.Context, view *loaders.View, subject *rights.Subject, table *catalog.Node) (bool, error) {
	if permitted, err := MayLift(ctx, view, subject, table, nil); permitted || err != nil {
		return false, err
	}
	columns, err := columnsOf(ctx, view, table)
	if err != nil {
		return false, err
	}
	// Only an enforcing tag brings an enforcing policy to one column, so without one they all have the table's.
	var tags []catalog.ID
	for _, column := range columns {
		tags = append(tags, loaders.Each(column.Tags, func(a catalog.Assignment) catalog.ID { return a.Tag })...)
	}
	if enforced, err := anyEnforcingTag(ctx, view, tags); enforced || err != nil {
		return enforced, err
	}
	return anyReaching(ctx, view, table, func(s catalog.Selector, m enforce.Mentions) bool {
		if !s.SelectsTable(table) {
			return false
		}
		for _, column := range columns {
			if s.Columns.Pick(catalog.Fold(column.Name)) || m.Column(column.Name) {
				return true
			}
		}
		return len(columns) == 0 && (!s.Columns.MatchAll() || m.SomeColumn())
	})
}

// StopsAnyName reports whether protection could stop giving a table or view a name that is not said.
func StopsAnyName(ctx context.Context, view *loaders.View, subject *rights.Subject, renamed *catalog.Node) (bool, error) {
	if permitted, err := MayLift(ctx, view, subject, renamed, nil); permitted || err != nil {
		return false, err
	}
	return anyReaching(ctx, view, renamed, func(s catalog.Selector, m enforce.Mentions) bool {
		return !s.Tables.MatchAll() || m.FullName
	})
}

// StopsAnyTable reports whether some table could be protected or denied, of all below the nearest registered ancestor of a stand-in.
func StopsAnyTable(ctx context.Context, view *loaders.View, subject *rights.Subject, standIn *catalog.Node) (bool, error) {
	container := standIn.Parent
	for container.Parent != nil && !container.Registered() {
		container = container.Parent
	}
	denied, err := deniedBelow(ctx, view, subject, container)
	if err != nil || denied || subject.OnProtection(standIn).May(authz.Lift) {
		return denied, err
	}
	hangs, err := HangsOnName(ctx, view, container)
	if err != nil || hangs {
		return true, err
	}
	return anyReaching(ctx, view, standIn, func(s catalog.Selector, m enforce.Mentions) bool {
		return !s.Schemas.MatchAll() || !s.Tables.MatchAll() || m.FullName
	})
}

func deniedBelow(ctx context.Context, view *loaders.View, subject *rights.Subject, container *catalog.Node) (bool, error) {
	grants, complete, err := subject.Grants.List(ctx, catalog.MaxCounted)
	if err != nil || !complete {
		return true, err
	}
	var ids []catalog.ID
	for _, grant := range grants {
		_, onObject := grant.Type.ObjectType()
		if onObject && grant.Denied != 0 && grant.On != container.ID() {
			ids = append(ids, grant.On)
		}
	}
	nodes, err := view.Nodes(ctx, ids)
	return slices.ContainsFunc(nodes, func(node *catalog.Node) bool { return node != nil && node.Within(container.ID()) }), err
}

func anyReaching(
	ctx context.Context, view *loaders.View, node *catalog.Node, depends func(catalog.Selector, enforce.Mentions) bool,
) (bool, error) {
	scope, err := view.Scope(ctx, node)
	if err != nil {
		return false, err
	}
	for _, effective := range scope.Effective(node) {
		content, enforces := effective.Policy.Content.Body().(catalog.EnforcingContent)
		if enforces && depends(content.Selector(), enforce.MentionsOf(effective.Policy)) {
			return true, nil
		}
	}
	return false, nil
}
