package govern

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

func (g *goal) saveRoles(ctx context.Context) error {
	var roles []*entry[catalog.Role]
	for _, e := range g.roles.inTurn {
		if e.wanted == nil {
			g.removeRole(e.stored)
		} else {
			roles = append(roles, e)
		}
	}
	holdings, err := g.view.HoldingsOf(ctx, loaders.Each(roles, func(e *entry[catalog.Role]) *catalog.Role { return e.wanted }))
	if err != nil {
		return err
	}
	for i, e := range roles {
		before, after := members{}, members{}
		if !reflect.DeepEqual(e.stored, e.wanted) {
			after = describeRole(e.wanted)
		}
		g.saveMembers(e.wanted.ID, holdings[i].Members, before, after)
		g.saveGrants(e.wanted.ID, holdings[i].Grants, before, after)
		switch {
		case e.stored == nil:
			g.batch.SaveRole(nil, e.wanted)
			g.log(roleItem(e.wanted), nil, after)
		case len(after) > 0:
			if after["name"] != nil {
				maps.Copy(before, describeRole(e.stored))
			}
			g.updateRole(*e.wanted, before, after)
		}
	}
	return nil
}

// saveMembers notes in before and after who left and who came, if anyone did.
func (g *goal) saveMembers(role catalog.ID, stored []catalog.Principal, before, after members) {
	wanted, given := g.members[role]
	removed, added := lacking(stored, wanted), lacking(wanted, stored)
	if !given || len(removed)+len(added) == 0 {
		return
	}
	for _, member := range removed {
		g.batch.RemoveMember(role, member)
	}
	for _, member := range added {
		g.batch.AddMember(role, member)
	}
	before["members"], after["members"] = removed, added
}

// saveGrants notes in before and after the grants that changed, if any did.
func (g *goal) saveGrants(role catalog.ID, stored []loaders.NamedGrant, before, after members) {
	wanted, given := g.grants[role]
	if !given {
		return
	}
	left, came := []members{}, []members{}
	for _, old := range stored {
		if wanted[old.On].Grant == old.Grant {
			delete(wanted, old.On)
			continue
		}
		left = describeGrant(left, old.Securable, old.Grant)
		g.batch.SaveGrant(catalog.Grant{Role: role, On: old.On})
	}
	for _, grant := range slices.SortedFunc(maps.Values(wanted), func(a, b loaders.NamedGrant) int {
		return cmp.Or(cmp.Compare(a.Securable.Name, b.Securable.Name), cmp.Compare(a.Type, b.Type))
	}) {
		came = describeGrant(came, grant.Securable, grant.Grant)
		g.batch.SaveGrant(grant.Grant)
	}
	if len(left)+len(came) > 0 {
		before["grants"], after["grants"] = left, came
	}
}
