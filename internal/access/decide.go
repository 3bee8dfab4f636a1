package access

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// These are about what a decision holds before policies are evaluated, and a column that it looks at.
const (
	decisionBytes = 768
	columnBytes   = 96
)

// Decide answers the requests in order. The number of store commands does not depend on how many they are.
func Decide(ctx context.Context, view *loaders.View, subject *Subject, requests []Request) ([]*Decision, error) {
	if err := memory.Charge(ctx, len(requests)*decisionBytes); err != nil {
		return nil, err
	}
	values := make([]Decision, len(requests)) // one allocation for them all
	decisions := make([]*Decision, len(requests))
	for i := range requests {
		values[i].Request = requests[i]
		values[i].Subject = subject
		decisions[i] = &values[i]
	}
	if err := findObjects(ctx, view, decisions); err != nil {
		return nil, err
	}

	permitted := make([]*Decision, 0, len(decisions))
	for _, d := range decisions {
		refused, err := checkPrivileges(ctx, view, d)
		if err != nil {
			return nil, err
		}
		if refused == nil {
			permitted = append(permitted, d)
			continue
		}
		d.refused = refused
		d.Terms = &enforce.Decision{RowFilter: enforce.NoRows}
	}

	if err := loadColumns(ctx, view, permitted); err != nil {
		return nil, err
	}
	scope, err := loadScope(ctx, view, permitted)
	if err != nil {
		return nil, err
	}
	for _, d := range permitted {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		d.scope = scope
		d.Terms = d.TermsFor(d.Touched)
		if err := memory.Charge(ctx, d.Terms.Bytes()); err != nil {
			return nil, err
		}
	}
	return decisions, nil
}

// findObjects gives each decision the object that its request names.
func findObjects(ctx context.Context, view *loaders.View, decisions []*Decision) error {
	if err := splitFlatSchemas(ctx, view, decisions); err != nil {
		return err
	}
	if err := respellSchemas(ctx, view, decisions); err != nil {
		return err
	}
	nodes, err := view.Resolve(ctx, loaders.Each(decisions, func(d *Decision) catalog.Path { return d.Path }))
	if err != nil {
		return err
	}
	for i, d := range decisions {
		d.Object = nodes[i]
	}
	return nil
}

// loadScope loads the policies and tags that can reach the objects and their tagged columns.
func loadScope(ctx context.Context, view *loaders.View, decisions []*Decision) (*catalog.Scope, error) {
	var nodes []*catalog.Node
	seen := map[catalog.ID]bool{}
	for _, d := range decisions {
		// No policy has a say in who sees an object.
		if d.Operation == authz.Describe {
			continue
		}
		table := d.Object.Judged()
		nodes = append(nodes, table)
		if len(d.Registered) == 0 || seen[table.ID()] {
			continue
		}
		seen[table.ID()] = true
		before := len(nodes)
		for _, column := range d.Registered {
			if len(column.Tags) > 0 {
				nodes = append(nodes, table.ColumnChild(column))
			}
		}
		if err := memory.Charge(ctx, (len(nodes)-before)*columnBytes); err != nil {
			return nil, err
		}
	}
	return view.Scope(ctx, nodes...)
}
