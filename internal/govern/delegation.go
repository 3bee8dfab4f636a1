package govern

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// These checks let the steward of a catalog or schema do there what otherwise needs ENFORCE_POLICY on the metalake.

func (c *change) permitNewPolicy(ctx context.Context, definition *catalog.Definition) error {
	r, err := c.delegation.ToCreate(ctx, definition)
	if err != nil {
		return err
	}
	return c.permit(r, authz.Create, named("policy", definition.Name))
}

// permitAltering checks giving a policy a definition. To delete it, that is the one which it has.
func (c *change) permitAltering(ctx context.Context, policy *catalog.Policy, next *catalog.Definition) error {
	r, err := c.delegation.ToAlter(ctx, policy, next)
	if err != nil {
		return err
	}
	return c.permit(r, authz.Alter, named("policy", policy.Name))
}

// policiesToAlter returns the named policies, each once, if the caller may change them all as they stand.
func (c *change) policiesToAlter(ctx context.Context, names ...string) ([]*catalog.Policy, error) {
	policies, err := c.policies(ctx, authz.Read, names...)
	if err != nil {
		return nil, err
	}
	for _, policy := range policies {
		if err := c.permitAltering(ctx, policy, &policy.Definition); err != nil {
			return nil, err
		}
	}
	return policies, nil
}

// permitApplying checks putting a policy or a tag on an object, or taking it off.
func (c *change) permitApplying(ctx context.Context, r rights.Rights, what string, object *catalog.Node, brings ...*catalog.Policy) error {
	r, err := c.delegation.ToApply(ctx, r, brings, object)
	if err != nil {
		return err
	}
	return c.permit(r, authz.Apply, what)
}

// policiesToApply returns the named policies, each once, if the caller may attach them all to an object.
func (c *change) policiesToApply(ctx context.Context, object *catalog.Node, names ...string) ([]*catalog.Policy, error) {
	policies, err := c.policies(ctx, authz.Read, names...)
	if err != nil {
		return nil, err
	}
	for _, policy := range policies {
		if err := c.permitApplying(ctx, c.subject.OnPolicy(policy), named("policy", policy.Name), object, policy); err != nil {
			return nil, err
		}
	}
	return policies, nil
}

// permitTagging checks putting tags on an object, or taking them off.
func (c *change) permitTagging(ctx context.Context, object *catalog.Node, tags ...*catalog.Tag) error {
	for _, tag := range tags {
		attachments, err := c.policiesOf(ctx, tag)
		if err != nil {
			return err
		}
		brings := loaders.Each(attachments, func(attachment tagPolicy) *catalog.Policy { return attachment.policy })
		onTag := c.subject.OnTagToChange(tag, slices.ContainsFunc(brings, (*catalog.Policy).Enforcing))
		if err := c.permitApplying(ctx, onTag, named("tag", tag.Name), object, brings...); err != nil {
			return err
		}
	}
	return nil
}
