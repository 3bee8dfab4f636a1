package loaders

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

// RolesOf returns the roles that any of the principals is a member of, each once.
func (v *View) RolesOf(ctx context.Context, principals []catalog.Principal) ([]*catalog.Role, error) {
	memberships, err := loadGroups(ctx, v, Each(principals, record.Memberships), 0, Values[catalog.ID])
	if err != nil {
		return nil, err
	}
	ids := slices.Concat(memberships...)
	slices.Sort(ids)
	roles, err := ByID(ctx, v, record.Roles, slices.Compact(ids))
	return slices.DeleteFunc(roles, func(role *catalog.Role) bool { return role == nil }), err
}

// User returns what is stored about a user, which is nothing for one who was never set.
func (v *View) User(ctx context.Context, name string) (*catalog.User, error) {
	user, err := LoadOne(ctx, v, record.User(name))
	if err == nil && user == nil {
		user = &catalog.User{Name: name, Groups: []string{}, Attributes: catalog.EmptyObject}
	}
	return user, err
}
