package govern

import (
	"context"
	"reflect"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// CreatePolicyInput describes a new policy.
type CreatePolicyInput struct {
	Request
	catalog.Definition
}

// A PolicyUpdate changes the members that are not nil.
type PolicyUpdate struct {
	Request
	Name            string
	NewName         *string
	Comment         **string // points to nil to clear the comment
	Enabled         *bool
	Priority        *int
	Global          *bool
	Content         *catalog.PolicyContent
	ExpectedVersion *int
	ExpectedID      *string
}

// SetPoliciesEnabledInput names policies to enable or disable.
type SetPoliciesEnabledInput struct {
	Request
	Names   []string
	Enabled bool
}

// DeletePolicyInput names a policy to delete.
type DeletePolicyInput struct {
	Request
	Name             string
	OnlyIfUnattached bool
	ExpectedID       *string
}

// CreatePolicy creates a policy that the caller owns.
func (s *Service) CreatePolicy(ctx context.Context, caller *catalog.Caller, in CreatePolicyInput) (*Result, error) {
	if err := in.Normalize(); err != nil {
		return nil, err
	}
	if err := checkContent(ctx, &in.Content); err != nil {
		return nil, err
	}
	return s.commit(ctx, caller, "createPolicy", in.Request, func(c *change) error {
		_, err := c.createPolicy(ctx, in.Definition)
		return err
	})
}

func (c *change) createPolicy(ctx context.Context, definition catalog.Definition) (*catalog.Policy, error) {
	if err := c.permitNewPolicy(ctx, &definition); err != nil {
		return nil, err
	}
	if err := checkFree(ctx, c, record.Policies, definition.Name); err != nil {
		return nil, err
	}
	if err := c.checkGlobal(ctx, nil, &definition); err != nil {
		return nil, err
	}
	policy := &catalog.Policy{ID: newID(), Definition: definition, Version: 1, Owner: c.caller.Principal(), Audit: c.created()}
	c.ids = append(c.ids, policy.ID)
	c.savePolicy(nil, policy)
	return policy, nil
}

// UpdatePolicy makes a new version of a policy, unless nothing changes.
func (s *Service) UpdatePolicy(ctx context.Context, caller *catalog.Caller, in PolicyUpdate) (*Result, error) {
	if err := catalog.CheckName("policy", in.Name); err != nil {
		return nil, err
	}
	if in.Content != nil {
		if err := checkContent(ctx, in.Content); err != nil {
			return nil, err
		}
	}
	return s.commit(ctx, caller, "updatePolicy", in.Request, func(c *change) error {
		policy, err := one(c.policiesToAlter(ctx, in.Name))
		if err != nil {
			return err
		}
		if err := expectPolicy(in.Metalake, policy, in.ExpectedID, in.ExpectedVersion); err != nil {
			return err
		}
		definition := policy.Definition
		assign(&definition.Name, in.NewName)
		assign(&definition.Comment, in.Comment)
		assign(&definition.Enabled, in.Enabled)
		assign(&definition.Priority, in.Priority)
		assign(&definition.Global, in.Global)
		assign(&definition.Content, in.Content)
		if err := definition.CheckLabels(); err != nil {
			return err
		}
		if err := definition.CheckGlobal(); err != nil {
			return err
		}
		return c.redefine(ctx, policy, definition)
	})
}

// SetPoliciesEnabled enables or disables all the policies, or none.
func (s *Service) SetPoliciesEnabled(ctx context.Context, caller *catalog.Caller, in SetPoliciesEnabledInput) (*Result, error) {
	if err := checkNames("policy", in.Names); err != nil {
		return nil, err
	}
	return s.commit(ctx, caller, "setPoliciesEnabled", in.Request, func(c *change) error {
		policies, err := c.policiesToAlter(ctx, in.Names...)
		if err != nil {
			return err
		}
		for _, policy := range policies {
			definition := policy.Definition
			definition.Enabled = in.Enabled
			if err := c.redefine(ctx, policy, definition); err != nil {
				return err
			}
		}
		return nil
	})
}

// DeletePolicy deletes a policy, which detaches it everywhere.
func (s *Service) DeletePolicy(ctx context.Context, caller *catalog.Caller, in DeletePolicyInput) (*Deletion, error) {
	if err := catalog.CheckName("policy", in.Name); err != nil {
		return nil, err
	}
	var attachments int
	result, err := s.commit(ctx, caller, "deletePolicy", in.Request, func(c *change) error {
		policy, err := one(c.policiesToAlter(ctx, in.Name))
		if err != nil {
			return err
		}
		if err := expectPolicy(in.Metalake, policy, in.ExpectedID, nil); err != nil {
			return err
		}
		attachments, err = c.view.CountAttachments(ctx, policy.ID)
		if err != nil {
			return err
		}
		if in.OnlyIfUnattached && attachments > 0 {
			return catalog.Errorf(catalog.Conflict,
				"policy %q is still attached; detach it first, or leave out onlyIfUnattached", policy.Name)
		}
		c.ids = append(c.ids, policy.ID)
		c.removePolicy(policy)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Deletion{
		DeletedID:     catalog.PolicyKey(in.Metalake, result.IDs[0]),
		DetachedCount: attachments,
		Revision:      result.Revision,
	}, nil
}

// policies returns the named policies, each once, if the caller may do the action to all.
func (c *change) policies(ctx context.Context, action authz.Action, names ...string) ([]*catalog.Policy, error) {
	names = distinct(names, catalog.Fold)
	policies, err := loaders.ByName(ctx, c.view, record.Policies, names...)
	if err != nil {
		return nil, err
	}
	return requireEach(c, record.Policies, c.subject.OnPolicy, action, names, loaders.Each(policies, c.ifOfKnownType))
}

func (c *change) ifOfKnownType(policy *catalog.Policy) *catalog.Policy {
	if policy == nil || c.types != nil && !slices.Contains(c.types, policy.PolicyType()) {
		return nil
	}
	return policy
}

// redefine gives a policy a normalized definition as its next version, unless it has that one already.
func (c *change) redefine(ctx context.Context, policy *catalog.Policy, definition catalog.Definition) error {
	c.ids = append(c.ids, policy.ID)
	if reflect.DeepEqual(definition, policy.Definition) {
		return nil
	}
	if err := policy.CheckSuccessor(&definition); err != nil {
		return err
	}
	if err := c.permitAltering(ctx, policy, &definition); err != nil {
		return err
	}
	if catalog.Fold(definition.Name) != catalog.Fold(policy.Name) {
		if err := checkFree(ctx, c, record.Policies, definition.Name); err != nil {
			return err
		}
	}
	if err := c.checkGlobal(ctx, policy, &definition); err != nil {
		return err
	}
	next := *policy
	next.Definition = definition
	next.Version++
	c.modified(&next.Audit)
	c.savePolicy(policy, &next)
	return nil
}
