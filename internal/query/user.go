package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A User is what is stored about a user whom the caller may see.
type User struct {
	*catalog.User
	lake *lake
}

// User returns what the metalake stores about a user.
func (m *Metalake) User(ctx context.Context, name string) (*User, error) {
	if err := catalog.CheckName("user", name); err != nil {
		return nil, err
	}
	if !m.lake.subject.OnUser(name).Visible() {
		return nil, nil
	}
	user, err := m.lake.view.User(ctx, name)
	if err != nil {
		return nil, err
	}
	return &User{user, m.lake}, nil
}

// A MetalakeUserConnection is a page of stored users.
type MetalakeUserConnection = Page[*User]

// A MetalakeUserEdge is one of a page of stored users.
type MetalakeUserEdge = Edge[*User]

// Users lists the stored users by name.
func (m *Metalake) Users(ctx context.Context, search, group *string, first int, after *string) (*MetalakeUserConnection, error) {
	wanted := ""
	if search != nil {
		wanted = catalog.Fold(*search)
	}
	admit := func(stored catalog.User) *User {
		inGroup := group == nil || *group == catalog.PublicGroup || slices.Contains(stored.Groups, *group)
		if !inGroup || !strings.Contains(catalog.Fold(stored.Name), wanted) || !m.lake.subject.OnUser(stored.Name).Visible() {
			return nil
		}
		return &User{&stored, m.lake}
	}
	position := func(user *User) string { return record.UserPosition(user.Name) }
	return indexed("users", m.lake.view, record.Users, position, func(_ context.Context, stored []catalog.User) ([]*User, error) {
		return loaders.Each(stored, admit), nil
	}).page(ctx, first, after)
}

// Roles lists the roles that the user holds without the groups of a token.
func (u *User) Roles(ctx context.Context, first int, after *string) (*MetalakeRoleConnection, error) {
	resolved, err := u.lake.resolver().Subject(ctx, &catalog.Caller{Identity: catalog.Identity{Name: u.Name}})
	if err != nil {
		return nil, err
	}
	roles := resolved.Roles
	return sorted("roles", present(loaders.Each(roles, u.lake.role)), rolePosition).page(ctx, first, after)
}

// Rights returns the caller's rights on the user's record.
func (u *User) Rights() rights.Rights { return u.lake.subject.OnUser(u.Name) }

func (u *User) String() string { return fmt.Sprintf("user %q", u.Name) }
