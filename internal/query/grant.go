package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A PrivilegeGrant is one privilege that a role is allowed or denied.
type PrivilegeGrant struct {
	RoleName  string
	Role      *Role // nil if the caller may not see it
	On        catalog.Securable
	Privilege catalog.Privilege
	Effect    catalog.Effect
}

// A PrivilegeGrantConnection is a page of grants.
type PrivilegeGrantConnection = Page[*PrivilegeGrant]

// A PrivilegeGrantEdge is one of a page of grants.
type PrivilegeGrantEdge = Edge[*PrivilegeGrant]

// Grants lists the role's grants by the name of the securable.
func (r *Role) Grants(ctx context.Context, first int, after *string) (*PrivilegeGrantConnection, error) {
	grants, err := r.lake.view.GrantsByName(ctx, r.Role)
	if err != nil {
		return nil, err
	}
	walk := func(_ context.Context, after string, _ int, visit visitor[*PrivilegeGrant]) error {
		afterName, _, _ := strings.Cut(after, levelSeparator)
		start := sort.Search(len(grants), func(i int) bool { return grants[i].FoldedName >= afterName })
		for _, grant := range grants[start:] {
			items := r.lake.appendPrivileges(nil, r.Role, grant.Securable, grant.Grant)
			slices.SortFunc(items, func(a, b *PrivilegeGrant) int { return cmp.Compare(a.Privilege, b.Privilege) })
			for _, item := range items {
				if grantPosition(item) > after && !visit(item, true) {
					return nil
				}
			}
		}
		return nil
	}
	return listing[*PrivilegeGrant]{name: "grants", position: grantPosition, walk: walk}.page(ctx, first, after)
}

// Grants lists the grants on the object and above it, by the name of the securable.
func (o *Object) Grants(ctx context.Context, first int, after *string) (*PrivilegeGrantConnection, error) {
	if err := Require(o, authz.ReadGrants); err != nil {
		return nil, err
	}
	view := o.lake.view
	securables := map[catalog.ID]catalog.Securable{view.ID: {Type: catalog.MetalakeSecurable, Name: o.Metalake()}}
	for _, node := range o.node.Lineage() {
		if node.Object != nil {
			securables[node.ID()] = node.Securable()
		}
	}
	grants, err := loaders.ScanAll(ctx, view, 0, loaders.Each(slices.Collect(maps.Keys(securables)), record.Granted)...)
	if err != nil {
		return nil, err
	}
	roles, err := loaders.ByID(ctx, view, record.Roles, loaders.Each(grants, func(grant catalog.Grant) catalog.ID { return grant.Role }))
	if err != nil {
		return nil, err
	}
	var items []*PrivilegeGrant
	for i, grant := range grants {
		if roles[i] != nil {
			items = o.lake.appendPrivileges(items, roles[i], securables[grant.On], grant)
		}
	}
	return sorted("grants", items, grantPosition).page(ctx, first, after)
}

// appendPrivileges appends an item for each privilege of a grant.
func (l *lake) appendPrivileges(
	items []*PrivilegeGrant, role *catalog.Role, on catalog.Securable, grant catalog.Grant,
) []*PrivilegeGrant {
	visible := l.role(role)
	for privilege, effect := range grant.All() {
		items = append(items, &PrivilegeGrant{RoleName: role.Name, Role: visible, On: on, Privilege: privilege, Effect: effect})
	}
	return items
}

func grantPosition(g *PrivilegeGrant) string {
	return strings.Join([]string{
		catalog.Fold(g.On.Name),
		string(g.On.Type),
		catalog.Fold(g.RoleName),
		string(g.Privilege),
	}, levelSeparator)
}
