package govern

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A desiredState is what a bundle asks for, with its names resolved in one revision. resolveBundle builds it
// and writes nothing; apply then writes what differs from the store. Both gather the bundle's faults in
// problems and carry on, so that one error lists them all.
type desiredState struct {
	*change
	problems *bundle.Problems
	prune    bool
	lists    bundle.ListMode

	tags     *entries[catalog.Tag]
	policies *entries[catalog.Policy]
	roles    *entries[catalog.Role]

	// The tags and policies whose places the bundle lists in full, and what it puts in each place.
	onObjects, onTags map[catalog.ID]bool
	placements        map[catalog.ID]*placement
	tagPolicies       map[catalog.ID][]tagPolicy

	// By role. A role that is missing keeps what it has.
	members map[catalog.ID][]catalog.Principal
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

// resolveBundle returns the desired state, or an error with the problems so far and those that the metalake adds.
func (c *change) resolveBundle(
	ctx context.Context, given *bundle.Bundle, problems *bundle.Problems, prune bool, lists bundle.ListMode,
) (*desiredState, error) {
	d := &desiredState{
		change:      c,
		problems:    problems,
		prune:       prune,
		lists:       lists,
		onObjects:   map[catalog.ID]bool{},
		onTags:      map[catalog.ID]bool{},
		placements:  map[catalog.ID]*placement{},
		tagPolicies: map[catalog.ID][]tagPolicy{},
		mentionedAt: map[catalog.ID]bundle.Pointer{},
		members:     map[catalog.ID][]catalog.Principal{},
		grants:      map[catalog.ID]map[catalog.ID]loaders.NamedGrant{},
	}
	names := mentionsOf(given)
	tagName := func(tag *catalog.Tag) string { return tag.Name }
	policyName := func(policy *catalog.Policy) string { return policy.Name }
	roleName := func(role *catalog.Role) string { return role.Name }
	var err error
	d.tags, err = loadEntries(ctx, c, record.Tags, tagName, names[catalog.TagSecurable], prune)
	if err != nil {
		return nil, err
	}
	d.policies, err = loadEntries(ctx, c, record.Policies, policyName, names[catalog.PolicySecurable], prune)
	if err != nil {
		return nil, err
	}
	d.roles, err = loadEntries(ctx, c, record.Roles, roleName, names[catalog.RoleSecurable], prune)
	if err != nil {
		return nil, err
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
	nodes, err := c.view.Resolve(ctx, loaders.Each(d.lookUps, func(l objectLookUp) catalog.Path { return l.path }))
	if err != nil {
		return nil, err
	}
	for i, l := range d.lookUps {
		if nodes[i].Registered() {
			d.mentionedAt[nodes[i].ID()] = l.at
			problems.Add(l.at, l.use(nodes[i]))
		} else {
			problems.Add(l.at, catalog.Errorf(catalog.NotFound,
				"%s is not registered; register it first, or correct the name", l.path))
		}
	}
	return d, problems.Err()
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

func (d *desiredState) wantTag(at bundle.Pointer, given *bundle.Tag) {
	known := d.tags.want(given.Name, catalog.Tag{ID: newID(), Name: given.Name, Owner: d.caller.Principal(), Audit: d.created()})
	if given.OnlyNamed() {
		return
	}
	tag := known.wanted
	tag.Name = given.Name
	tag.Comment = given.Comment
	assign(&tag.Owner, given.Owner)
	d.onObjects[tag.ID] = d.replaces(given.AttachedObjects != nil)
	for i, assignment := range given.AttachedObjects {
		d.lookUp(at.Item("attachedObjects", i), assignment.Object, func(node *catalog.Node) error {
			value, _ := catalog.NewTagValue(assignment.Value) // it is sound
			tags := d.placement(node).tags
			if other, twice := tags[tag]; twice && other != value {
				return catalog.Errorf(catalog.BadInput, "%s is given two values of this tag, but carries it once", node)
			}
			tags[tag] = value
			return nil
		})
	}
}

func (d *desiredState) wantPolicy(at bundle.Pointer, given *bundle.Policy) {
	known := d.policies.want(given.Name, catalog.Policy{ID: newID(), Owner: d.caller.Principal(), Audit: d.created()})
	policy := known.wanted
	policy.Definition = given.Definition
	d.mentionedAt[policy.ID] = at
	assign(&policy.Owner, given.Owner)
	if known.stored != nil {
		d.problems.Check(at.Key("content"), func() error { return known.stored.CheckSuccessor(&given.Definition) })
	}
	d.onObjects[policy.ID] = d.replaces(given.AttachedObjects != nil)
	d.onTags[policy.ID] = d.replaces(given.AttachedTags != nil)
	for i, object := range given.AttachedObjects {
		d.lookUp(at.Item("attachedObjects", i), object, func(node *catalog.Node) error {
			place := d.placement(node)
			place.policies = append(place.policies, policy)
			return node.Path().CheckCarrier()
		})
	}
	for i, target := range given.AttachedTags {
		at := at.Item("attachedTags", i)
		if !d.problems.Sound(at) {
			continue
		}
		tag := d.tags.refer(d.problems, at, target.Tag)
		if tag == nil {
			continue
		}
		value, _ := catalog.NewTagValue(target.Value) // it is sound
		d.tagPolicies[tag.ID] = append(d.tagPolicies[tag.ID], tagPolicy{policy, value})
		d.mentionedAt[tag.ID] = at
	}
}

// keepAudiences refuses to prune a role that a rule names, as its members would lose that filter or mask.
func (d *desiredState) keepAudiences(at bundle.Pointer, content *catalog.PolicyContent) {
	if !d.problems.Sound(at) {
		return
	}
	for _, audience := range content.Audiences() {
		for _, role := range audience.Roles {
			if d.roles.byName[catalog.Fold(role)] != nil {
				d.roles.refer(d.problems, at, role)
			}
		}
	}
}

func (d *desiredState) wantRole(at bundle.Pointer, given *bundle.Role) {
	role := d.roles.want(given.Name, catalog.Role{ID: newID(), Owner: d.caller.Principal(), Audit: d.created()}).wanted
	role.Name = given.Name
	role.Comment = given.Comment
	assign(&role.Owner, given.Owner)
	if given.Members != nil || d.replaces(false) {
		d.members[role.ID] = distinct(given.Members, itself)
	}
	if given.Grants != nil || d.replaces(false) {
		d.grants[role.ID] = map[catalog.ID]loaders.NamedGrant{}
	}
	for i, grant := range given.Grants {
		at := at.Item("grants", i)
		if d.problems.Sound(at) {
			d.wantGrant(at, role.ID, grant)
		}
	}
}

func (d *desiredState) wantGrant(at bundle.Pointer, role catalog.ID, given bundle.Grant) {
	grant := func(id catalog.ID, on catalog.Securable) error {
		sum := d.grants[role][id].Grant
		sum.Role = role
		sum.On = id
		sum.Type = on.Type
		err := grantInput(given).addTo(&sum, on.Type)
		sum.Allowed &^= sum.Denied
		d.grants[role][id] = loaders.NamedGrant{Grant: sum, Securable: on}
		return err
	}
	switch kind := given.On.Type; kind {
	case catalog.MetalakeSecurable:
		d.problems.Add(at, grant(d.view.ID, catalog.Securable{Type: kind, Name: d.subject.Metalake.Name}))
	case catalog.PolicySecurable:
		if policy := d.policies.refer(d.problems, at, *given.On.Name); policy != nil {
			d.problems.Add(at, grant(policy.ID, catalog.Securable{Type: kind, Name: policy.Name}))
		}
	case catalog.TagSecurable:
		if tag := d.tags.refer(d.problems, at, *given.On.Name); tag != nil {
			d.problems.Add(at, grant(tag.ID, catalog.Securable{Type: kind, Name: tag.Name}))
		}
	default:
		object := bundle.Object{Type: catalog.ObjectType(kind), FullName: *given.On.Name}
		d.lookUp(at, object, func(node *catalog.Node) error { return grant(node.ID(), node.Securable()) })
	}
}
