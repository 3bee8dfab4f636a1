package govern

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/loaders"
)

func (d *desiredState) saveRoles(ctx context.Context) error {
	var roles []*entry[catalog.Role]
	for _, e := range d.roles.ordered {
		if e.wanted == nil {
			d.removeRole(e.stored)
		} else {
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
		d.saveMembers(e.wanted.ID, holdings[i].Members, before, after)
		d.saveGrants(e.wanted.ID, holdings[i].Grants, before, after)
		switch {
		case e.stored == nil:
			d.batch.SaveRole(nil, e.wanted)
			d.log(roleItem(e.wanted), nil, after)
		case len(after) > 0:
			if after["name"] != nil {
				maps.Copy(before, describeRole(e.stored))
			}
			d.updateRole(*e.wanted, before, after)
		}
	}
	return nil
}

// saveMembers notes in before and after who left and who came, if anyone did.
func (d *desiredState) saveMembers(role catalog.ID, stored []catalog.Principal, before, after fields) {
	wanted, given := d.members[role]
	if d.lists != bundle.Replace {
		wanted = merged(d.lists, stored, wanted, itself)
	}
	removed := lacking(stored, wanted)
	added := lacking(wanted, stored)
	if !given || len(removed)+len(added) == 0 {
		return
	}
	for _, member := range removed {
		d.batch.RemoveMember(role, member)
	}
	for _, member := range added {
		d.batch.AddMember(role, member)
	}
	before["members"] = removed
	after["members"] = added
}

// saveGrants notes in before and after the grants that changed, if any did.
func (d *desiredState) saveGrants(role catalog.ID, stored []loaders.NamedGrant, before, after fields) {
	wanted, given := d.grants[role]
	if !given {
		return
	}
	if d.lists != bundle.Replace {
		wanted = mergedGrants(d.lists, stored, wanted)
	}
	left := []fields{}
	came := []fields{}
	for _, old := range stored {
		if wanted[old.On].Grant == old.Grant {
			delete(wanted, old.On)
			continue
		}
		left = describeGrant(left, old.Securable, old.Grant)
		d.batch.SaveGrant(catalog.Grant{Role: role, On: old.On})
	}
	bySecurable := func(a, b loaders.NamedGrant) int {
		return cmp.Or(cmp.Compare(a.Securable.Name, b.Securable.Name), cmp.Compare(a.Type, b.Type))
	}
	for _, grant := range slices.SortedFunc(maps.Values(wanted), bySecurable) {
		came = describeGrant(came, grant.Securable, grant.Grant)
		d.batch.SaveGrant(grant.Grant)
	}
	if len(left)+len(came) > 0 {
		before["grants"] = left
		after["grants"] = came
	}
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
