package govern

import (
	"cmp"
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

// SetSecurableOwnerInput names something and its new owner.
type SetSecurableOwnerInput struct {
	Request
	Securable SecurableRef
	Owner     catalog.Principal
}

// An Ownership is the result of giving something away.
type Ownership struct {
	Securable catalog.Securable
	Owner     catalog.Principal
	Revision  int64
}

// SetOwner gives something to another owner.
func (s *Service) SetOwner(ctx context.Context, caller *catalog.Caller, in SetSecurableOwnerInput) (*Ownership, error) {
	if err := cmp.Or(in.Securable.check(in.Metalake), in.Owner.Check()); err != nil {
		return nil, err
	}
	var target *securable
	result, err := s.commit(ctx, caller, "setSecurableOwner", in.Request, func(c *change) (err error) {
		if target, err = c.securable(ctx, authz.Own, in.Securable); err == nil && target.owner != in.Owner {
			target.giveTo(in.Owner)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Ownership{target.Securable, in.Owner, result.Revision}, nil
}
