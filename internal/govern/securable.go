package govern

import (
	"context"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// SecurableRef names something that has an owner. Name may be nil for the metalake.
type SecurableRef struct {
	Type catalog.SecurableType
	Name *string
}

// A securable is what a SecurableRef led to.
type securable struct {
	catalog.Securable // spelled as registered
	id                catalog.ID
	owner             catalog.Principal
	giveTo            func(catalog.Principal)
}

// Check refuses a reference that cannot name anything in the metalake.
func (ref SecurableRef) Check(metalake string) error {
	_, isObject := ref.Type.ObjectType()
	switch {
	case ref.Type == catalog.MetalakeSecurable:
		if ref.Name != nil && catalog.Fold(*ref.Name) != catalog.Fold(metalake) {
			return catalog.Errorf(catalog.BadInput,
				"nothing crosses from metalake %q to %.300q; leave the name out", metalake, *ref.Name)
		}
		return nil
	case ref.Name == nil:
		return catalog.Errorf(catalog.BadInput, "a securable of type %s needs a name", ref.Type)
	case isObject:
		_, err := ref.path()
		return err
	}
	return catalog.CheckName(strings.ToLower(string(ref.Type)), *ref.Name)
}

func (ref SecurableRef) path() (catalog.Path, error) {
	return catalog.Ref{Type: catalog.ObjectType(ref.Type), FullName: *ref.Name}.Path()
}

// securables returns what checked references name, if the caller may do the action to all of them.
func (c *change) securables(ctx context.Context, action authz.Action, refs ...SecurableRef) ([]*securable, error) {
	if err := c.preload(ctx, refs); err != nil {
		return nil, err
	}
	found := make([]*securable, len(refs))
	for i, ref := range refs {
		var err error
		found[i], err = c.securable(ctx, action, ref)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// preload reads in batches what securable will ask for one at a time.
func (c *change) preload(ctx context.Context, refs []SecurableRef) error {
	var paths []catalog.Path
	names := map[catalog.SecurableType][]string{}
	for _, ref := range refs {
		if _, isObject := ref.Type.ObjectType(); isObject {
			path, _ := ref.path()
			paths = append(paths, path)
		} else if ref.Name != nil {
			names[ref.Type] = append(names[ref.Type], *ref.Name)
		}
	}
	if _, err := c.view.Resolve(ctx, paths); err != nil {
		return err
	}
	if _, err := loaders.ByName(ctx, c.view, record.Policies, names[catalog.PolicySecurable]...); err != nil {
		return err
	}
	_, err := loaders.ByName(ctx, c.view, record.Tags, names[catalog.TagSecurable]...)
	return err
}

func (c *change) securable(ctx context.Context, action authz.Action, ref SecurableRef) (*securable, error) {
	switch ref.Type {
	case catalog.MetalakeSecurable:
		return c.metalakeSecurable(action)
	case catalog.PolicySecurable:
		return c.policySecurable(ctx, action, *ref.Name)
	case catalog.TagSecurable:
		return c.tagSecurable(ctx, action, *ref.Name)
	case catalog.RoleSecurable:
		return c.roleSecurable(ctx, action, *ref.Name)
	}
	path, _ := ref.path()
	node, err := c.object(ctx, path, action)
	if err != nil {
		return nil, err
	}
	giveTo := func(owner catalog.Principal) { c.giveObject(node, owner) }
	return &securable{Securable: node.Securable(), id: node.ID(), owner: node.Object.Owner, giveTo: giveTo}, nil
}

func (c *change) metalakeSecurable(action authz.Action) (*securable, error) {
	metalake := c.subject.Metalake
	if err := c.require(c.subject.OnMetalake(), action, named("metalake", metalake.Name)); err != nil {
		return nil, err
	}
	giveTo := func(owner catalog.Principal) { c.giveMetalake(owner) }
	return &securable{
		Securable: catalog.Securable{Type: catalog.MetalakeSecurable, Name: metalake.Name},
		id:        metalake.ID,
		owner:     metalake.Owner,
		giveTo:    giveTo,
	}, nil
}

func (c *change) policySecurable(ctx context.Context, action authz.Action, name string) (*securable, error) {
	policy, err := one(c.policies(ctx, action, name))
	if err != nil {
		return nil, err
	}
	giveTo := func(owner catalog.Principal) { c.givePolicy(policy, owner) }
	return &securable{
		Securable: catalog.Securable{Type: catalog.PolicySecurable, Name: policy.Name},
		id:        policy.ID,
		owner:     policy.Owner,
		giveTo:    giveTo,
	}, nil
}

func (c *change) tagSecurable(ctx context.Context, action authz.Action, name string) (*securable, error) {
	tag, err := one(c.tags(ctx, action, name))
	if err != nil {
		return nil, err
	}
	giveTo := func(owner catalog.Principal) { c.giveTag(tag, owner) }
	return &securable{
		Securable: catalog.Securable{Type: catalog.TagSecurable, Name: tag.Name},
		id:        tag.ID,
		owner:     tag.Owner,
		giveTo:    giveTo,
	}, nil
}

func (c *change) roleSecurable(ctx context.Context, action authz.Action, name string) (*securable, error) {
	role, err := c.role(ctx, action, name)
	if err != nil {
		return nil, err
	}
	giveTo := func(owner catalog.Principal) {
		given := *role
		given.Owner = owner
		c.updateRole(given, describeRole(role), describeRole(&given))
	}
	return &securable{
		Securable: catalog.Securable{Type: catalog.RoleSecurable, Name: role.Name},
		id:        role.ID,
		owner:     role.Owner,
		giveTo:    giveTo,
	}, nil
}
