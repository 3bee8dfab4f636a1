package rights

import (
	"context"
	"slices"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// A Resolver makes subjects, as they are at one time.
type Resolver struct {
	View       *loaders.View
	Authorizer *authz.Authorizer
	Now        time.Time
	AnyCase    bool // a user also has what is stored under other spellings of their name and groups
}

// Subject resolves a caller, in a number of commands that does not depend on how many groups and roles they have.
func (r Resolver) Subject(ctx context.Context, caller *catalog.Caller) (*Subject, error) {
	view := r.View
	metalake, err := view.Metalake(ctx)
	if err != nil {
		return nil, err
	}
	readUser := view.User
	if r.AnyCase {
		readUser = view.UserInAnyCase
	}
	stored, err := readUser(ctx, caller.Name)
	if err != nil {
		return nil, err
	}
	s := &Subject{Name: caller.Name, Metalake: metalake, Stored: stored, AnyCase: r.AnyCase, authorizer: r.Authorizer, admin: caller.IsServiceAdmin}
	// One request can resolve hundreds of users.
	const groupBytes = 256
	if err := memory.Charge(ctx, (len(caller.Groups)+len(stored.Groups))*groupBytes+4*len(stored.Attributes)); err != nil {
		return nil, err
	}
	s.Principals = PrincipalsOf(caller.Name, caller.Groups, stored.Groups)
	members, err := r.Spellings(ctx, s.Principals)
	if err != nil {
		return nil, err
	}
	s.Roles, s.Expiries, err = view.RolesOf(ctx, members, r.Now)
	if err != nil {
		return nil, err
	}
	s.Grants, err = view.GrantsOf(ctx, s.Roles)
	if err != nil {
		return nil, err
	}
	s.top = s.descend(authz.Facts{}, catalog.MetalakeSecurable, metalake.ID, metalake.Owner, authz.OwnsMetalake)
	return s, nil
}

// Spellings returns the names under which some principals may be members of roles.
func (r Resolver) Spellings(ctx context.Context, principals []catalog.Principal) ([]catalog.Principal, error) {
	if !r.AnyCase {
		return principals, nil
	}
	return r.View.MembersInAnyCase(ctx, principals)
}

// PrincipalsOf returns the user, then each of the groups and public, once.
func PrincipalsOf(user string, groups ...[]string) []catalog.Principal {
	names := append(slices.Concat(groups...), catalog.PublicGroup)
	slices.Sort(names)
	principals := append(make([]catalog.Principal, 0, 1+len(names)), catalog.Principal{Type: catalog.UserPrincipal, Name: user})
	for _, name := range slices.Compact(names) {
		principals = append(principals, catalog.Principal{Type: catalog.GroupPrincipal, Name: name})
	}
	return principals
}
