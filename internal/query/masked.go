package query

import (
	"context"
	"maps"
	"slices"

	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

func (t *tree) keepMasked(ctx context.Context, filter *ObjectFilter) error {
	if filter.Masked == nil {
		return nil
	}
	t.filters = append(t.filters, func(ctx context.Context, objects []*Object) error {
		masked, err := t.lake.masked(ctx, objects)
		keep(objects, func(o *Object) bool { return masked[o] == *filter.Masked })
		return err
	})
	if !*filter.Masked {
		return nil
	}
	policies, err := t.lake.readablePolicies(ctx, catalog.ColumnMask, catalog.AccessControl)
	if err != nil {
		return err
	}
	return t.focusOnCarriers(ctx, policies)
}

// masked finds the columns that a readable policy masks for someone, and the tables that have one. It passes over nil.
func (l *lake) masked(ctx context.Context, objects []*Object) (map[*Object]bool, error) {
	byTable := map[catalog.ID][]*Object{}
	var nodes []*catalog.Node
	for _, o := range objects {
		if o == nil || !o.node.Judged().Type.HasColumns() {
			continue
		}
		table := o.node.Judged()
		if byTable[table.ID()] == nil {
			nodes = append(nodes, table)
		}
		byTable[table.ID()] = append(byTable[table.ID()], o)
	}
	masked := map[*Object]bool{}
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	for some := range slices.Chunk(nodes, tablesAtOnce) {
		tables, scope, err := l.view.Tables(ctx, some)
		if err != nil {
			return nil, err
		}
		maps.DeleteFunc(scope.Policies, func(_ catalog.ID, policy *catalog.Policy) bool { return l.sharedPolicy(policy) == nil })
		for _, table := range tables {
			reach := enforce.ReachOf(scope, table.Node, table.Columns)
			for _, o := range byTable[table.ID()] {
				if o.node.Column != nil {
					masked[o] = reach.Masked(o.node.Column)
				} else {
					masked[o] = slices.ContainsFunc(table.Columns, reach.Masked)
				}
			}
		}
		forget()
	}
	return masked, nil
}

// UnmaskedColumnCount counts the columns that would lose their last mask.
func (s *PolicySimulation) UnmaskedColumnCount(ctx context.Context) (*int, error) {
	t := s.before.wholeTree([]catalog.ObjectType{catalog.Column})
	t.focus = s.focus
	if err := t.keepMasked(ctx, &ObjectFilter{Masked: new(true)}); err != nil {
		return nil, err
	}
	t.filters = append(t.filters, func(ctx context.Context, columns []*Object) error {
		ids := loaders.Each(present(slices.Clone(columns)), func(o *Object) catalog.ID { return o.node.ID() })
		nodes, err := s.after.view.Nodes(ctx, ids)
		if err != nil {
			return err
		}
		masked, err := s.after.masked(ctx, loaders.Each(nodes, s.after.object))
		still := map[catalog.ID]bool{}
		for o, isMasked := range masked {
			still[o.node.ID()] = isMasked
		}
		keep(columns, func(o *Object) bool { return !still[o.node.ID()] })
		return err
	})
	page, err := t.listing().page(ctx, 0, nil)
	if err != nil {
		return nil, err
	}
	return page.TotalCount(ctx)
}
