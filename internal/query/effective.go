package query

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// shareScopeLoader gives the objects one scope loader, so that what they inherit is read for all at once. It passes over nil.
func (l *lake) shareScopeLoader(objects []*Object) []*Object {
	nodes := make([]*catalog.Node, 0, len(objects))
	for _, o := range objects {
		if o != nil {
			nodes = append(nodes, o.node)
		}
	}
	loader := l.view.NewScopeLoader(nodes)
	for _, o := range objects {
		if o != nil {
			o.scopeLoader = loader
		}
	}
	return objects
}

// An EffectivePolicy is a policy that the caller may read, as it reaches one object.
type EffectivePolicy struct {
	reach   *catalog.EffectivePolicy
	policy  *Policy
	object  *Object
	details bool
}

// A PolicySource is where an effective policy comes from.
type PolicySource struct {
	Kind   catalog.SourceKind
	Object *Object
	Tag    *Tag
}

// An EffectivePolicyFilter narrows a list of effective policies.
type EffectivePolicyFilter struct {
	Types     []catalog.PolicyType
	Enabled   *bool
	Inherited *bool
}

// EffectivePolicies returns the policies that reach the object, nearest first.
func (o *Object) EffectivePolicies(ctx context.Context, details bool) ([]*EffectivePolicy, error) {
	scope, err := o.scopeLoader.Load(ctx)
	if err != nil {
		return nil, err
	}
	// With a warm cache, nothing else would notice that the request has ended.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	reaching := scope.Effective(o.node)
	values := make([]EffectivePolicy, len(reaching)) // one allocation for them all
	effective := make([]*EffectivePolicy, 0, len(reaching))
	for i := range reaching {
		if policy := o.lake.sharedPolicy(reaching[i].Policy); policy != nil {
			values[i] = EffectivePolicy{reach: &reaching[i], policy: policy, object: o, details: details}
			effective = append(effective, &values[i])
		}
	}
	return effective, nil
}

// EffectivePoliciesWhere returns the effective policies that pass the filter.
func (o *Object) EffectivePoliciesWhere(ctx context.Context, filter EffectivePolicyFilter) ([]*EffectivePolicy, error) {
	effective, err := o.EffectivePolicies(ctx, true)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(effective, func(e *EffectivePolicy) bool {
		passes := among(filter.Types, e.policy.PolicyType()) &&
			equals(filter.Enabled, e.policy.Enabled) &&
			equals(filter.Inherited, e.reach.Inherited)
		return !passes
	}), nil
}

// EffectivePolicy returns the named policy, if it reaches the object.
func (o *Object) EffectivePolicy(ctx context.Context, name string) (*EffectivePolicy, error) {
	effective, err := o.EffectivePolicies(ctx, true)
	if err != nil {
		return nil, err
	}
	for _, e := range effective {
		if catalog.Fold(e.Name()) == catalog.Fold(name) {
			return e, nil
		}
	}
	return nil, nil
}

// Name returns the name of the policy.
func (e *EffectivePolicy) Name() string { return e.policy.Name }

// Inherited reports, with details, whether the policy is not attached to the object itself.
func (e *EffectivePolicy) Inherited() *bool {
	if !e.details {
		return nil
	}
	return &e.reach.Inherited
}

// Sources returns, with details, every way by which the policy arrives.
func (e *EffectivePolicy) Sources() []*PolicySource {
	if !e.details {
		return nil
	}
	return loaders.Each(e.reach.Sources, func(source catalog.Source) *PolicySource {
		return &PolicySource{Kind: source.Kind, Object: e.object.above(source.Node), Tag: e.object.lake.tag(source.Tag)}
	})
}

// Policy returns, with details, the policy itself.
func (e *EffectivePolicy) Policy() *Policy {
	if !e.details {
		return nil
	}
	return e.policy
}

// Rights returns the caller's rights on the policy.
func (e *EffectivePolicy) Rights() rights.Rights { return e.policy.rights }

func (e *EffectivePolicy) String() string { return e.policy.String() }
