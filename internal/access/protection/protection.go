// Package protection tells whether renaming or dropping something could lift a filter, a mask
// or a requirement. Disabled policies count, and where finding out would take too long, it says yes.
package protection

import (
	"context"
	"maps"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

func enforcing(policy *catalog.Policy) bool { return policy != nil && policy.Enforcing() }

// Stops reports whether protection keeps a subject from renaming a node, or from
// dropping it if there is no destination.
func Stops(ctx context.Context, view *loaders.View, subject *rights.Subject, node, destination *catalog.Node) (bool, error) {
	permitted, err := MayLift(ctx, view, subject, node, destination)
	switch {
	case permitted || err != nil:
		return false, err
	case destination == nil:
		return HangsOnName(ctx, view, node)
	}
	return changesWith(ctx, view, node, destination)
}

// Lacked returns the action to name to a subject whom protection has stopped.
func Lacked(subject *rights.Subject, node *catalog.Node) authz.Action {
	if subject.OnProtection(node).May(authz.Lift) {
		return authz.Relink
	}
	return authz.Lift
}

// MayLift holds the steward of a catalog or schema to what stays inside it.
func MayLift(ctx context.Context, view *loaders.View, subject *rights.Subject, node, destination *catalog.Node) (bool, error) {
	if subject.OnProtection(node).May(authz.Relink) {
		return true, nil
	}
	if destination != nil && !subject.OnProtection(destination).May(authz.Lift) {
		return false, nil
	}
	return subject.Delegation(view).Covers(ctx, node.Judged())
}

// HangsOnName reports whether an enforcing policy or an enforcing tag is on a node or below
// it, or a pattern picks it or something below it.
func HangsOnName(ctx context.Context, view *loaders.View, node *catalog.Node) (bool, error) {
	if carried, err := carries(ctx, view, node); carried || err != nil {
		return carried, err
	}
	if linked, err := linksProtectedPartition(ctx, view, node); linked || err != nil {
		return linked, err
	}
	return IsPicked(ctx, view, node)
}

// changesWith reports whether giving a node the parent and the name of another touches its
// protection: that hangs on its name now, would hang on the new one, or comes from elsewhere there.
func changesWith(ctx context.Context, view *loaders.View, node, destination *catalog.Node) (bool, error) {
	if hangs, err := HangsOnName(ctx, view, node); hangs || err != nil {
		return hangs, err
	}
	renamed := *node
	renamed.Parent = destination.Parent
	renamed.Name = destination.Name
	if picked, err := IsPicked(ctx, view, &renamed); picked || err != nil {
		return picked, err
	}
	scope, err := view.Scope(ctx, node, &renamed)
	if err != nil {
		return false, err
	}
	return !maps.Equal(applying(scope, node), applying(scope, &renamed)), nil
}

// Reranks reports whether changing a table's columns starts or stops an enforcing tag being on
// every one of them, which decides between row filters.
func Reranks(ctx context.Context, view *loaders.View, before, after []*catalog.ColumnDef) (bool, error) {
	return anyEnforcingTag(ctx, view, rerankedTags(before, after))
}

// ReranksFilter is like Reranks, but counts only a tag that carries a row filter now.
func ReranksFilter(ctx context.Context, view *loaders.View, before, after []*catalog.ColumnDef) (bool, error) {
	tags, err := loaders.ByID(ctx, view, record.Tags, rerankedTags(before, after))
	if err != nil {
		return false, err
	}
	var attached []catalog.ID
	for _, tag := range tags {
		if tag == nil {
			continue
		}
		for _, attachment := range tag.Attachments {
			attached = append(attached, attachment.Policy)
		}
	}
	policies, err := loaders.ByID(ctx, view, record.Policies, attached)
	isFilter := func(policy *catalog.Policy) bool { return policy != nil && policy.PolicyType() == catalog.RowFilter }
	return slices.ContainsFunc(policies, isFilter), err
}

func rerankedTags(before, after []*catalog.ColumnDef) []catalog.ID {
	was, is := onEveryColumn(before), onEveryColumn(after)
	return slices.DeleteFunc(slices.Concat(was, is), func(tag catalog.ID) bool {
		return slices.Contains(was, tag) == slices.Contains(is, tag)
	})
}

func anyEnforcingTag(ctx context.Context, view *loaders.View, ids []catalog.ID) (bool, error) {
	tags, err := loaders.ByID(ctx, view, record.Tags, ids)
	if err != nil {
		return false, err
	}
	enforcingTags, err := view.EnforcingTags(ctx, tags...)
	if err != nil {
		return false, err
	}
	return len(enforcingTags) > 0, nil
}

func onEveryColumn(columns []*catalog.ColumnDef) (tags []catalog.ID) {
	carrying := map[catalog.ID]int{}
	for _, column := range columns {
		for _, assignment := range column.Tags {
			carrying[assignment.Tag]++
			if carrying[assignment.Tag] == len(columns) {
				tags = append(tags, assignment.Tag)
			}
		}
	}
	return tags
}

// applying returns the enforcing policies that count at a node, and whether each comes through a tag, which decides its place.
func applying(scope *catalog.Scope, node *catalog.Node) map[catalog.ID]bool {
	policies := map[catalog.ID]bool{}
	for _, effective := range scope.Effective(node) {
		content, enforces := effective.Policy.Content.Body().(catalog.EnforcingContent)
		if enforces && (!node.Type.HasColumns() || content.Selector().SelectsTable(node)) {
			policies[effective.Policy.ID] = slices.ContainsFunc(effective.Sources, func(source catalog.Source) bool {
				return source.Kind == catalog.FromTag
			})
		}
	}
	return policies
}

// carries reports whether an enforcing policy or an enforcing tag is on a node or below it.
func carries(ctx context.Context, view *loaders.View, node *catalog.Node) (bool, error) {
	switch {
	case !node.Registered():
		return false, nil
	case node.Type.IsContainer():
		return carriesBelow(ctx, view, node)
	}
	assignments := slices.Clone(node.Assignments())
	columns, err := columnsOf(ctx, view, node)
	if err != nil {
		return false, err
	}
	for _, column := range columns {
		assignments = append(assignments, column.Tags...)
	}
	policies, err := loaders.ByID(ctx, view, record.Policies, node.Attached())
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(policies, enforcing) {
		return true, nil
	}
	return anyEnforcingTag(ctx, view, loaders.Each(assignments, func(a catalog.Assignment) catalog.ID { return a.Tag }))
}

// CarrierIDs returns the objects and columns at which an enforcing policy enters, up to catalog.MaxCounted of them. Some may be repeated.
func CarrierIDs(ctx context.Context, view *loaders.View) ([]catalog.ID, error) {
	policies, err := loaders.All(ctx, view, record.Policies)
	if err != nil {
		return nil, err
	}
	policies = slices.DeleteFunc(policies, func(policy *catalog.Policy) bool { return !enforcing(policy) })
	indexes, err := view.Carriers(ctx, loaders.Each(policies, func(policy *catalog.Policy) catalog.ID { return policy.ID })...)
	if err != nil {
		return nil, err
	}
	return loaders.ScanAll(ctx, view, catalog.MaxCounted, indexes...)
}

// carriesBelow starts from the enforcing policies, as they enter at fewer places than a container may hold.
func carriesBelow(ctx context.Context, view *loaders.View, container *catalog.Node) (bool, error) {
	ids, err := CarrierIDs(ctx, view)
	if err != nil {
		return false, err
	}
	if len(ids) == catalog.MaxCounted {
		return true, nil
	}
	ids = loaders.Each(ids, catalog.ID.Object)
	slices.Sort(ids)
	for some := range slices.Chunk(slices.Compact(ids), catalog.MaxBatch) {
		nodes, err := view.Nodes(ctx, some)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(nodes, func(node *catalog.Node) bool { return node.Within(container.ID()) }) {
			return true, nil
		}
	}
	return false, nil
}

func columnsOf(ctx context.Context, view *loaders.View, node *catalog.Node) ([]*catalog.ColumnDef, error) {
	if node.Object == nil || !node.Type.HasColumns() {
		return nil, nil
	}
	columns, err := loaders.LoadOne(ctx, view, record.Columns(node.ID()))
	return columns.All(), err
}
