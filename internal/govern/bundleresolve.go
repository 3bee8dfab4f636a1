package govern

import (
	"cmp"
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/loaders"
)

// A desiredState is what a bundle asks for, with its names resolved in one revision. resolve builds it
// and writes nothing; apply then writes what differs from the store. Both gather the bundle's faults in
// problems and carry on, so that one error lists them all.
type desiredState struct {
	*change
	problems *bundle.Problems
	purview  rights.Purview
	prune    bool
	lists    bundle.ListMode

	tags     *entries[catalog.Tag]
	policies *entries[catalog.Policy]
	roles    *entries[catalog.Role]
	judged   judged

	// The tags and policies whose places the bundle lists in full, and what it puts in each place.
	onObjects, onTags map[catalog.ID]bool
	placements        map[catalog.ID]*placement
	tagPolicies       map[catalog.ID][]tagPolicy

	// By role. A role that is missing keeps what it has.
	members map[catalog.ID][]catalog.Member
	grants  map[catalog.ID]map[catalog.ID]loaders.NamedGrant

	lookUps     []objectLookUp
	mentionedAt map[catalog.ID]bundle.Pointer // where the bundle last has each policy, or attaches to each tag and object
}

// A placement is what a bundle puts on one object or column.
type placement struct {
	node     *catalog.Node
	policies []*catalog.Policy
	tags     carried
}

// An objectLookUp waits until all the objects that a bundle names are loaded together.
type objectLookUp struct {
	at   bundle.Pointer
	path catalog.Path
	use  func(*catalog.Node) error
}

func (c *change) newDesiredState(purview rights.Purview, problems *bundle.Problems, in ApplyPolicyBundleInput) *desiredState {
	return &desiredState{
		change:      c,
		problems:    problems,
		purview:     purview,
		prune:       in.Prune,
		lists:       cmp.Or(in.Lists, bundle.Replace),
		onObjects:   map[catalog.ID]bool{},
		onTags:      map[catalog.ID]bool{},
		placements:  map[catalog.ID]*placement{},
		tagPolicies: map[catalog.ID][]tagPolicy{},
		mentionedAt: map[catalog.ID]bundle.Pointer{},
		members:     map[catalog.ID][]catalog.Member{},
		grants:      map[catalog.ID]map[catalog.ID]loaders.NamedGrant{},
	}
}

// resolve fills in the desired state, or returns an error with the problems so far and those that the metalake adds.
func (d *desiredState) resolve(ctx context.Context, given *bundle.Bundle) error {
	if err := d.loadEntries(ctx, mentionsOf(given)); err != nil {
		return err
	}
	for i, tag := range present(given.Tags) {
		d.wantTag(bundleRoot.Item("tags", i), tag)
	}
	for i, policy := range present(given.Policies) {
		d.wantPolicy(bundleRoot.Item("policies", i), policy)
	}
	for i, role := range present(given.Roles) {
		d.wantRole(bundleRoot.Item("roles", i), role)
	}
	for i, policy := range present(given.Policies) {
		d.keepAudiences(bundleRoot.Item("policies", i).Key("content"), &policy.Content)
	}
	nodes, err := d.view.Resolve(ctx, loaders.Each(d.lookUps, func(l objectLookUp) catalog.Path { return l.path }))
	if err != nil {
		return err
	}
	for i, l := range d.lookUps {
		switch {
		case !nodes[i].Registered() || !d.subject.OnObject(nodes[i]).Visible():
			d.problems.Add(l.at, catalog.Errorf(catalog.NotFound, "%s is not registered; register it first, or correct the name", l.path))
		case !d.purview.InScope(nodes[i]):
			d.refuseOutside(l.at, l.path.String())
		default:
			d.mentionedAt[nodes[i].ID()] = l.at
			d.problems.Add(l.at, l.use(nodes[i]))
		}
	}
	return d.problems.Err()
}

func (d *desiredState) isScoped() bool { return d.purview.Scope != nil }

func (d *desiredState) refuseOutside(at bundle.Pointer, what string) {
	d.problems.Add(at, catalog.Errorf(catalog.BadInput, "%s reaches outside the scope, %s; move it to a bundle without one", what, d.purview.Scope))
}

// replaces reports whether an entry's list, which it may have left out, takes the place of what is stored.
func (d *desiredState) replaces(given bool) bool {
	return d.lists == bundle.Replace && (given || d.prune)
}

// merged returns what is kept of a list together with what the bundle gives, or without it.
func merged[T any, K comparable](lists bundle.ListMode, kept, given []T, key func(T) K) []T {
	if lists != bundle.Remove {
		return distinct(slices.Concat(kept, given), key)
	}
	removed := map[K]bool{}
	for _, item := range given {
		removed[key(item)] = true
	}
	return without(kept, func(item T) bool { return removed[key(item)] })
}

func (d *desiredState) lookUp(at bundle.Pointer, object bundle.Object, use func(*catalog.Node) error) {
	d.problems.Check(at, func() error {
		path, err := catalog.Ref(object).Path()
		if err != nil {
			return err
		}
		d.lookUps = append(d.lookUps, objectLookUp{at: at, path: path, use: use})
		return nil
	})
}

func (d *desiredState) placement(node *catalog.Node) *placement {
	if d.placements[node.ID()] == nil {
		d.placements[node.ID()] = &placement{node: node, tags: carried{}}
	}
	return d.placements[node.ID()]
}
