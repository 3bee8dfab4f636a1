package govern

import (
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
	if err := in.Securable.Check(in.Metalake); err != nil {
		return nil, err
	}
	if err := in.Owner.Check(); err != nil {
		return nil, err
	}
	var target *securable
	result, err := s.commit(ctx, caller, "setSecurableOwner", in.Request, func(c *change) (err error) {
		target, err = c.securable(ctx, authz.Own, in.Securable)
		if err != nil {
			return err
		}
		if target.owner != in.Owner {
			target.giveTo(in.Owner)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Ownership{Securable: target.Securable, Owner: in.Owner, Revision: result.Revision}, nil
}

func (c *change) giveObject(node *catalog.Node, owner catalog.Principal) {
	given := *node.Object
	given.Owner = owner
	c.modified(&given.Audit)
	c.batch.SaveObject(node.Object, &given)
	c.log(objectItem(node), describeObject(node.Object), describeObject(&given))
}

func (c *change) giveMetalake(owner catalog.Principal) {
	metalake := c.subject.Metalake
	given := *metalake
	given.Owner = owner
	c.modified(&given.Audit)
	c.saveMetalake(metalake, &given)
}

func (c *change) givePolicy(policy *catalog.Policy, owner catalog.Principal) {
	given := *policy
	given.Owner = owner
	c.modified(&given.Audit)
	c.savePolicy(policy, &given)
}

func (c *change) giveTag(tag *catalog.Tag, owner catalog.Principal) {
	given := *tag
	given.Owner = owner
	c.updateTag(tag, given, describeTag(tag), describeTag(&given))
}
