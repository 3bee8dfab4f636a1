package rights

import (
	"context"
	"errors"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

var enforcePolicy, _ = catalog.NewPrivilegeSet("ENFORCE_POLICY")

var errTooManyGrants = catalog.Errorf(catalog.LimitExceeded,
	"ENFORCE_POLICY on a catalog or schema works only while your roles have at most %d grants", catalog.MaxCounted)

// A Delegation finds out whether an action stays within the catalogs and schemas on which a subject has ENFORCE_POLICY.
// That takes reading, so it is done only for someone whose other rights fall short.
type Delegation struct {
	subject *Subject
	view    *loaders.View

	isSteward loaders.Lazy[bool]
	borders   loaders.Lazy[[]*catalog.Node]
}

// Delegation returns the subject's, at the revision of a view.
func (s *Subject) Delegation(view *loaders.View) *Delegation {
	return &Delegation{subject: s, view: view}
}

// Delegated returns the rights that the subject has if the action stays within their delegation.
func (r Rights) Delegated() Rights {
	r.facts.Standing |= authz.Delegated
	return r
}

// widen adds the standing to some rights, if that makes a difference and the action stays within the delegation.
func widen(r Rights, action authz.Action, staysWithin func() (bool, error)) (Rights, error) {
	if r.May(action) || !r.Delegated().May(action) {
		return r, nil
	}
	within, err := staysWithin()
	if err != nil || !within {
		return r, err
	}
	return r.Delegated(), nil
}

// ToApply returns the rights on a policy or a tag, for putting it on an object or taking it off. It brings some policies.
func (d *Delegation) ToApply(ctx context.Context, r Rights, brings []*catalog.Policy, object *catalog.Node) (Rights, error) {
	looksUp := func(policy *catalog.Policy) bool {
		return policy.PolicyType() == catalog.ColumnMask && enforce.HasSubquery(&policy.Content)
	}
	return widen(r, authz.Apply, func() (bool, error) {
		if slices.ContainsFunc(brings, looksUp) {
			return false, nil
		}
		return d.Covers(ctx, object)
	})
}

// ToApplySomewhere is ToApply for an object that is not known yet.
func (d *Delegation) ToApplySomewhere(ctx context.Context, r Rights) (Rights, error) {
	return widen(r, authz.Apply, func() (bool, error) { return d.exists(ctx) })
}

// ToCreate returns the rights on a policy that does not exist yet.
func (d *Delegation) ToCreate(ctx context.Context, definition *catalog.Definition) (Rights, error) {
	return widen(d.subject.OnNewPolicy(definition), authz.Create, func() (bool, error) {
		if reachesOut(definition) {
			return false, nil
		}
		return d.exists(ctx)
	})
}

// ToAlter returns the rights on a policy, for giving it a definition.
func (d *Delegation) ToAlter(ctx context.Context, policy *catalog.Policy, next *catalog.Definition) (Rights, error) {
	return widen(d.subject.OnPolicy(policy), authz.Alter, func() (bool, error) {
		if policy.Global || reachesOut(next) {
			return false, nil
		}
		isSteward, err := d.exists(ctx)
		if err != nil || !isSteward {
			return false, err
		}
		tags, err := d.view.TagsOf(ctx, policy.ID)
		if err != nil || len(tags) > 0 {
			return false, err
		}
		return d.coversAll(ctx, record.Attached(policy.ID))
	})
}

// reachesOut is true of a subquery too, as a mask could show with it what any other table holds.
func reachesOut(definition *catalog.Definition) bool {
	return definition.Global || enforce.HasSubquery(&definition.Content)
}

func (d *Delegation) enforcesOn(node *catalog.Node) bool {
	return d.subject.OnProtection(node).May(authz.Enforce)
}

// Covers reports whether the subject may enforce on an object, on all that lies below it, and on all that is governed with those.
func (d *Delegation) Covers(ctx context.Context, object *catalog.Node) (bool, error) {
	if !d.enforcesOn(object) {
		return false, nil
	}
	borders, err := d.borders.Get(func() ([]*catalog.Node, error) { return d.loadBorders(ctx) })
	holds := func(border *catalog.Node) bool { return border.Within(object.Judged().ID()) }
	if err != nil || slices.ContainsFunc(borders, holds) {
		return false, err
	}
	err = d.view.Descend(ctx, []catalog.ID{object.Judged().ID()}, loaders.Descent{Visit: d.checkViews, Enters: loaders.MayHoldViews})
	if errors.Is(err, errShowsOutside) {
		return false, nil
	}
	return err == nil, err
}

var errShowsOutside = errors.New("a trusted view may show what lies outside the delegation")

// checkViews looks for a view whose own policies may be all that guards data outside.
func (d *Delegation) checkViews(ctx context.Context, nodes []*catalog.Node) error {
	for _, node := range nodes {
		if !node.Object.Trusted {
			continue
		}
		reads, err := d.view.Nodes(ctx, node.Object.DependsOn)
		if err != nil {
			return err
		}
		mayBeOutside := func(read *catalog.Node) bool { return read == nil || read.Type == catalog.View || !d.enforcesOn(read) }
		if node.Object.DependsOn == nil || slices.ContainsFunc(reads, mayBeOutside) {
			return errShowsOutside
		}
	}
	return nil
}

func (d *Delegation) coversAll(ctx context.Context, index record.Prefix[catalog.ID]) (covers bool, err error) {
	covers = true
	err = d.eachIn(ctx, index, func(node *catalog.Node) error {
		covered, err := d.Covers(ctx, node)
		covers = covers && covered
		return err
	})
	return covers, err
}

func (d *Delegation) eachIn(ctx context.Context, index record.Prefix[catalog.ID], visit func(*catalog.Node) error) error {
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	for entries, err := range loaders.Chunks(ctx, d.view, loaders.Span[catalog.ID]{Prefix: index}, catalog.MaxBatch) {
		if err != nil {
			return err
		}
		nodes, err := d.view.Nodes(ctx, loaders.Values(entries))
		if err != nil {
			return err
		}
		for _, node := range nodes {
			if node == nil {
				continue
			}
			if err := visit(node); err != nil {
				return err
			}
		}
		forget()
	}
	return nil
}

// loadBorders returns where the delegation ends although what is above lies in it: where ENFORCE_POLICY
// is denied, and at both ends of a link between a partition and its table that crosses its edge.
func (d *Delegation) loadBorders(ctx context.Context) ([]*catalog.Node, error) {
	granted, err := d.granted(ctx)
	if err != nil {
		return nil, err
	}
	borders := slices.DeleteFunc(granted, d.enforcesOn)
	err = d.eachIn(ctx, record.Partitions, func(partition *catalog.Node) error {
		for tables := slices.Clone(partition.PartitionOf); len(tables) > 0; tables = tables[1:] {
			if d.enforcesOn(tables[0]) != d.enforcesOn(partition) {
				borders = append(borders, partition, tables[0])
			}
			tables = append(tables, tables[0].PartitionOf...)
		}
		return nil
	})
	return borders, err
}

// exists reports whether the subject may enforce anywhere.
func (d *Delegation) exists(ctx context.Context) (bool, error) {
	return d.isSteward.Get(func() (bool, error) {
		granted, err := d.granted(ctx)
		if errors.Is(err, errTooManyGrants) {
			return false, nil
		}
		return slices.ContainsFunc(granted, d.enforcesOn), err
	})
}

// granted returns the objects on which a role of the subject allows or denies ENFORCE_POLICY.
func (d *Delegation) granted(ctx context.Context) ([]*catalog.Node, error) {
	grants, complete, err := d.subject.Grants.List(ctx, catalog.MaxCounted)
	if err != nil {
		return nil, err
	}
	if !complete {
		return nil, errTooManyGrants
	}
	var ids []catalog.ID
	for _, grant := range grants {
		if (grant.Allowed|grant.Denied)&enforcePolicy != 0 && grant.Type != catalog.MetalakeSecurable {
			ids = append(ids, grant.On)
		}
	}
	nodes, err := d.view.Nodes(ctx, ids)
	return slices.DeleteFunc(nodes, func(node *catalog.Node) bool { return node == nil }), err
}
