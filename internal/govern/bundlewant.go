package govern

import (
	"strings"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/loaders"
)

func (d *desiredState) wantTag(at bundle.Pointer, given *bundle.Tag) {
	known := d.tags.want(given.Name, catalog.Tag{ID: newID(), Name: given.Name, Owner: d.caller.Principal(), Audit: d.created()})
	if known.hidden {
		d.refuseHidden(at, authz.Tag, given.Name)
	}
	if given.OnlyNamed() || known.hidden {
		return
	}
	tag := known.wanted
	tag.Name = given.Name
	// Teams share tags, so one team's file does not clear what it leaves out.
	if given.Comment != nil || !d.isScoped() {
		tag.Comment = given.Comment
	}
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
	if known.hidden {
		d.refuseHidden(at, authz.Policy, given.Name)
		return
	}
	policy := known.wanted
	if d.isScoped() && given.Global != policy.Global {
		d.refuseOutside(at.Key("global"), "a change to whether a policy is global")
	}
	policy.Definition = given.Definition
	d.mentionedAt[policy.ID] = at
	assign(&policy.Owner, given.Owner)
	if known.stored != nil {
		d.problems.Check(at.Key("content"), func() error { return known.stored.CheckSuccessor(&given.Definition) })
	}
	d.onObjects[policy.ID] = d.replaces(given.AttachedObjects != nil)
	d.onTags[policy.ID] = d.replaces(given.AttachedTags != nil) && !d.isScoped()
	for i, object := range given.AttachedObjects {
		d.lookUp(at.Item("attachedObjects", i), object, func(node *catalog.Node) error {
			place := d.placement(node)
			place.policies = append(place.policies, policy)
			return node.Path().CheckCarrier()
		})
	}
	for i, target := range given.AttachedTags {
		at := at.Item("attachedTags", i)
		if d.isScoped() {
			d.refuseOutside(at, "an attachment to a tag")
		}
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
			known := d.roles.byName[catalog.Fold(role)]
			if known != nil && !known.hidden {
				d.roles.refer(d.problems, at, role)
			}
		}
	}
}

func (d *desiredState) wantRole(at bundle.Pointer, given *bundle.Role) {
	known := d.roles.want(given.Name, catalog.Role{ID: newID(), Owner: d.caller.Principal(), Audit: d.created()})
	role := known.wanted
	// As with grantPrivileges, a role need not be seen to be granted something.
	if known.hidden && (given.Comment != nil || given.Owner != nil || given.Members != nil || len(given.Grants) == 0) {
		d.refuseHidden(at, authz.Role, given.Name)
		return
	}
	if !known.hidden {
		role.Name = given.Name
		assign(&role.Owner, given.Owner)
	}
	if given.Comment != nil || !known.hidden && !d.isScoped() {
		role.Comment = given.Comment
	}
	seesMembers := known.stored == nil || d.subject.OnRole(known.stored).May(authz.ReadMembers)
	if given.Members != nil || d.replaces(false) && !d.isScoped() && seesMembers {
		d.wantMembers(at, role.ID, given.Members)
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

func (d *desiredState) wantMembers(at bundle.Pointer, role catalog.ID, given []catalog.Member) {
	expiries := map[catalog.Principal]time.Time{}
	for i, member := range given {
		other, twice := expiries[member.Principal]
		if twice && !other.Equal(member.ExpiresAt) {
			d.problems.Add(at.Item("members", i), catalog.Errorf(catalog.BadInput, "%q is listed twice, with different expiries; keep one", member.Name))
		}
		expiries[member.Principal] = member.ExpiresAt
	}
	d.members[role] = distinct(given, principalOf)
}

func principalOf(member catalog.Member) catalog.Principal { return member.Principal }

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
	kind := given.On.Type
	_, isObject := kind.ObjectType()
	if d.isScoped() && !isObject {
		d.refuseOutside(at, "a grant on a "+strings.ToLower(string(kind)))
		return
	}
	switch kind {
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

// refuseHidden answers as creating the thing would, so that only those who may create one learn that its name is taken.
func (d *desiredState) refuseHidden(at bundle.Pointer, kind authz.Kind, name string) {
	err := d.permit(d.subject.OnNew(kind), authz.Create, named(string(kind), name))
	if err == nil {
		err = alreadyExists(named(string(kind), name))
	}
	d.problems.Add(at.Key("name"), err)
}
