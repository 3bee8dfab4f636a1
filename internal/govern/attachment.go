package govern

import (
	"cmp"
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/record"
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
	if err := cmp.Or(err, checkAddAndRemove("policy", in.PoliciesToAdd, in.PoliciesToRemove)); err != nil {
		return nil, err
	}
	if path.Type == catalog.Column {
		return nil, catalog.Errorf(catalog.BadInput, "%s cannot carry a policy; attach it to the table, whose columns inherit it", path)
	}
	return s.commit(ctx, caller, "associatePolicies", in.Request, func(c *change) error {
		node, err := c.object(ctx, path, authz.Describe)
		if err != nil {
			return err
		}
		c.ids = append(c.ids, node.ID())
		add, err := c.policies(ctx, authz.Apply, in.PoliciesToAdd...)
		if err != nil {
			return err
		}
		remove, err := c.policies(ctx, authz.Apply, in.PoliciesToRemove...)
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
				return catalog.Errorf(catalog.Conflict, "policy %q reaches %s from %s; detach it there",
					effective.Policy.Name, node.Path().FullName(), c.describeSource(effective.Sources[0]))
			}
		}
		kept := slices.DeleteFunc(slices.Clone(attached), func(policy *catalog.Policy) bool { return holds(remove, policy) })
		return c.setAttached(node, attached, distinct(append(kept, add...), policyID))
	})
}

// setAttached replaces the policies that are attached to an object.
func (c *change) setAttached(node *catalog.Node, before, after []*catalog.Policy) error {
	if slices.Equal(policyNames(before), policyNames(after)) {
		return nil
	}
	if len(after) > catalog.MaxPoliciesPerObject {
		return catalog.Errorf(catalog.LimitExceeded, "%s would have %d policies attached; the limit is %d", node, len(after), catalog.MaxPoliciesPerObject)
	}
	object := *node.Object
	object.Policies = loaders.Each(after, policyID)
	c.batch.SaveObject(node.Object, &object)
	c.log(objectItem(node), members{"policies": policyNames(before)}, members{"policies": policyNames(after)})
	return nil
}

func (c *change) describeSource(source catalog.Source) string {
	if !c.subject.OnObject(source.Node).Visible() {
		return "an object above it"
	}
	return source.Node.String()
}

// countAttachments counts what a policy is attached to. Dropped objects are told apart
// only in the first chunk, as that is enough to know whether there are any.
func (c *change) countAttachments(ctx context.Context, policy *catalog.Policy) (int, error) {
	count := 0
	for entries, err := range loaders.Chunks(ctx, c.view, loaders.Span[catalog.ID]{Prefix: record.Attached(policy.ID)}, catalog.MaxBatch) {
		if err != nil {
			return 0, err
		}
		if count > 0 {
			count += len(entries)
			continue
		}
		nodes, err := c.view.Nodes(ctx, loaders.Values(entries))
		if err != nil {
			return 0, err
		}
		count = len(slices.DeleteFunc(nodes, func(node *catalog.Node) bool { return node == nil }))
	}
	return count, nil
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
