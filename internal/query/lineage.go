package query

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/protection"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
)

// PartitionOf returns the table that the object is a partition of, or the first that it inherits from.
func (o *Object) PartitionOf() *Object {
	if len(o.node.PartitionOf) == 0 {
		return nil
	}
	return o.above(o.node.PartitionOf[0])
}

// Partitions lists the tables directly below this one in its line of partitions.
func (o *Object) Partitions(ctx context.Context, first int, after *string) (*MetadataObjectConnection, error) {
	isThis := func(table *catalog.Node) bool { return table.ID() == o.node.ID() }
	list := o.lake.referrers(record.Partitions, func(other *Object) bool { return slices.ContainsFunc(other.node.PartitionOf, isThis) })
	return pageOfObjects(ctx, list, first, after)
}

// DependsOn returns what a view reads, as far as the caller may see it. It is nil if that is not known.
func (o *Object) DependsOn(ctx context.Context) ([]*Object, error) {
	if o.node.Object == nil || o.node.Object.DependsOn == nil {
		return nil, nil
	}
	nodes, err := o.lake.view.Nodes(ctx, o.node.Object.DependsOn)
	if err != nil {
		return nil, err
	}
	objects := []*Object{}
	for _, node := range nodes {
		if node == nil {
			return nil, nil
		}
		objects = append(objects, o.lake.object(node))
	}
	return o.lake.shareScopeLoader(present(objects)), nil
}

// Trusted reports whether a registered view may be read although something that it reads is restricted.
func (o *Object) Trusted() *bool {
	if o.node.Type != catalog.View || !o.Registered() {
		return nil
	}
	return &o.node.Object.Trusted
}

// Missing reports whether the source no longer has the object.
func (o *Object) Missing() bool { return o.node.Missing() }

// Origin returns what the last sync knew of the object.
func (o *Object) Origin() (*catalog.Origin, error) {
	if err := Require(o, authz.Sync); err != nil {
		return nil, err
	}
	if o.node.Object == nil {
		return nil, nil
	}
	return o.node.Object.Origin, nil
}

// ProtectedObjects names the tables, views and columns at or below the object that have protection on them.
func (o *Object) ProtectedObjects(ctx context.Context) ([]catalog.Ref, error) {
	if err := Require(o, authz.Sync); err != nil {
		return nil, err
	}
	ids, err := protection.CarrierIDs(ctx, o.lake.view)
	if err != nil {
		return nil, err
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	refs := []catalog.Ref{}
	ctx, forget := memory.Scratch(ctx)
	for some := range slices.Chunk(ids, catalog.MaxBatch) {
		nodes, err := o.lake.view.Nodes(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, node := range present(nodes) {
			if node.Within(o.node.ID()) && node.Judged().Type.HasColumns() && !node.Missing() {
				refs = append(refs, node.Path().Ref())
			}
		}
		forget()
	}
	return refs, nil
}
