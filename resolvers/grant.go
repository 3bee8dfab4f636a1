package resolvers

import (
	"context"

	"github.com/precept-gql/precept/internal/govern"
)

func (m mutations) GrantPrivileges(ctx context.Context, input govern.ChangePrivilegesInput) (*govern.Result, error) {
	return m.writes.GrantPrivileges(ctx, caller(ctx), input)
}

func (m mutations) RevokePrivileges(ctx context.Context, input govern.ChangePrivilegesInput) (*govern.Result, error) {
	return m.writes.RevokePrivileges(ctx, caller(ctx), input)
}

func (m mutations) SetSecurableOwner(ctx context.Context, input govern.SetSecurableOwnerInput) (*govern.Ownership, error) {
	return m.writes.SetOwner(ctx, caller(ctx), input)
}
