package govern

import (
	"cmp"
	"context"

	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// An entry is a tag, policy or role as it is stored and as a bundle wants it. A new one has no
// stored side, one that is pruned no wanted side, and one that the bundle leaves alone the same on both.
type entry[V any] struct {
	stored, wanted *V
	hidden         bool // from the caller
}

// entries are the things of one kind that a bundle is about.
type entries[V any] struct {
	noun    string
	byName  map[string]*entry[V] // folded
	ordered []*entry[V]
}

func (d *desiredState) loadEntries(ctx context.Context, names mentions) (err error) {
	tagName := func(tag *catalog.Tag) string { return tag.Name }
	d.tags, err = loadEntries(ctx, d, record.Tags, tagName, d.subject.OnTag, names[catalog.TagSecurable])
	if err != nil {
		return err
	}
	policyName := func(policy *catalog.Policy) string { return policy.Name }
	d.policies, err = loadEntries(ctx, d, record.Policies, policyName, d.subject.OnPolicy, names[catalog.PolicySecurable])
	if err != nil {
		return err
	}
	roleName := func(role *catalog.Role) string { return role.Name }
	d.roles, err = loadEntries(ctx, d, record.Roles, roleName, d.subject.OnRole, names[catalog.RoleSecurable])
	if err != nil || !d.prune || !d.isScoped() {
		return err
	}
	return d.keepShared(ctx)
}

// loadEntries loads the things that a bundle mentions, or all of them if it prunes. What is hidden is never pruned.
func loadEntries[V any](
	ctx context.Context, d *desiredState, directory record.Directory[V], nameOf func(*V) string, on func(*V) rights.Rights, mentioned []string,
) (*entries[V], error) {
	var stored []*V
	var err error
	if d.prune {
		stored, err = loaders.All(ctx, d.view, directory)
	} else {
		mentioned = without(mentioned, func(name string) bool { return catalog.CheckName("", name) != nil })
		stored, err = loaders.ByName(ctx, d.view, directory, distinct(mentioned, catalog.Fold)...)
	}
	if err != nil {
		return nil, err
	}
	loaded := &entries[V]{noun: string(directory), byName: map[string]*entry[V]{}}
	for _, thing := range stored {
		if thing == nil {
			continue
		}
		known := loaded.named(nameOf(thing))
		known.stored = thing
		known.hidden = !on(thing).Visible()
		if !d.prune || known.hidden {
			known.wanted = thing
		}
	}
	return loaded, nil
}

// named returns the entry with a name, and adds an empty one if there is none.
func (e *entries[V]) named(name string) *entry[V] {
	folded := catalog.Fold(name)
	if e.byName[folded] == nil {
		e.byName[folded] = &entry[V]{}
		e.ordered = append(e.ordered, e.byName[folded])
	}
	return e.byName[folded]
}

// want returns a copy of the stored thing, or else the fresh one, to be edited into what the bundle says.
func (e *entries[V]) want(name string, fresh V) *entry[V] {
	known := e.named(name)
	assign(&fresh, known.stored)
	known.wanted = &fresh
	return known
}

// refer returns a thing that must be there once the bundle is applied, or adds a problem.
func (e *entries[V]) refer(problems *bundle.Problems, at bundle.Pointer, name string) *V {
	known := e.byName[catalog.Fold(name)]
	switch {
	case known == nil || known.hidden:
		problems.Add(at, catalog.Errorf(catalog.NotFound,
			"%s is neither in the bundle nor in the metalake; add it, or correct the name", named(e.noun, name)))
	case known.wanted == nil:
		problems.Add(at, catalog.Errorf(catalog.BadInput,
			"%s is not in the bundle, so pruning would delete it; add it, or take this out", named(e.noun, name)))
	default:
		return known.wanted
	}
	return nil
}

// mentions are the names of the tags, policies and roles that a bundle has or refers to.
type mentions map[catalog.SecurableType][]string

func mentionsOf(given *bundle.Bundle) mentions {
	all := mentions{}
	add := func(kind catalog.SecurableType, name string) { all[kind] = append(all[kind], name) }
	for _, tag := range present(given.Tags) {
		add(catalog.TagSecurable, tag.Name)
	}
	for _, policy := range present(given.Policies) {
		add(catalog.PolicySecurable, policy.Name)
		for _, target := range policy.AttachedTags {
			add(catalog.TagSecurable, target.Tag)
		}
	}
	for _, role := range present(given.Roles) {
		add(catalog.RoleSecurable, role.Name)
		for _, grant := range role.Grants {
			if grant.On.Name != nil {
				add(grant.On.Type, *grant.On.Name)
			}
		}
	}
	return all
}

// storedIDs returns the ids of the stored entries that are true in a set.
func (e *entries[V]) storedIDs(idOf func(*V) catalog.ID, set map[catalog.ID]bool) (ids []catalog.ID) {
	for _, known := range e.ordered {
		if known.stored != nil && set[idOf(known.stored)] {
			ids = append(ids, idOf(known.stored))
		}
	}
	return ids
}

// outcome returns the things with some ids as the bundle leaves them. It leaves out those that are gone by then.
func (e *entries[V]) outcome(
	ctx context.Context, view *loaders.View, directory record.Directory[V], idOf func(*V) catalog.ID, ids []catalog.ID,
) (map[catalog.ID]*V, error) {
	known := make(map[catalog.ID]*V, len(e.ordered))
	for _, one := range e.ordered {
		known[idOf(cmp.Or(one.wanted, one.stored))] = one.wanted
	}
	ids = distinct(ids, itself)
	stored, err := loaders.ByID(ctx, view, directory, ids)
	if err != nil {
		return nil, err
	}
	things := map[catalog.ID]*V{}
	for i, thing := range stored {
		if wanted, isEntry := known[ids[i]]; isEntry {
			thing = wanted
		}
		if thing != nil {
			things[ids[i]] = thing
		}
	}
	return things, nil
}
