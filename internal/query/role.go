package query

import (
	"context"
	"fmt"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A Role is one that the caller may see.
type Role struct {
	*catalog.Role
	lake   *lake
	rights rights.Rights
}

// A MetalakeRoleConnection is a page of roles.
type MetalakeRoleConnection = Page[*Role]

// A MetalakeRoleEdge is one of a page of roles.
type MetalakeRoleEdge = Edge[*Role]

// A MetalakePrincipalConnection is a page of members.
type MetalakePrincipalConnection = Page[*catalog.Principal]

// A MetalakePrincipalEdge is one of a page of members.
type MetalakePrincipalEdge = Edge[*catalog.Principal]

func (l *lake) role(role *catalog.Role) *Role {
	if role == nil {
		return nil
	}
	if r := l.subject.OnRole(role); r.Visible() {
		return &Role{Role: role, lake: l, rights: r}
	}
	return nil
}

func rolePosition(r *Role) string { return catalog.Fold(r.Name) }

// RoleByID returns a role.
func (s *Session) RoleByID(ctx context.Context, metalake string, id catalog.ID) (*Role, error) {
	l, err := s.lake(ctx, metalake)
	if l == nil {
		return nil, err
	}
	role, err := loaders.LoadOne(ctx, l.view, record.Roles.Key(id))
	return l.role(role), err
}

// Role returns the named role.
func (m *Metalake) Role(ctx context.Context, name string) (*Role, error) {
	if err := catalog.CheckName("role", name); err != nil {
		return nil, err
	}
	role, err := loaders.Named(ctx, m.lake.view, record.Roles, name)
	return m.lake.role(role), err
}

// Roles lists the roles by name.
func (m *Metalake) Roles(ctx context.Context, first int, after *string) (*MetalakeRoleConnection, error) {
	return indexed("roles", m.lake.view, record.Roles.Names(), rolePosition, func(ctx context.Context, ids []catalog.ID) ([]*Role, error) {
		roles, err := loaders.ByID(ctx, m.lake.view, record.Roles, ids)
		return loaders.Each(roles, m.lake.role), err
	}).page(ctx, first, after)
}

// CallerCanAlter reports whether the caller may delete the role or give it away.
func (r *Role) CallerCanAlter() bool { return r.rights.May(authz.Alter) }

// Members lists the role's users and groups by name.
func (r *Role) Members(ctx context.Context, first int, after *string) (*MetalakePrincipalConnection, error) {
	if err := Require(r, authz.ReadMembers); err != nil {
		return nil, err
	}
	position := func(member *catalog.Principal) string { return record.MemberPosition(*member) }
	admit := func(_ context.Context, members []catalog.Principal) ([]*catalog.Principal, error) {
		return loaders.Each(members, func(member catalog.Principal) *catalog.Principal { return &member }), nil
	}
	return indexed("members", r.lake.view, record.Members(r.ID), position, admit).page(ctx, first, after)
}

// Rights returns the caller's rights on the role.
func (r *Role) Rights() rights.Rights { return r.rights }

func (r *Role) String() string { return fmt.Sprintf("role %q", r.Name) }
