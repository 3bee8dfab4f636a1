package loaders

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// LinkPartitions sets PartitionOf on the nodes of partitions, and of their tables in turn. Resolve and Nodes
// do that themselves, so it is for nodes that were made from a scan. It passes over nil.
func (v *View) LinkPartitions(ctx context.Context, nodes []*catalog.Node) error {
	for level := 0; ; level++ {
		var partitions []*catalog.Node
		var ids []catalog.ID
		for _, node := range nodes {
			if node == nil {
				continue
			}
			table := node.Judged()
			if table.Object != nil && len(table.Object.PartitionOf) > 0 {
				partitions = append(partitions, table)
				ids = append(ids, table.Object.PartitionOf...)
			}
		}
		if partitions == nil {
			return nil
		}
		if level == catalog.MaxPartitionLevels {
			return catalog.Errorf(catalog.LimitExceeded,
				"%s is a partition of itself, or of more than %d levels of tables", partitions[0], catalog.MaxPartitionLevels)
		}
		slices.Sort(ids)
		ids = slices.Compact(ids)
		tables, err := v.unlinkedNodes(ctx, ids)
		if err != nil {
			return err
		}
		for _, partition := range partitions {
			partition.PartitionOf = existing(partition.Object.PartitionOf, ids, tables)
		}
		nodes = tables
	}
}

// existing returns the nodes of some ids. The ids of all the nodes are sorted.
func existing(wanted, ids []catalog.ID, nodes []*catalog.Node) []*catalog.Node {
	var found []*catalog.Node
	for _, id := range wanted {
		i, _ := slices.BinarySearch(ids, id)
		if nodes[i] != nil {
			found = append(found, nodes[i])
		}
	}
	return found
}

// addPartitioned loads the columns of the tables that the nodes are partitions of.
// It returns the nodes with those tables and their tagged columns.
func (v *View) addPartitioned(ctx context.Context, scope *catalog.Scope, nodes []*catalog.Node) ([]*catalog.Node, error) {
	var tables []*catalog.Node
	var add func(node *catalog.Node)
	add = func(node *catalog.Node) {
		for _, table := range node.Judged().PartitionOf {
			if scope.Partitioned == nil {
				scope.Partitioned = map[catalog.ID]catalog.PartitionedColumns{}
			}
			if _, known := scope.Partitioned[table.ID()]; !known {
				scope.Partitioned[table.ID()] = catalog.PartitionedColumns{}
				tables = append(tables, table)
				add(table)
			}
		}
	}
	for _, node := range nodes {
		if node != nil {
			add(node)
		}
	}
	if tables == nil {
		return nodes, nil
	}
	lists, err := v.Columns(ctx, Each(tables, (*catalog.Node).ID))
	if err != nil {
		return nil, err
	}
	nodes = slices.Concat(nodes, tables)
	for i, table := range tables {
		columns := catalog.PartitionedColumns{All: lists[i].All(), Tagged: map[string]*catalog.ColumnDef{}}
		for _, column := range columns.All {
			if len(column.Tags) > 0 {
				columns.Tagged[catalog.Fold(column.Name)] = column
				nodes = append(nodes, table.ColumnChild(column))
			}
		}
		scope.Partitioned[table.ID()] = columns
	}
	return nodes, nil
}
