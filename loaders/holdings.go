package loaders

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

// Holdings are all the members and grants of one role.
type Holdings struct {
	Members []catalog.Principal // by name
	Grants  []NamedGrant        // that on the metalake, and then by the name of the securable
}

// A NamedGrant is a grant on something that still exists.
type NamedGrant struct {
	catalog.Grant
	Securable catalog.Securable
}

// HoldingsOf returns the holdings of each role, in a number of commands that does not depend on how many they are.
func (v *View) HoldingsOf(ctx context.Context, roles []*catalog.Role) ([]Holdings, error) {
	if len(roles) == 0 {
		return nil, nil
	}
	members, err := ScanInTurn(ctx, v, Each(roles, func(role *catalog.Role) Span[catalog.Principal] {
		return Span[catalog.Principal]{Prefix: record.Members(role.ID)}
	}), 0)
	if err != nil {
		return nil, err
	}
	grants, err := v.GrantsOf(ctx, roles...)
	if err != nil {
		return nil, err
	}
	var all []catalog.Grant
	for _, ofRole := range grants {
		all = slices.AppendSeq(all, maps.Values(ofRole))
	}
	securables, err := v.Securables(ctx, all)
	if err != nil {
		return nil, err
	}
	holdings := make([]Holdings, len(roles))
	for i := range roles {
		holdings[i].Members = Values(members[i])
		for id, grant := range grants[i] {
			if on, exists := securables[id]; exists {
				holdings[i].Grants = append(holdings[i].Grants, NamedGrant{grant, on})
			}
		}
		slices.SortFunc(holdings[i].Grants, func(a, b NamedGrant) int {
			return cmp.Or(cmp.Compare(a.position(), b.position()), cmp.Compare(a.Type, b.Type))
		})
	}
	return holdings, nil
}

// position does not depend on the metalake's name.
func (g NamedGrant) position() string {
	if g.Type == catalog.MetalakeSecurable {
		return ""
	}
	return catalog.Fold(g.Securable.Name)
}
