package query

import (
	"context"
	"fmt"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A Policy is one that the caller may read.
type Policy struct {
	*catalog.Policy
	lake   *lake
	rights rights.Rights
}

// A PolicyFilter narrows a list of policies.
type PolicyFilter struct {
	Search         *string
	SearchComments *bool
	Types          []catalog.PolicyType
	Enabled        *bool
	NotAppliedTo   *catalog.Ref
}

// A PolicyConnection is a page of policies.
type PolicyConnection = Page[*Policy]

// A PolicyEdge is one of a page of policies.
type PolicyEdge = Edge[*Policy]

func (l *lake) policy(policy *catalog.Policy) *Policy {
	if policy == nil {
		return nil
	}
	if r := l.subject.OnPolicy(policy); r.Visible() {
		return &Policy{Policy: policy, lake: l, rights: r}
	}
	return nil
}

// sharedPolicy is policy for one that turns up many times in a response, such as on every table of a page.
func (l *lake) sharedPolicy(policy *catalog.Policy) *Policy {
	l.policiesMu.Lock()
	admitted, known := l.policies[policy]
	l.policiesMu.Unlock()
	if known {
		return admitted
	}
	// This may read a grant from the store, so it is outside the lock.
	admitted = l.policy(policy)
	l.policiesMu.Lock()
	defer l.policiesMu.Unlock()
	if l.policies == nil {
		l.policies = map[*catalog.Policy]*Policy{}
	}
	l.policies[policy] = admitted
	return admitted
}

func (l *lake) policiesByID(ctx context.Context, ids []catalog.ID) ([]*Policy, error) {
	policies, err := loaders.ByID(ctx, l.view, record.Policies, ids)
	return loaders.Each(policies, l.policy), err
}

// Policy returns the named policy.
func (s *Session) Policy(ctx context.Context, metalake, name string) (*Policy, error) {
	policies, errs := s.PoliciesByKey(ctx, []PolicyKey{{Metalake: metalake, Name: name}})
	return policies[0], errs[0]
}

// PoliciesByID returns those of the policies that exist and the caller may read.
func (s *Session) PoliciesByID(ctx context.Context, metalake string, ids []catalog.ID) ([]*Policy, error) {
	l, err := s.lake(ctx, metalake)
	if l == nil {
		return nil, err
	}
	policies, err := l.policiesByID(ctx, ids)
	return present(policies), err
}

// Policies lists the policies that pass the filter, by name.
func (s *Session) Policies(
	ctx context.Context, metalake string, filter *PolicyFilter, first int, after *string,
) (*PolicyConnection, error) {
	const name = "policies"
	if filter == nil {
		filter = &PolicyFilter{}
	}
	passes, err := s.policyTest(ctx, metalake, filter)
	if err != nil {
		return nil, err
	}
	l, err := s.lake(ctx, metalake)
	if err != nil {
		return nil, err
	}
	if l == nil {
		return emptyListing[*Policy](name).page(ctx, first, after)
	}
	position := func(p *Policy) string { return catalog.Fold(p.Name) }
	return indexed(name, l.view, record.Policies.Names(), position, func(ctx context.Context, ids []catalog.ID) ([]*Policy, error) {
		policies, err := l.policiesByID(ctx, ids)
		return keep(policies, passes), err
	}).page(ctx, first, after)
}

func (s *Session) policyTest(ctx context.Context, metalake string, filter *PolicyFilter) (func(*Policy) bool, error) {
	search, applied := "", map[catalog.ID]bool{}
	if filter.Search != nil {
		search = catalog.Fold(*filter.Search)
	}
	if filter.NotAppliedTo != nil {
		object, err := s.Object(ctx, metalake, *filter.NotAppliedTo)
		if object == nil {
			return func(*Policy) bool { return false }, err
		}
		effective, err := object.EffectivePolicies(ctx, false)
		if err != nil {
			return nil, err
		}
		for _, reaching := range effective {
			applied[reaching.policy.Policy.ID] = true
		}
	}
	return func(p *Policy) bool {
		return among(filter.Types, p.PolicyType()) && equals(filter.Enabled, p.Enabled) &&
			filter.finds(p, search) && !applied[p.Policy.ID]
	}, nil
}

// keep sets the items that fail the test to nil.
func keep[T any](items []*T, passes func(*T) bool) []*T {
	for i, item := range items {
		if item != nil && !passes(item) {
			items[i] = nil
		}
	}
	return items
}

// ID returns the id by which clients know the policy.
func (p *Policy) ID() string { return catalog.PolicyKey(p.Metalake(), p.Policy.ID) }

// Metalake returns the name of the policy's metalake.
func (p *Policy) Metalake() string { return p.lake.subject.Metalake.Name }

// Content returns the rules.
func (p *Policy) Content() catalog.Content { return p.Policy.Content.Body() }

// CallerCanAlter reports whether the caller may change the policy.
func (p *Policy) CallerCanAlter(ctx context.Context) (bool, error) {
	r, err := p.lake.delegation().ToAlter(ctx, p.Policy, &p.Definition)
	return r.May(authz.Alter), err
}

// CallerCanApply reports whether the caller may attach and detach the policy somewhere.
func (p *Policy) CallerCanApply(ctx context.Context) (bool, error) {
	r, err := p.lake.delegation().ToApplySomewhere(ctx, p.rights)
	return r.May(authz.Apply), err
}

// AttachmentCount returns what deleting the policy would report, to a caller who may delete it.
func (p *Policy) AttachmentCount(ctx context.Context) (*int, error) {
	mayDelete, err := p.CallerCanAlter(ctx)
	if !mayDelete {
		return nil, err
	}
	count, err := p.lake.view.CountAttachments(ctx, p.Policy.ID)
	return &count, err
}

// AttachedObjects lists the objects that the policy is attached to directly.
func (p *Policy) AttachedObjects(
	ctx context.Context, types []catalog.ObjectType, first int, after *string,
) (*MetadataObjectConnection, error) {
	passes := func(o *Object) bool { return among(types, o.Type()) }
	return pageOfObjects(ctx, p.lake.referrers(record.Attached(p.Policy.ID), passes), first, after)
}

// Rights returns the caller's rights on the policy.
func (p *Policy) Rights() rights.Rights { return p.rights }

func (p *Policy) String() string { return fmt.Sprintf("policy %q", p.Name) }

// finds reports whether a folded text is in a policy's name, or in its comment if that is asked for.
func (f *PolicyFilter) finds(p *Policy, text string) bool {
	inComments := f.SearchComments != nil && *f.SearchComments && p.Comment != nil
	return strings.Contains(catalog.Fold(p.Name), text) || inComments && strings.Contains(catalog.Fold(*p.Comment), text)
}
