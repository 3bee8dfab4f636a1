package review

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

type inheritorsKey struct {
	container  catalog.ID
	objectType catalog.ObjectType
}

// loadGrants reads the grants on some tables and on all that is above them, in place of those for the last ones.
func (r *Review) loadGrants(ctx context.Context, tables []*catalog.Node) error {
	ids := []catalog.ID{r.view.ID}
	for _, table := range tables {
		ids = append(ids, loaders.Each(table.Lineage(), (*catalog.Node).ID)...)
	}
	slices.Sort(ids)
	grants, err := loaders.ScanAll(ctx, r.view, 0, loaders.Each(slices.Compact(ids), record.Granted)...)
	clear(r.grantsOn)
	for _, grant := range grants {
		r.grantsOn[grant.On] = append(r.grantsOn[grant.On], grant)
	}
	return err
}

func (r *Review) grantsToRead(table *catalog.Node) []catalog.Grant {
	grants := slices.Clone(r.grantsOn[r.view.ID])
	for _, node := range table.Lineage() {
		grants = append(grants, r.grantsOn[node.ID()]...)
	}
	needed := r.resolver.Authorizer.Privileges(authz.KindOf(table.Type), authz.Read)
	return slices.DeleteFunc(grants, func(grant catalog.Grant) bool { return grant.Allowed&needed == 0 })
}

// readersOf returns the people whom privileges let read a table, in order.
func (r *Review) readersOf(ctx context.Context, table *catalog.Node) ([]int, error) {
	above, err := r.inheritorsOf(ctx, table.Parent, table.Type)
	if err != nil {
		return nil, err
	}
	mayRead := func(person int) bool { return r.roster.Rights(ctx, r.view, person).OnObject(table).May(authz.Read) }
	readers, _ := r.narrow(above, table, mayRead)
	if table.PartitionOf == nil {
		return readers, nil
	}
	// A partition has the denials of its table too.
	return slices.DeleteFunc(slices.Clone(readers), func(person int) bool { return !mayRead(person) }), nil
}

// inheritorsOf returns the people who may read whatever lies in a container and has no grant or owner of theirs. nil is the metalake.
func (r *Review) inheritorsOf(ctx context.Context, container *catalog.Node, objectType catalog.ObjectType) ([]int, error) {
	key := inheritorsKey{objectType: objectType}
	if container != nil {
		key.container = container.ID()
	}
	people, known := r.inheritors[key]
	if known {
		return people, nil
	}
	mayRead := func(person int) bool {
		return r.roster.Rights(ctx, r.view, person).Below(container, objectType).May(authz.Read)
	}
	isNew := true
	if container == nil {
		for person := range r.roster.subjects {
			if mayRead(person) {
				people = append(people, person)
			}
		}
	} else {
		above, err := r.inheritorsOf(ctx, container.Parent, objectType)
		if err != nil {
			return nil, err
		}
		people, isNew = r.narrow(above, container, mayRead)
	}
	r.inheritors[key] = people
	if !isNew {
		return people, nil
	}
	return people, memory.Charge(ctx, 8*len(people))
}

// narrow asks again only about those who own an object or have a grant on it. Everyone else has there what they had above it.
func (r *Review) narrow(above []int, object *catalog.Node, mayRead func(person int) bool) (people []int, changed bool) {
	touched := slices.Clone(r.roster.within[object.Object.Owner])
	for _, grant := range r.grantsOn[object.ID()] {
		touched = append(touched, r.roster.holders[grant.Role]...)
	}
	slices.Sort(touched)
	var gained, lost []int
	for _, person := range slices.Compact(touched) {
		_, had := slices.BinarySearch(above, person)
		has := mayRead(person)
		if has && !had {
			gained = append(gained, person)
		}
		if had && !has {
			lost = append(lost, person)
		}
	}
	if gained == nil && lost == nil {
		return above, false
	}
	people = slices.DeleteFunc(slices.Concat(above, gained), func(person int) bool {
		_, isLost := slices.BinarySearch(lost, person)
		return isLost
	})
	slices.Sort(people)
	return people, true
}
