package govern

import (
	"context"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// RollbackPolicyInput names a policy and one of its versions.
type RollbackPolicyInput struct {
	Request
	Name            string
	ToVersion       int
	ExpectedVersion *int
	ExpectedID      *string
}

// RollbackPolicy updates a policy to all that an old version had but its name.
func (s *Service) RollbackPolicy(ctx context.Context, caller *catalog.Caller, in RollbackPolicyInput) (*Result, error) {
	if err := catalog.CheckName("policy", in.Name); err != nil {
		return nil, err
	}
	return s.commit(ctx, caller, "rollbackPolicy", in.Request, func(c *change) error {
		policy, err := one(c.policiesToAlter(ctx, in.Name))
		if err != nil {
			return err
		}
		if err := expectPolicy(in.Metalake, policy, in.ExpectedID, in.ExpectedVersion); err != nil {
			return err
		}
		old, err := one(loaders.Fetch(ctx, c.view, []record.Key[catalog.PolicyVersion]{record.Version(policy.ID, in.ToVersion)}))
		if err != nil {
			return err
		}
		if old == nil {
			return catalog.Errorf(catalog.NotFound,
				"policy %q has no version %d; it has 1 to %d", policy.Name, in.ToVersion, policy.Version)
		}
		old.Name = policy.Name
		return c.redefine(ctx, policy, old.Definition)
	})
}
