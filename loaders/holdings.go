package loaders

import (
	"cmp"
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
)

// Holdings are all the members and grants of one role.
type Holdings struct {
	Members []catalog.Member // by name
	Grants  []NamedGrant     // that on the metalake, and then by the name of the securable
}

// A NamedGrant is a grant on something that still exists.
type NamedGrant struct {
	catalog.Grant
	Securable  catalog.Securable
	FoldedName string // of the securable
}

// namedGrantBytes is about what a NamedGrant takes.
const namedGrantBytes = 200

// HoldingsOf returns the holdings of each role.
func (v *View) HoldingsOf(ctx context.Context, roles []*catalog.Role) ([]Holdings, error) {
	if len(roles) == 0 {
		return nil, nil
	}
	members, err := ScanInTurn(ctx, v, Each(roles, func(role *catalog.Role) Span[catalog.Member] {
		return Span[catalog.Member]{Prefix: record.Members(role.ID)}
	}), 0)
	if err != nil {
		return nil, err
	}
	grants, err := v.namedGrants(ctx, roles)
	if err != nil {
		return nil, err
	}
	holdings := make([]Holdings, len(roles))
	for i, role := range roles {
		holdings[i] = Holdings{Members: Values(members[i]), Grants: grants[role.ID]}
		slices.SortFunc(holdings[i].Grants, func(a, b NamedGrant) int {
			return cmp.Or(cmp.Compare(a.position(), b.position()), cmp.Compare(a.Type, b.Type))
		})
	}
	return holdings, nil
}

// GrantsByName returns a role's grants by the folded name and the type of the securable. Only
// all of them can be put in that order, so the pages of one revision share the work.
func (v *View) GrantsByName(ctx context.Context, role *catalog.Role) ([]NamedGrant, error) {
	return Derive(ctx, v, "grants of "+string(role.ID), func() ([]NamedGrant, int, error) {
		byRole, err := v.namedGrants(ctx, []*catalog.Role{role})
		grants := byRole[role.ID]
		slices.SortFunc(grants, func(a, b NamedGrant) int {
			return cmp.Or(cmp.Compare(a.FoldedName, b.FoldedName), cmp.Compare(a.Type, b.Type))
		})
		return grants, len(grants) * namedGrantBytes, err
	})
}

// namedGrants returns the grants of each role, in no order.
func (v *View) namedGrants(ctx context.Context, roles []*catalog.Role) (map[catalog.ID][]NamedGrant, error) {
	prefixes := Each(roles, func(role *catalog.Role) record.Prefix[catalog.Grant] { return record.Grants(role.ID) })
	all, err := ScanAll(ctx, v, 0, prefixes...)
	if err != nil {
		return nil, err
	}
	byRole := map[catalog.ID][]NamedGrant{}
	if err := memory.Charge(ctx, len(all)*namedGrantBytes); err != nil {
		return nil, err
	}
	ctx, forget := memory.Scratch(ctx)
	for some := range slices.Chunk(all, maxChunk) {
		securables, err := v.Securables(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, grant := range some {
			on, exists := securables[grant.On]
			if exists {
				byRole[grant.Role] = append(byRole[grant.Role], NamedGrant{grant, on, catalog.Fold(on.Name)})
			}
		}
		forget()
	}
	return byRole, nil
}

// position does not depend on the metalake's name.
func (g NamedGrant) position() string {
	if g.Type == catalog.MetalakeSecurable {
		return ""
	}
	return g.FoldedName
}
