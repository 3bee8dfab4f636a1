package query

import (
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// An ObjectFilter narrows a list of objects. Each member adds a test to a tree, and offers it a focus from an index.
type ObjectFilter struct {
	Types            []catalog.ObjectType
	Under            *catalog.Ref
	Search, Contains *string
	PolicyTypes      []catalog.PolicyType
	Tags             []*TagTargetInput
	Owner            *catalog.Principal
	OwnedByCaller    *bool
	Masked, Tagged   *bool
}

func (l *lake) wholeTree(types []catalog.ObjectType) *tree {
	if types == nil {
		types = catalog.CarrierTypes()
	}
	return &tree{lake: l, types: types, deep: true}
}

// filteredTree returns nil if there is no such metalake. A list by name applies Search itself.
func (s *Session) filteredTree(ctx context.Context, metalake string, filter *ObjectFilter, withSearch bool) (*tree, error) {
	var under []catalog.Path
	if filter.Under != nil {
		path, err := filter.Under.Path()
		if err != nil {
			return nil, err
		}
		under = append(under, path)
	}
	if err := catalog.CheckBatch("tags", len(filter.Tags)); err != nil {
		return nil, err
	}
	l, err := s.lake(ctx, metalake)
	if l == nil {
		return nil, err
	}
	t := l.wholeTree(filter.Types)
	roots, err := l.view.Resolve(ctx, under)
	if err != nil {
		return nil, err
	}
	if under != nil {
		t.root = roots[0]
	}
	// Columns have no index by the start of their names.
	if withSearch || slices.Contains(t.types, catalog.Column) {
		if err := t.keepNamed(ctx, filter.Search, strings.HasPrefix); err != nil {
			return nil, err
		}
	}
	if err := t.keepNamed(ctx, filter.Contains, strings.Contains); err != nil {
		return nil, err
	}
	for _, keep := range []func(context.Context, *ObjectFilter) error{t.keepOwned, t.keepTagged, t.keepAnyTagged, t.keepByPolicyTypes, t.keepMasked} {
		if err := keep(ctx, filter); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *tree) keepNone() {
	t.tests = append(t.tests, func(*catalog.Node) bool { return false })
	t.focus = &focus{}
}

func (t *tree) keepNamed(ctx context.Context, given *string, matches func(name, text string) bool) error {
	if given == nil || *given == "" {
		return nil
	}
	text := catalog.Fold(*given)
	if len(text) > maxFoldedBytes {
		t.keepNone()
		return nil
	}
	t.tests = append(t.tests, func(node *catalog.Node) bool { return matches(catalog.Fold(node.Name), text) })
	return t.narrow(t.lake.sharedFocus(ctx, "names with "+text, false, func(ctx context.Context) ([]catalog.ID, bool, error) {
		return t.lake.view.MayContain(ctx, text)
	}))
}

func (t *tree) keepOwned(ctx context.Context, filter *ObjectFilter) error {
	keep := func(owners []catalog.Principal, wanted bool) error {
		t.tests = append(t.tests, func(node *catalog.Node) bool { return slices.Contains(owners, node.Judged().Object.Owner) == wanted })
		if !wanted {
			return nil
		}
		return t.narrow(t.lake.focusOnIndexes(ctx, loaders.Each(owners, record.Owned), false))
	}
	if filter.Owner != nil {
		if err := filter.Owner.Check(); err != nil {
			return err
		}
		if err := keep([]catalog.Principal{*filter.Owner}, true); err != nil {
			return err
		}
	}
	if filter.OwnedByCaller == nil {
		return nil
	}
	return keep(t.lake.subject.Principals, *filter.OwnedByCaller)
}

func (t *tree) keepTagged(ctx context.Context, filter *ObjectFilter) error {
	for _, target := range filter.Tags {
		var tag *catalog.Tag
		var err error
		if catalog.CheckName("tag", target.Tag) == nil {
			tag, err = loaders.Named(ctx, t.lake.view, record.Tags, target.Tag)
		}
		if t.lake.tag(tag) == nil {
			t.keepNone()
			return err
		}
		isWanted := func(effective catalog.EffectiveTag) bool {
			hasValue := target.Value == nil || *target.Value != "" && string(effective.Value) == *target.Value
			return effective.Tag.ID == tag.ID && hasValue
		}
		t.keepByScope(func(scope *catalog.Scope, node *catalog.Node) bool {
			return slices.ContainsFunc(scope.EffectiveTags(node), isWanted)
		})
		if err := t.narrow(t.lake.focusOn(ctx, []record.Prefix[catalog.ID]{record.Tagged(tag.ID)})); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) keepAnyTagged(ctx context.Context, filter *ObjectFilter) error {
	if filter.Tagged == nil {
		return nil
	}
	tags, err := loaders.All(ctx, t.lake.view, record.Tags)
	if err != nil {
		return err
	}
	readable := map[catalog.ID]bool{}
	var carriers []record.Prefix[catalog.ID]
	for _, tag := range tags {
		if t.lake.tag(tag) != nil {
			readable[tag.ID] = true
			carriers = append(carriers, record.Tagged(tag.ID))
		}
	}
	t.keepByScope(func(scope *catalog.Scope, node *catalog.Node) bool {
		return slices.ContainsFunc(scope.EffectiveTags(node), func(e catalog.EffectiveTag) bool { return readable[e.Tag.ID] }) == *filter.Tagged
	})
	if !*filter.Tagged {
		return nil
	}
	return t.narrow(t.lake.focusOn(ctx, carriers))
}

// readablePolicies returns the enabled ones of some types that the caller may read.
func (l *lake) readablePolicies(ctx context.Context, types ...catalog.PolicyType) ([]*catalog.Policy, error) {
	policies, err := loaders.All(ctx, l.view, record.Policies)
	return slices.DeleteFunc(policies, func(policy *catalog.Policy) bool {
		return !policy.Enabled || !slices.Contains(types, policy.PolicyType()) || !l.subject.Reads(policy)
	}), err
}

func (t *tree) keepByPolicyTypes(ctx context.Context, filter *ObjectFilter) error {
	if filter.PolicyTypes == nil {
		return nil
	}
	policies, err := t.lake.readablePolicies(ctx, filter.PolicyTypes...)
	if err != nil {
		return err
	}
	return t.keepReachedBy(ctx, policies)
}

func (t *tree) keepReachedBy(ctx context.Context, policies []*catalog.Policy) error {
	wanted := map[catalog.ID]bool{}
	for _, policy := range policies {
		wanted[policy.ID] = true
	}
	t.keepByScope(func(scope *catalog.Scope, node *catalog.Node) bool {
		return slices.ContainsFunc(scope.Effective(node), func(e catalog.EffectivePolicy) bool { return wanted[e.Policy.ID] })
	})
	return t.focusOnCarriers(ctx, policies)
}

func (t *tree) focusOnCarriers(ctx context.Context, policies []*catalog.Policy) error {
	if slices.ContainsFunc(policies, func(policy *catalog.Policy) bool { return policy.Global }) {
		return nil
	}
	carriers, err := t.lake.view.Carriers(ctx, loaders.Each(policies, func(policy *catalog.Policy) catalog.ID { return policy.ID })...)
	if err != nil {
		return err
	}
	return t.narrow(t.lake.focusOn(ctx, carriers))
}

// keepByScope adds a test of what an object inherits.
func (t *tree) keepByScope(passes func(*catalog.Scope, *catalog.Node) bool) {
	t.filters = append(t.filters, func(ctx context.Context, objects []*Object) error {
		for i, o := range objects {
			if o == nil {
				continue
			}
			scope, err := o.scopeLoader.Load(ctx)
			if err != nil {
				return err
			}
			if !passes(scope, o.node) {
				objects[i] = nil
			}
		}
		return nil
	})
}
