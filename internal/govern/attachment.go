package govern

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// AssociatePoliciesInput names policies to attach to and detach from one object.
type AssociatePoliciesInput struct {
	Request
	Object                          catalog.Ref
	PoliciesToAdd, PoliciesToRemove []string
}

// AssociatePolicies attaches and detaches all the policies, or none.
func (s *Service) AssociatePolicies(ctx context.Context, caller *catalog.Caller, in AssociatePoliciesInput) (*Result, error) {
	path, err := in.Object.Path()
	if err != nil {
		return nil, err
	}
	if err := checkAddAndRemove("policy", in.PoliciesToAdd, in.PoliciesToRemove); err != nil {
		return nil, err
	}
	if err := path.CheckCarrier(); err != nil {
		return nil, err
	}
	return s.commit(ctx, caller, "associatePolicies", in.Request, func(c *change) error {
		node, err := c.object(ctx, path, authz.Describe)
		if err != nil {
			return err
		}
		c.ids = append(c.ids, node.ID())
		add, err := c.policiesToApply(ctx, node, in.PoliciesToAdd...)
		if err != nil {
			return err
		}
		remove, err := c.policiesToApply(ctx, node, in.PoliciesToRemove...)
		if err != nil {
			return err
		}
		scope, err := c.view.Scope(ctx, node)
		if err != nil {
			return err
		}
		var attached []*catalog.Policy
		for _, effective := range scope.Effective(node) {
			if !effective.Inherited {
				attached = append(attached, effective.Policy)
			} else if holds(remove, effective.Policy) {
				if effective.Sources[0].Kind == catalog.FromGlobal {
					return catalog.Errorf(catalog.Conflict,
						"policy %q reaches %s because it is global; update the policy instead",
						effective.Policy.Name, node.Path().FullName())
				}
				return catalog.Errorf(catalog.Conflict, "policy %q reaches %s from %s; detach it there",
					effective.Policy.Name, node.Path().FullName(), c.describeSource(effective.Sources[0]))
			}
		}
		kept := without(attached, func(policy *catalog.Policy) bool { return holds(remove, policy) })
		return c.setAttached(node, attached, distinct(append(kept, add...), policyID))
	})
}

// setAttached replaces the policies that are attached to an object.
func (c *change) setAttached(node *catalog.Node, before, after []*catalog.Policy) error {
	if slices.Equal(policyNames(before), policyNames(after)) {
		return nil
	}
	if err := checkAttachable(node.String(), after); err != nil {
		return err
	}
	object := *node.Object
	object.Policies = loaders.Each(after, policyID)
	c.batch.SaveObject(node.Object, &object)
	node.Object = &object // a bundle goes on to its tags
	item := withLinks(objectItem(node), loaders.Each(differing(before, after), policyLink))
	c.log(item, fields{"policies": policyNames(before)}, fields{"policies": policyNames(after)})
	return nil
}

// checkAttachable refuses more policies than one object or tag may have.
func checkAttachable(what string, policies []*catalog.Policy) error {
	others := len(without(policies, (*catalog.Policy).Enforcing))
	if most := max(others, len(policies)-others); most > catalog.MaxPoliciesPerObject {
		return catalog.Errorf(catalog.LimitExceeded,
			"%s would have %d policies attached; the limit is %d enforcing ones and as many others",
			what, len(policies), catalog.MaxPoliciesPerObject)
	}
	return nil
}

func (c *change) describeSource(source catalog.Source) string {
	switch {
	case source.Kind == catalog.FromObject:
		return c.describeAncestor(source.Node)
	case c.subject.OnTag(source.Tag).Visible():
		return named("tag", source.Tag.Name)
	}
	return "a tag"
}

func (c *change) describeAncestor(node *catalog.Node) string {
	if !c.subject.OnObject(node).Visible() {
		return "an object above it"
	}
	return node.String()
}

func policyID(policy *catalog.Policy) catalog.ID { return policy.ID }

func holds(policies []*catalog.Policy, policy *catalog.Policy) bool {
	return slices.ContainsFunc(policies, func(other *catalog.Policy) bool { return other.ID == policy.ID })
}

func policyNames(policies []*catalog.Policy) []string {
	names := loaders.Each(policies, func(policy *catalog.Policy) string { return policy.Name })
	slices.Sort(names)
	return names
}
