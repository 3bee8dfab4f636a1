package loaders

import (
	"context"
	"fmt"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

// Metalake returns the metalake's own record.
func (v *View) Metalake(ctx context.Context) (*catalog.Metalake, error) {
	metalake, err := LoadOne(ctx, v, record.Metalake())
	if err == nil && metalake == nil {
		return nil, fmt.Errorf("the record of metalake %s is missing", v.ID)
	}
	return metalake, err
}

// ByID returns the thing with each id, nil for one that was deleted.
func ByID[V any](ctx context.Context, v *View, directory record.Directory[V], ids []catalog.ID) ([]*V, error) {
	return Load(ctx, v, Each(ids, directory.Key))
}

// ByName returns the thing with each name, nil where there is none.
func ByName[V any](ctx context.Context, v *View, directory record.Directory[V], names ...string) ([]*V, error) {
	ids, err := Load(ctx, v, Each(names, directory.Name))
	if err != nil {
		return nil, err
	}
	known := slices.DeleteFunc(slices.Clone(ids), func(id *catalog.ID) bool { return id == nil })
	found, err := Load(ctx, v, Each(known, func(id *catalog.ID) record.Key[V] { return directory.Key(*id) }))
	if err != nil {
		return nil, err
	}
	things := make([]*V, len(names))
	for i, id := range ids {
		if id != nil {
			things[i] = found[0]
			found = found[1:]
		}
	}
	return things, nil
}

// Named is ByName for one name.
func Named[V any](ctx context.Context, v *View, directory record.Directory[V], name string) (*V, error) {
	things, err := ByName(ctx, v, directory, name)
	if err != nil {
		return nil, err
	}
	return things[0], nil
}

// All returns every thing in a directory, by name.
func All[V any](ctx context.Context, v *View, directory record.Directory[V]) ([]*V, error) {
	ids, err := ScanAll(ctx, v, 0, directory.Names())
	if err != nil {
		return nil, err
	}
	return ByID(ctx, v, directory, ids)
}
