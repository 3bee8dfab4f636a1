package apply

import (
	"fmt"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
)

// A link is one item of one of an entry's lists, or one privilege of a grant.
type link struct {
	list   list
	entry  string  // the folded name of the tag, policy or role
	place  string  // what it leads to, spelled the same however a bundle wrote it
	value  string  // of a tag on an object, or the expiry of a member
	target entryID // the tag or policy that it leads to, if it does

	// add puts the link into a part, under the entry at this index of the wanted bundle.
	add func(p *part, index int)
}

type list int

const (
	assignments list = iota
	attachedObjects
	attachedTags
	members
	denials
	allowances
)

type linkID struct {
	list         list
	entry, place string
}

func (l link) id() linkID { return linkID{l.list, l.entry, l.place} }

func linksOf(b *bundle.Bundle) []link {
	var links []link
	for _, tag := range b.Tags {
		links = appendTagLinks(links, tag)
	}
	for _, policy := range b.Policies {
		links = appendPolicyLinks(links, policy)
	}
	for _, role := range b.Roles {
		links = appendRoleLinks(links, role)
	}
	return links
}

func appendTagLinks(links []link, tag *bundle.Tag) []link {
	for _, assignment := range tag.AttachedObjects {
		add := func(p *part, index int) {
			entry := p.tag(index)
			entry.AttachedObjects = append(entry.AttachedObjects, assignment)
		}
		links = append(links, link{
			list: assignments, entry: catalog.Fold(tag.Name), place: placeOf(assignment.Object), value: valueOf(assignment.Value), add: add,
		})
	}
	return links
}

func appendPolicyLinks(links []link, policy *bundle.Policy) []link {
	name := catalog.Fold(policy.Name)
	for _, object := range policy.AttachedObjects {
		add := func(p *part, index int) {
			entry := p.policy(index)
			entry.AttachedObjects = append(entry.AttachedObjects, object)
		}
		links = append(links, link{list: attachedObjects, entry: name, place: placeOf(object), add: add})
	}
	for _, target := range policy.AttachedTags {
		add := func(p *part, index int) {
			p.mention(catalog.TagSecurable, target.Tag)
			entry := p.policy(index)
			entry.AttachedTags = append(entry.AttachedTags, target)
		}
		tag := entryID{catalog.TagSecurable, catalog.Fold(target.Tag)}
		links = append(links, link{list: attachedTags, entry: name, place: tag.name + valueOf(target.Value), target: tag, add: add})
	}
	return links
}

func appendRoleLinks(links []link, role *bundle.Role) []link {
	name := catalog.Fold(role.Name)
	for _, member := range role.Members {
		add := func(p *part, index int) {
			entry := p.role(index)
			entry.Members = append(entry.Members, member)
		}
		links = append(links, link{list: members, entry: name, place: string(member.Type) + " " + member.Name, value: member.ExpiresAt.String(), add: add})
	}
	for _, grant := range role.Grants {
		side := allowances
		if grant.Effect == catalog.Deny {
			side = denials
		}
		var target entryID
		if grant.On.Name != nil && (grant.On.Type == catalog.TagSecurable || grant.On.Type == catalog.PolicySecurable) {
			target = entryID{grant.On.Type, catalog.Fold(*grant.On.Name)}
		}
		for _, privilege := range grant.Privileges {
			add := func(p *part, index int) {
				if grant.On.Name != nil {
					p.mention(grant.On.Type, *grant.On.Name)
				}
				entry := p.role(index)
				entry.Grants = append(entry.Grants, bundle.Grant{On: grant.On, Privileges: []catalog.Privilege{privilege}, Effect: grant.Effect})
			}
			place := string(privilege) + " " + securableOf(grant.On)
			links = append(links, link{list: side, entry: name, place: place, target: target, add: add})
		}
	}
	return links
}

// placeOf is the same for all the ways to name one object. A name that is not valid is left for the server to refuse.
func placeOf(object bundle.Object) string {
	path, err := catalog.Ref(object).Path()
	if err != nil {
		return object.FullName
	}
	return path.Type.Namespace() + "\n" + catalog.Fold(strings.Join(path.Parts, "\n"))
}

func securableOf(on bundle.Securable) string {
	if on.Type == catalog.MetalakeSecurable || on.Name == nil {
		return string(on.Type)
	}
	objectType, isObject := on.Type.ObjectType()
	if isObject {
		return placeOf(bundle.Object{Type: objectType, FullName: *on.Name})
	}
	return string(on.Type) + " " + catalog.Fold(*on.Name)
}

func valueOf(given *string) string {
	value, err := catalog.NewTagValue(given)
	if err != nil {
		return fmt.Sprintf("\n%v", err)
	}
	return "\n" + string(value)
}
