package loaders

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
)

// nodesAtOnce is how many objects a descent hands over together, and so how many tables' columns are held.
const nodesAtOnce = 64

// A Descent goes through all that lies at and below some objects, each once and in no order.
type Descent struct {
	// Visit is given some objects at a time. What it charges to its context is forgotten after each call.
	Visit func(context.Context, []*catalog.Node) error

	// Enters says whether to look into a container. Without it, the descent looks into all.
	Enters func(container *catalog.Node) bool
}

// Descend starts at the objects with some ids, where a column stands for its table, or for nil at the metalake.
func (v *View) Descend(ctx context.Context, roots []catalog.ID, d Descent) error {
	containers := []*catalog.Node{nil}
	if roots != nil {
		nodes, err := v.topmost(ctx, roots)
		if err != nil {
			return err
		}
		containers, err = d.visit(ctx, nodes)
		if err != nil {
			return err
		}
	}
	scratch, forget := memory.Scratch(ctx)
	defer forget()
	for ; len(containers) > 0; containers = containers[1:] {
		container := containers[0]
		id := v.ID
		if container != nil {
			id = container.ID()
		}
		for entries, err := range Chunks(scratch, v, Span[catalog.Object]{Prefix: record.Children(id)}, catalog.MaxBatch) {
			if err != nil {
				return err
			}
			children := Each(entries, func(entry Entry[catalog.Object]) *catalog.Node { return container.Child(entry.Value) })
			if err := v.LinkPartitions(scratch, children); err != nil {
				return err
			}
			below, err := d.visit(ctx, children)
			if err != nil {
				return err
			}
			containers = append(containers, below...)
			forget()
		}
	}
	return nil
}

// visit returns the containers to look into.
func (d Descent) visit(ctx context.Context, nodes []*catalog.Node) ([]*catalog.Node, error) {
	scratch, forget := memory.Scratch(ctx)
	defer forget()
	for some := range slices.Chunk(nodes, nodesAtOnce) {
		if err := d.Visit(scratch, some); err != nil {
			return nil, err
		}
		forget()
	}
	return slices.DeleteFunc(nodes, func(node *catalog.Node) bool {
		return !node.Type.IsContainer() || d.Enters != nil && !d.Enters(node)
	}), ctx.Err()
}

// topmost returns those of the objects that exist, and lie below none of the others.
func (v *View) topmost(ctx context.Context, ids []catalog.ID) ([]*catalog.Node, error) {
	ids = slices.Compact(slices.Sorted(slices.Values(Each(ids, catalog.ID.Object))))
	nodes, err := v.Nodes(ctx, ids)
	isRoot := func(node *catalog.Node) bool {
		_, found := slices.BinarySearch(ids, node.ID())
		return found
	}
	return slices.DeleteFunc(nodes, func(node *catalog.Node) bool {
		return node == nil || slices.ContainsFunc(node.Parent.Lineage(), isRoot)
	}), err
}

// A Table is a table or view with its columns.
type Table struct {
	*catalog.Node
	Columns []*catalog.ColumnDef
}

// Tables returns those of the objects that have columns, and a scope that covers all the objects and the tagged columns.
func (v *View) Tables(ctx context.Context, objects []*catalog.Node) ([]Table, *catalog.Scope, error) {
	nodes := slices.DeleteFunc(slices.Clone(objects), func(node *catalog.Node) bool { return !node.Type.HasColumns() })
	lists, err := v.Columns(ctx, Each(nodes, (*catalog.Node).ID))
	if err != nil {
		return nil, nil, err
	}
	tables := make([]Table, len(nodes))
	covered := slices.Clone(objects)
	for i, node := range nodes {
		tables[i] = Table{node, lists[i].All()}
		for _, column := range tables[i].Columns {
			if len(column.Tags) > 0 {
				covered = append(covered, node.ColumnChild(column))
			}
		}
	}
	scope, err := v.Scope(ctx, covered...)
	return tables, scope, err
}

// MayHoldViews is the Enters of a descent that is only after views.
func MayHoldViews(container *catalog.Node) bool {
	return container.Object.MayHold(catalog.View) || container.Object.MayHold(catalog.Schema)
}
