package loaders

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

// Grants are one role's, by securable. Some may be on things that were deleted.
type Grants map[catalog.ID]catalog.Grant

// RolesOf returns the roles that any of the principals is a member of, each once.
func (v *View) RolesOf(ctx context.Context, principals []catalog.Principal) ([]*catalog.Role, error) {
	memberships, err := loadGroups(ctx, v, Each(principals, record.Memberships), Values[catalog.ID])
	if err != nil {
		return nil, err
	}
	ids := slices.Concat(memberships...)
	slices.Sort(ids)
	roles, err := ByID(ctx, v, record.Roles, slices.Compact(ids))
	return slices.DeleteFunc(roles, func(role *catalog.Role) bool { return role == nil }), err
}

// GrantsOf returns the grants of each role.
func (v *View) GrantsOf(ctx context.Context, roles ...*catalog.Role) ([]Grants, error) {
	prefixes := Each(roles, func(role *catalog.Role) record.Prefix[catalog.Grant] { return record.Grants(role.ID) })
	return loadGroups(ctx, v, prefixes, func(entries []Entry[catalog.Grant]) Grants {
		grants := make(Grants, len(entries))
		for _, entry := range entries {
			grants[entry.Value.On] = *entry.Value
		}
		return grants
	})
}

// User returns what is stored about a user, which is nothing for one who was never set.
func (v *View) User(ctx context.Context, name string) (*catalog.User, error) {
	user, err := LoadOne(ctx, v, record.User(name))
	if err == nil && user == nil {
		user = &catalog.User{Name: name, Groups: []string{}, Attributes: catalog.EmptyObject}
	}
	return user, err
}
