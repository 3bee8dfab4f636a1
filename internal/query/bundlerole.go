package query

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// exportRoles gives a hidden role just its name and its grants on what the caller governs, if it has any.
func exportRoles(ctx context.Context, view *loaders.View, purview rights.Purview) ([]*bundle.Role, error) {
	roles, err := loaders.All(ctx, view, record.Roles)
	if err != nil {
		return nil, err
	}
	holdings, err := view.HoldingsOf(ctx, roles)
	if err != nil {
		return nil, err
	}
	entries := []*bundle.Role{}
	for i, role := range roles {
		grants, err := purview.Grants(ctx, view, role, holdings[i].Grants)
		if err != nil {
			return nil, err
		}
		entry := &bundle.Role{Name: role.Name, Grants: exportGrants(grants)}
		onRole := purview.Subject.OnRole(role)
		if onRole.Visible() {
			entry.Comment = role.Comment
			entry.Owner = &role.Owner
		}
		if onRole.May(authz.ReadMembers) {
			entry.Members = holdings[i].Members
		}
		if onRole.Visible() || len(grants) > 0 {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func exportGrants(grants []loaders.NamedGrant) []bundle.Grant {
	exported := []bundle.Grant{}
	for _, grant := range grants {
		on := bundle.Securable{Type: grant.Securable.Type}
		if on.Type != catalog.MetalakeSecurable {
			on.Name = &grant.Securable.Name
		}
		allowed := bundle.Grant{On: on, Privileges: grant.Allowed.List(), Effect: catalog.Allow}
		denied := bundle.Grant{On: on, Privileges: grant.Denied.List(), Effect: catalog.Deny}
		for _, side := range []bundle.Grant{allowed, denied} {
			slices.Sort(side.Privileges)
			if len(side.Privileges) > 0 {
				exported = append(exported, side)
			}
		}
	}
	return exported
}
