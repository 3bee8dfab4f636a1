package govern

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// AssociateTagPoliciesInput names policies to attach to and detach from a tag, for one value or for any.
type AssociateTagPoliciesInput struct {
	Request
	Tag                             string
	Value                           *string
	PoliciesToAdd, PoliciesToRemove []string

	// EveryValue takes the policies of both lists off the tag for any other value too.
	EveryValue bool
}

// A tagPolicy is an attachment to a tag, with its policy at hand.
type tagPolicy struct {
	policy *catalog.Policy
	value  catalog.TagValue
}

// AssociateTagPolicies attaches and detaches all the policies, or none.
func (s *Service) AssociateTagPolicies(ctx context.Context, caller *catalog.Caller, in AssociateTagPoliciesInput) (*Result, error) {
	if err := catalog.CheckName("tag", in.Tag); err != nil {
		return nil, err
	}
	value, err := catalog.NewTagValue(in.Value)
	if err != nil {
		return nil, err
	}
	if err := checkAddAndRemove("policy", in.PoliciesToAdd, in.PoliciesToRemove); err != nil {
		return nil, err
	}
	return s.commit(ctx, caller, "associateTagPolicies", in.Request, func(c *change) error {
		tag, err := one(c.tags(ctx, authz.Attach, in.Tag))
		if err != nil {
			return err
		}
		c.ids = append(c.ids, tag.ID)
		add, err := c.policies(ctx, authz.Apply, in.PoliciesToAdd...)
		if err != nil {
			return err
		}
		remove, err := c.policies(ctx, authz.Apply, in.PoliciesToRemove...)
		if err != nil {
			return err
		}
		before, err := c.policiesOf(ctx, tag)
		if err != nil {
			return err
		}
		after := without(before, func(a tagPolicy) bool {
			if a.value == value {
				return holds(remove, a.policy)
			}
			return in.EveryValue && (holds(remove, a.policy) || holds(add, a.policy))
		})
		for _, policy := range add {
			after = append(after, tagPolicy{policy, value})
		}
		return c.setTagPolicies(tag, before, distinct(after, tagPolicy.stored))
	})
}

func (a tagPolicy) stored() catalog.TagAttachment {
	return catalog.TagAttachment{Policy: a.policy.ID, Value: a.value}
}

// policiesOf returns a tag's attachments, but for those of deleted policies.
func (c *change) policiesOf(ctx context.Context, tag *catalog.Tag) ([]tagPolicy, error) {
	ids := loaders.Each(tag.Attachments, func(a catalog.TagAttachment) catalog.ID { return a.Policy })
	policies, err := loaders.ByID(ctx, c.view, record.Policies, ids)
	if err != nil {
		return nil, err
	}
	var attachments []tagPolicy
	for i, policy := range policies {
		if policy != nil {
			attachments = append(attachments, tagPolicy{policy, tag.Attachments[i].Value})
		}
	}
	return attachments, nil
}

// setTagPolicies replaces the attachments of a tag.
func (c *change) setTagPolicies(tag *catalog.Tag, before, after []tagPolicy) error {
	if slices.Equal(before, after) {
		return nil
	}
	policies := loaders.Each(after, func(a tagPolicy) *catalog.Policy { return a.policy })
	if err := checkAttachable(named("tag", tag.Name), policies); err != nil {
		return err
	}
	next := *tag
	next.Attachments = loaders.Each(after, tagPolicy.stored)
	links := loaders.Each(differing(before, after), func(a tagPolicy) catalog.Link { return policyLink(a.policy) })
	c.updateTag(tag, next, describeTagPolicies(before), describeTagPolicies(after), links...)
	return nil
}

func describeTagPolicies(attachments []tagPolicy) fields {
	return fields{"attachedPolicies": loaders.Each(attachments, func(a tagPolicy) fields {
		return fields{"policy": a.policy.Name, "value": a.value.Text()}
	})}
}
