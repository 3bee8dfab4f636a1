package query

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// A MetadataFacet is what objects can be counted by.
type MetadataFacet string

// A MetadataFacetCount is how many objects have one value.
type MetadataFacetCount struct {
	Value     string
	OwnerType *catalog.PrincipalType
	Count     int
}

// A facetValue is a name, and for an owner its type.
type facetValue = catalog.Principal

// Facets counts the whole list, with the most frequent value first. It gives up, with nil, where TotalCount does.
func (c *MetadataObjectConnection) Facets(ctx context.Context, by MetadataFacet) ([]*MetadataFacetCount, error) {
	counts := map[facetValue]int{}
	var waiting []*Object
	var failure error
	count := func() {
		if failure == nil {
			failure = countFacets(ctx, by, waiting, counts)
		}
		waiting = waiting[:0]
	}
	whole, err := c.visitWhole(ctx, func(o *Object) {
		waiting = append(waiting, o)
		if len(waiting) == catalog.MaxBatch {
			count()
		}
	})
	count()
	if !whole || failure != nil {
		return nil, cmp.Or(err, failure)
	}
	values := slices.SortedFunc(maps.Keys(counts), func(a, b facetValue) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type))
	})
	facets := make([]*MetadataFacetCount, len(values))
	for i, value := range values {
		facets[i] = &MetadataFacetCount{Value: value.Name, Count: counts[value]}
		if value.Type != "" {
			facets[i].OwnerType = &value.Type
		}
	}
	return facets, nil
}

func countFacets(ctx context.Context, by MetadataFacet, objects []*Object, counts map[facetValue]int) error {
	if by == "TAG" {
		return countTags(ctx, objects, counts)
	}
	for _, o := range objects {
		switch by {
		case "TYPE":
			counts[facetValue{Name: o.Kind()}]++
		case "CATALOG":
			counts[facetValue{Name: o.node.Catalog().Name}]++
		default:
			counts[*o.Owner()]++
		}
	}
	return nil
}

func countTags(ctx context.Context, objects []*Object, counts map[facetValue]int) error {
	if len(objects) == 0 {
		return nil
	}
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	l := objects[0].lake
	scope, err := l.view.Scope(ctx, loaders.Each(objects, func(o *Object) *catalog.Node { return o.node })...)
	if err != nil {
		return err
	}
	for _, o := range objects {
		for _, effective := range scope.EffectiveTags(o.node) {
			if l.tag(effective.Tag) != nil {
				counts[facetValue{Name: effective.Tag.Name}]++
			}
		}
	}
	return nil
}
