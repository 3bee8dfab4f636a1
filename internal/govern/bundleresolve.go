package govern

import (
	"cmp"
	"context"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A goal is the state that a bundle asks for, with its names resolved in one revision.
type goal struct {
	*change
	problems *bundle.Problems
	prune    bool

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

// resolveBundle returns the goal, or an error with the problems so far and those that the metalake adds.
func (c *change) resolveBundle(ctx context.Context, given *bundle.Bundle, problems *bundle.Problems, prune bool) (*goal, error) {
	g := &goal{
		change: c, problems: problems, prune: prune,
		onObjects: map[catalog.ID]bool{}, onTags: map[catalog.ID]bool{}, placements: map[catalog.ID]*placement{}, tagPolicies: map[catalog.ID][]tagPolicy{},
		mentionedAt: map[catalog.ID]bundle.Pointer{}, members: map[catalog.ID][]catalog.Principal{}, grants: map[catalog.ID]map[catalog.ID]loaders.NamedGrant{},
	}
	var tagsErr, policiesErr, rolesErr error
	names := mentionsOf(given)
	g.tags, tagsErr = loadEntries(ctx, c, record.Tags, func(t *catalog.Tag) string { return t.Name }, names[catalog.TagSecurable], prune)
	g.policies, policiesErr = loadEntries(ctx, c, record.Policies, func(p *catalog.Policy) string { return p.Name }, names[catalog.PolicySecurable], prune)
	g.roles, rolesErr = loadEntries(ctx, c, record.Roles, func(r *catalog.Role) string { return r.Name }, names[catalog.RoleSecurable], prune)
	if err := cmp.Or(tagsErr, policiesErr, rolesErr); err != nil {
		return nil, err
	}
	for i, tag := range present(given.Tags) {
		g.wantTag(bundleRoot.Item("tags", i), tag)
	}
	for i, policy := range present(given.Policies) {
		g.wantPolicy(bundleRoot.Item("policies", i), policy)
	}
	for i, role := range present(given.Roles) {
		g.wantRole(bundleRoot.Item("roles", i), role)
	}
	for i, policy := range present(given.Policies) {
		g.keepAudiences(bundleRoot.Item("policies", i).Key("content"), &policy.Content)
	}
	nodes, err := c.view.Resolve(ctx, loaders.Each(g.lookUps, func(l objectLookUp) catalog.Path { return l.path }))
	if err != nil {
		return nil, err
	}
	for i, l := range g.lookUps {
		if nodes[i].Registered() {
			g.mentionedAt[nodes[i].ID()] = l.at
			problems.Add(l.at, l.use(nodes[i]))
		} else {
			problems.Add(l.at, catalog.Errorf(catalog.NotFound, "%s is not registered; register it first, or correct the name", l.path))
		}
	}
	return g, problems.Err()
}

func (g *goal) lookUp(at bundle.Pointer, object bundle.Object, use func(*catalog.Node) error) {
	g.problems.Check(at, func() error {
		path, err := catalog.Ref(object).Path()
		if err == nil {
			g.lookUps = append(g.lookUps, objectLookUp{at, path, use})
		}
		return err
	})
}

func (g *goal) placement(node *catalog.Node) *placement {
	if g.placements[node.ID()] == nil {
		g.placements[node.ID()] = &placement{node: node, tags: carried{}}
	}
	return g.placements[node.ID()]
}

func (g *goal) wantTag(at bundle.Pointer, given *bundle.Tag) {
	known := g.tags.want(given.Name, catalog.Tag{ID: newID(), Name: given.Name, Owner: g.caller.Principal(), Audit: g.created()})
	if given.Comment == nil && given.Owner == nil && given.AttachedObjects == nil {
		return
	}
	tag := known.wanted
	tag.Name, tag.Comment = given.Name, given.Comment
	assign(&tag.Owner, given.Owner)
	g.onObjects[tag.ID] = given.AttachedObjects != nil || g.prune
	for i, assignment := range given.AttachedObjects {
		g.lookUp(at.Item("attachedObjects", i), assignment.Object, func(node *catalog.Node) error {
			value, _ := catalog.NewTagValue(assignment.Value) // it is sound
			tags := g.placement(node).tags
			if other, twice := tags[tag]; twice && other != value {
				return catalog.Errorf(catalog.BadInput, "%s is given two values of this tag, but carries it once", node)
			}
			tags[tag] = value
			return nil
		})
	}
}

func (g *goal) wantPolicy(at bundle.Pointer, given *bundle.Policy) {
	known := g.policies.want(given.Name, catalog.Policy{ID: newID(), Owner: g.caller.Principal(), Audit: g.created()})
	policy := known.wanted
	policy.Definition, g.mentionedAt[policy.ID] = given.Definition, at
	assign(&policy.Owner, given.Owner)
	if known.stored != nil {
		g.problems.Check(at.Key("content"), func() error { return known.stored.CheckSuccessor(&given.Definition) })
	}
	g.onObjects[policy.ID], g.onTags[policy.ID] = given.AttachedObjects != nil || g.prune, given.AttachedTags != nil || g.prune
	for i, object := range given.AttachedObjects {
		g.lookUp(at.Item("attachedObjects", i), object, func(node *catalog.Node) error {
			place := g.placement(node)
			place.policies = append(place.policies, policy)
			return node.Path().CheckCarrier()
		})
	}
	for i, target := range given.AttachedTags {
		if at := at.Item("attachedTags", i); g.problems.Sound(at) {
			if tag := g.tags.refer(g.problems, at, target.Tag); tag != nil {
				value, _ := catalog.NewTagValue(target.Value) // it is sound
				g.tagPolicies[tag.ID], g.mentionedAt[tag.ID] = append(g.tagPolicies[tag.ID], tagPolicy{policy, value}), at
			}
		}
	}
}

// keepAudiences refuses to prune a role that a rule names, as its members would lose that filter or mask.
func (g *goal) keepAudiences(at bundle.Pointer, content *catalog.PolicyContent) {
	if !g.problems.Sound(at) {
		return
	}
	for _, audience := range content.Audiences() {
		for _, role := range audience.Roles {
			if g.roles.byName[catalog.Fold(role)] != nil {
				g.roles.refer(g.problems, at, role)
			}
		}
	}
}

func (g *goal) wantRole(at bundle.Pointer, given *bundle.Role) {
	role := g.roles.want(given.Name, catalog.Role{ID: newID(), Owner: g.caller.Principal(), Audit: g.created()}).wanted
	role.Name, role.Comment = given.Name, given.Comment
	assign(&role.Owner, given.Owner)
	if given.Members != nil || g.prune {
		g.members[role.ID] = distinct(given.Members, itself)
	}
	if given.Grants != nil || g.prune {
		g.grants[role.ID] = map[catalog.ID]loaders.NamedGrant{}
	}
	for i, grant := range given.Grants {
		if at := at.Item("grants", i); g.problems.Sound(at) {
			g.wantGrant(at, role.ID, grant)
		}
	}
}

func (g *goal) wantGrant(at bundle.Pointer, role catalog.ID, given bundle.Grant) {
	grant := func(id catalog.ID, on catalog.Securable) error {
		sum := g.grants[role][id].Grant
		sum.Role, sum.On, sum.Type = role, id, on.Type
		err := grantInput(given).addTo(&sum, on.Type)
		sum.Allowed &^= sum.Denied
		g.grants[role][id] = loaders.NamedGrant{Grant: sum, Securable: on}
		return err
	}
	switch kind := given.On.Type; kind {
	case catalog.MetalakeSecurable:
		g.problems.Add(at, grant(g.view.ID, catalog.Securable{Type: kind, Name: g.subject.Metalake.Name}))
	case catalog.PolicySecurable:
		if policy := g.policies.refer(g.problems, at, *given.On.Name); policy != nil {
			g.problems.Add(at, grant(policy.ID, catalog.Securable{Type: kind, Name: policy.Name}))
		}
	case catalog.TagSecurable:
		if tag := g.tags.refer(g.problems, at, *given.On.Name); tag != nil {
			g.problems.Add(at, grant(tag.ID, catalog.Securable{Type: kind, Name: tag.Name}))
		}
	default:
		g.lookUp(at, bundle.Object{Type: catalog.ObjectType(kind), FullName: *given.On.Name}, func(node *catalog.Node) error { return grant(node.ID(), node.Securable()) })
	}
}
