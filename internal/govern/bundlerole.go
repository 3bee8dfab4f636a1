package govern

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/loaders"
)

func (d *desiredState) saveRoles(ctx context.Context) error {
	var roles []*entry[catalog.Role]
	for _, e := range d.roles.ordered {
		if e.wanted == nil {
			d.removeRole(e.stored)
		} else if e.wanted != e.stored {
			roles = append(roles, e)
		}
	}
	holdings, err := d.view.HoldingsOf(ctx, loaders.Each(roles, func(e *entry[catalog.Role]) *catalog.Role { return e.wanted }))
	if err != nil {
		return err
	}
	for i, e := range roles {
		before := fields{}
		after := fields{}
		if !reflect.DeepEqual(e.stored, e.wanted) {
			after = describeRole(e.wanted)
		}
		role := d.judged.roles[e.wanted.ID]
		if err := d.saveMembers(role, holdings[i].Members, before, after); err != nil {
			return err
		}
		links, err := d.saveGrants(ctx, role, holdings[i].Grants, before, after)
		if err != nil {
			return err
		}
		switch {
		case e.stored == nil:
			d.batch.SaveRole(nil, e.wanted)
			d.log(withLinks(roleItem(e.wanted), links), nil, after)
		case len(after) > 0:
			if after["name"] != nil {
				maps.Copy(before, describeRole(e.stored))
			}
			d.updateRole(*e.wanted, before, after, links...)
		}
	}
	return nil
}

// saveMembers notes in before and after who left and who came, if anyone did.
func (d *desiredState) saveMembers(role *catalog.Role, stored []catalog.Member, before, after fields) error {
	wanted, given := d.members[role.ID]
	if !given {
		return nil
	}
	onRole := d.subject.OnRole(role)
	if err := d.permit(onRole, authz.ReadMembers, named("role", role.Name)); err != nil {
		return err
	}
	if d.lists == bundle.Add {
		wanted = distinct(slices.Concat(wanted, stored), principalOf)
	}
	if d.lists == bundle.Remove {
		wanted = merged(d.lists, stored, wanted, principalOf)
	}
	removed, added := d.replaceMembers(role.ID, stored, wanted)
	if len(removed)+len(added) == 0 {
		return nil
	}
	before["members"] = removed
	after["members"] = added
	return d.permit(onRole, authz.Assign, named("role", role.Name))
}

// saveGrants notes in before and after the grants that changed, if any did. It returns what they are on.
func (d *desiredState) saveGrants(ctx context.Context, role *catalog.Role, all []loaders.NamedGrant, before, after fields) ([]catalog.Link, error) {
	wanted, given := d.grants[role.ID]
	if !given {
		return nil, nil
	}
	stored, err := d.purview.Grants(ctx, d.view, role, all)
	if err != nil {
		return nil, err
	}
	if d.lists != bundle.Replace {
		wanted = mergedGrants(d.lists, stored, wanted)
	}
	var left []loaders.NamedGrant
	for _, old := range stored {
		if wanted[old.On].Grant == old.Grant {
			delete(wanted, old.On)
		} else {
			left = append(left, old)
		}
	}
	came := slices.SortedFunc(maps.Values(wanted), func(a, b loaders.NamedGrant) int {
		return cmp.Or(cmp.Compare(a.Securable.Name, b.Securable.Name), cmp.Compare(a.Type, b.Type))
	})
	if len(left)+len(came) == 0 {
		return nil, nil
	}
	before["grants"] = describeGrants(left)
	after["grants"] = describeGrants(came)
	for _, old := range left {
		d.batch.SaveGrant(catalog.Grant{Role: role.ID, On: old.On})
	}
	for _, grant := range came {
		d.batch.SaveGrant(grant.Grant)
	}
	linkOf := func(grant loaders.NamedGrant) catalog.Link {
		return catalog.Link{Securable: grant.Securable, ID: grant.On}
	}
	return loaders.Each(slices.Concat(left, came), linkOf), d.permitGrants(ctx, left, came)
}

func describeGrants(grants []loaders.NamedGrant) []fields {
	described := []fields{}
	for _, grant := range grants {
		described = describeGrant(described, grant.Securable, grant.Grant)
	}
	return described
}

// mergedGrants returns the stored grants with the privileges of the given ones, or without them.
func mergedGrants(
	lists bundle.ListMode, stored []loaders.NamedGrant, given map[catalog.ID]loaders.NamedGrant,
) map[catalog.ID]loaders.NamedGrant {
	all := map[catalog.ID]loaders.NamedGrant{}
	for _, grant := range stored {
		all[grant.On] = grant
	}
	for on, grant := range given {
		old := all[on]
		if lists == bundle.Remove {
			grant.Allowed = old.Allowed &^ grant.Allowed
			grant.Denied = old.Denied &^ grant.Denied
		} else {
			grant.Denied |= old.Denied
			grant.Allowed = (grant.Allowed | old.Allowed) &^ grant.Denied
		}
		all[on] = grant
		if grant.Allowed|grant.Denied == 0 {
			delete(all, on)
		}
	}
	return all
}
