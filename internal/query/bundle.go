package query

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// PolicyBundle returns the metalake's tags, policies and roles, sorted so that equal states give equal text.
func (m *Metalake) PolicyBundle(ctx context.Context) (catalog.JSON, error) {
	if err := Require(m, authz.Bundle); err != nil {
		return "", err
	}
	view := m.lake.view
	tags, err := loaders.All(ctx, view, record.Tags)
	if err != nil {
		return "", err
	}
	policies, err := loaders.All(ctx, view, record.Policies)
	if err != nil {
		return "", err
	}
	roles, err := exportRoles(ctx, view)
	if err != nil {
		return "", err
	}
	exported := &bundle.Bundle{Version: bundle.Version, Tags: []*bundle.Tag{}, Policies: []*bundle.Policy{}, Roles: roles}
	tagByID := map[catalog.ID]*bundle.Tag{}
	policyByID := map[catalog.ID]*bundle.Policy{}
	for _, policy := range policies {
		entry := &bundle.Policy{
			Definition:      policy.Definition,
			Owner:           &policy.Owner,
			AttachedObjects: []bundle.Object{},
			AttachedTags:    []bundle.TagTarget{},
		}
		exported.Policies = append(exported.Policies, entry)
		policyByID[policy.ID] = entry
	}
	for _, tag := range tags {
		entry := &bundle.Tag{Name: tag.Name, Comment: tag.Comment, Owner: &tag.Owner, AttachedObjects: []bundle.Assignment{}}
		exported.Tags = append(exported.Tags, entry)
		tagByID[tag.ID] = entry
		byValue := func(a, b catalog.TagAttachment) int { return cmp.Compare(a.Value, b.Value) }
		for _, attachment := range slices.SortedFunc(slices.Values(tag.Attachments), byValue) {
			if policy := policyByID[attachment.Policy]; policy != nil {
				policy.AttachedTags = append(policy.AttachedTags, bundle.TagTarget{Tag: tag.Name, Value: attachment.Value.Text()})
			}
		}
	}
	carriers, err := loadCarriers(ctx, view, slices.Collect(maps.Keys(policyByID)), slices.Collect(maps.Keys(tagByID)))
	if err != nil {
		return "", err
	}
	for _, c := range carriers {
		for _, id := range c.policies {
			if policy := policyByID[id]; policy != nil {
				policy.AttachedObjects = append(policy.AttachedObjects, c.Object)
			}
		}
		for _, assignment := range c.tags {
			if tag := tagByID[assignment.Tag]; tag != nil {
				tag.AttachedObjects = append(tag.AttachedObjects, bundle.Assignment{Object: c.Object, Value: assignment.Value.Text()})
			}
		}
	}
	return exported.JSON()
}

// A carrier is what an export needs of an object or column, which is far less than its record.
type carrier struct {
	bundle.Object
	foldedName string
	policies   []catalog.ID
	tags       []catalog.Assignment
}

// exportedBytes is about what one attachment or assignment takes on its way to the text of a bundle.
const exportedBytes = 640

// loadCarriers returns the carriers of some policies and tags, by folded name and then by type.
func loadCarriers(ctx context.Context, view *loaders.View, policies, tags []catalog.ID) ([]carrier, error) {
	scratch, forget := memory.Scratch(ctx)
	defer forget()
	ids, err := view.CarrierIDs(scratch, policies, tags)
	if err != nil {
		return nil, err
	}
	var carriers []carrier
	for some := range slices.Chunk(ids, catalog.MaxBatch) {
		forget()
		nodes, err := view.Nodes(scratch, some)
		if err != nil {
			return nil, err
		}
		links := 0
		for _, node := range present(nodes) {
			name := node.Path().FullName()
			carriers = append(carriers, carrier{bundle.Object{Type: node.Type, FullName: name}, catalog.Fold(name), node.Attached(), node.Assignments()})
			links += len(node.Attached()) + len(node.Assignments())
		}
		if err := memory.Charge(ctx, links*exportedBytes); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(carriers, func(a, b carrier) int {
		return cmp.Or(cmp.Compare(a.foldedName, b.foldedName), cmp.Compare(a.Type, b.Type))
	})
	return carriers, nil
}

func exportRoles(ctx context.Context, view *loaders.View) ([]*bundle.Role, error) {
	roles, err := loaders.All(ctx, view, record.Roles)
	if err != nil {
		return nil, err
	}
	holdings, err := view.HoldingsOf(ctx, roles)
	if err != nil {
		return nil, err
	}
	entries := make([]*bundle.Role, len(roles))
	for i, role := range roles {
		entries[i] = &bundle.Role{
			Name:    role.Name,
			Comment: role.Comment,
			Owner:   &role.Owner,
			Members: holdings[i].Members,
			Grants:  []bundle.Grant{},
		}
		for _, grant := range holdings[i].Grants {
			on := bundle.Securable{Type: grant.Securable.Type}
			if on.Type != catalog.MetalakeSecurable {
				on.Name = &grant.Securable.Name
			}
			allowed := bundle.Grant{On: on, Privileges: grant.Allowed.List(), Effect: catalog.Allow}
			denied := bundle.Grant{On: on, Privileges: grant.Denied.List(), Effect: catalog.Deny}
			for _, side := range []bundle.Grant{allowed, denied} {
				slices.Sort(side.Privileges)
				if len(side.Privileges) > 0 {
					entries[i].Grants = append(entries[i].Grants, side)
				}
			}
		}
	}
	return entries, nil
}
