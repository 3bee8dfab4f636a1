package query

import (
	"context"
	"fmt"
	"time"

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
type MetalakePrincipalConnection struct{ *Page[*catalog.Member] }

// A MetalakePrincipalEdge is one of a page of members.
type MetalakePrincipalEdge struct {
	Edge[*catalog.Principal]
	ExpiresAt *time.Time
}

// Nodes returns the users and groups.
func (c *MetalakePrincipalConnection) Nodes() []*catalog.Principal {
	return loaders.Each(c.Page.Nodes, func(member *catalog.Member) *catalog.Principal { return &member.Principal })
}

// Edges returns the users and groups, each with the end of their membership.
func (c *MetalakePrincipalConnection) Edges() []*MetalakePrincipalEdge {
	return loaders.Each(c.Page.Edges(), func(member *Edge[*catalog.Member]) *MetalakePrincipalEdge {
		edge := &MetalakePrincipalEdge{Edge: Edge[*catalog.Principal]{Cursor: member.Cursor, Node: &member.Node.Principal}}
		if !member.Node.ExpiresAt.IsZero() {
			edge.ExpiresAt = &member.Node.ExpiresAt
		}
		return edge
	})
}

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

// Metalake returns the name of the role's metalake.
func (r *Role) Metalake() string { return r.lake.subject.Metalake.Name }

// CallerCanAlter reports whether the caller may delete the role or give it away.
func (r *Role) CallerCanAlter() bool { return r.rights.May(authz.Alter) }

// Members lists the role's users and groups by name, without those whose membership has expired.
func (r *Role) Members(ctx context.Context, first int, after *string) (*MetalakePrincipalConnection, error) {
	if err := Require(r, authz.ReadMembers); err != nil {
		return nil, err
	}
	position := func(member *catalog.Member) string { return record.MemberPosition(member.Principal) }
	isCurrent := func(member *catalog.Member) bool { return !member.ExpiredAt(r.lake.now) }
	admit := func(_ context.Context, members []catalog.Member) ([]*catalog.Member, error) {
		return keep(loaders.Each(members, func(member catalog.Member) *catalog.Member { return &member }), isCurrent), nil
	}
	page, err := indexed("members", r.lake.view, record.Members(r.ID), position, admit).page(ctx, first, after)
	if err != nil {
		return nil, err
	}
	return &MetalakePrincipalConnection{page}, nil
}

// Rights returns the caller's rights on the role.
func (r *Role) Rights() rights.Rights { return r.rights }

func (r *Role) String() string { return fmt.Sprintf("role %q", r.Name) }
