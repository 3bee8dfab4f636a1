package protection

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// linksProtectedPartition reports whether a node is, or holds, a protected partition or a table of one.
// With either under another name, the partition is a table that nobody knows to be one.
func linksProtectedPartition(ctx context.Context, view *loaders.View, node *catalog.Node) (bool, error) {
	if len(node.Judged().PartitionOf) > 0 {
		return Reaches(ctx, view, node.Judged())
	}
	if node.Object == nil {
		return false, nil
	}
	ids, err := loaders.ScanAll(ctx, view, catalog.MaxCounted, record.Partitions)
	if err != nil || len(ids) == catalog.MaxCounted {
		return true, err
	}
	for some := range slices.Chunk(ids, catalog.MaxBatch) {
		partitions, err := view.Nodes(ctx, some)
		if err != nil {
			return false, err
		}
		for _, partition := range partitions {
			if partition == nil || !hasLinkWithin(partition, node.ID()) {
				continue
			}
			reached, err := Reaches(ctx, view, partition)
			if err != nil || reached {
				return true, err
			}
		}
	}
	return false, nil
}

func hasLinkWithin(table *catalog.Node, container catalog.ID) bool {
	return table.Within(container) || slices.ContainsFunc(table.PartitionOf, func(parent *catalog.Node) bool { return hasLinkWithin(parent, container) })
}

// CouldShowRestricted reports whether an untrusted view reads something that is protected or not known, at any depth.
func CouldShowRestricted(ctx context.Context, view *loaders.View, node *catalog.Node) (bool, error) {
	seen := map[catalog.ID]bool{}
	for waiting := []*catalog.Node{node}; len(waiting) > 0; waiting = waiting[1:] {
		next := waiting[0]
		if next.Type != catalog.View || next.Object.Trusted || seen[next.ID()] {
			continue
		}
		seen[next.ID()] = true
		reads, err := view.Nodes(ctx, next.Object.DependsOn)
		if err != nil || next.Object.DependsOn == nil || slices.Contains(reads, nil) {
			return true, err
		}
		for _, read := range reads {
			reached, err := Reaches(ctx, view, read)
			if err != nil || reached {
				return true, err
			}
		}
		waiting = append(waiting, reads...)
	}
	return false, nil
}
