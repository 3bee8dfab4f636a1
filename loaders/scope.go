package loaders

import (
	"context"
	"maps"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

// Scope loads all that inheritance needs for the nodes and their ancestors, in a
// number of commands that does not depend on how many they are.
func (v *View) Scope(ctx context.Context, nodes ...*catalog.Node) (*catalog.Scope, error) {
	global, err := v.Global(ctx)
	if err != nil {
		return nil, err
	}
	scope := &catalog.Scope{Policies: map[catalog.ID]*catalog.Policy{}, Tags: map[catalog.ID]*catalog.Tag{}, Global: global}
	want(scope.Policies, global...)
	nodes, err = v.addPartitioned(ctx, scope, nodes)
	if err != nil {
		return nil, err
	}
	assignments := map[catalog.Assignment]bool{}
	for _, node := range nodes {
		for ; node != nil; node = node.Parent {
			want(scope.Policies, node.Attached()...)
			for _, assignment := range node.Assignments() {
				assignments[assignment] = true
				want(scope.Tags, assignment.Tag)
			}
		}
	}
	if err := fill(ctx, v, record.Tags, scope.Tags); err != nil {
		return nil, err
	}
	for assignment := range assignments {
		if tag := scope.Tags[assignment.Tag]; tag != nil {
			want(scope.Policies, tag.PoliciesFor(assignment.Value)...)
		}
	}
	return scope, fill(ctx, v, record.Policies, scope.Policies)
}

// Global returns the ids of the global policies.
func (v *View) Global(ctx context.Context) ([]catalog.ID, error) {
	groups, err := loadGroups(ctx, v, []record.Prefix[catalog.ID]{record.Global}, 0, Values[catalog.ID])
	if err != nil {
		return nil, err
	}
	return groups[0], nil
}

func want[V any](things map[catalog.ID]*V, ids ...catalog.ID) {
	for _, id := range ids {
		things[id] = nil
	}
}

// fill loads the thing for each id in a map. One that was deleted stays nil.
func fill[V any](ctx context.Context, v *View, directory record.Directory[V], things map[catalog.ID]*V) error {
	ids := slices.AppendSeq(make([]catalog.ID, 0, len(things)), maps.Keys(things))
	loaded, err := ByID(ctx, v, directory, ids)
	if err != nil {
		return err
	}
	for i, thing := range loaded {
		things[ids[i]] = thing
	}
	return nil
}
