package protection

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A Cover is the protection that a table or view has, for whoever reads it. Two of them
// tell whether a change that was made at the source has lifted any.
type Cover struct {
	table    policySet            // its filters and access control policies
	columns  map[string]policySet // by folded name: the masks and access control policies of each
	denied   map[catalog.ID]bool  // the roles that may not read it
	fullName string
}

type policySet map[catalog.ID]*catalog.Policy

// CoverOf returns the cover of a registered table or view.
func CoverOf(ctx context.Context, view *loaders.View, table *catalog.Node) (*Cover, error) {
	columns, err := columnsOf(ctx, view, table)
	if err != nil {
		return nil, err
	}
	nodes := loaders.Each(columns, table.ColumnChild)
	scope, err := view.Scope(ctx, append(nodes, table)...)
	if err != nil {
		return nil, err
	}
	c := &Cover{table: policySet{}, columns: map[string]policySet{}, fullName: catalog.Fold(table.Path().FullName())}
	for _, policy := range selecting(scope, table) {
		if policy.PolicyType() != catalog.ColumnMask {
			c.table[policy.ID] = policy
		}
	}
	for _, node := range nodes {
		name := catalog.Fold(node.Name)
		c.columns[name] = policySet{}
		for _, policy := range selecting(scope, node) {
			if policy.PolicyType() == catalog.RowFilter {
				c.table[policy.ID] = policy
			} else if selectorOf(policy).Columns.Match(name) {
				c.columns[name][policy.ID] = policy
			}
		}
	}
	c.denied, err = deniedRoles(ctx, view, table)
	return c, err
}

// Reaches reports whether any enforcing policy or denial counts for a table or view.
func Reaches(ctx context.Context, view *loaders.View, table *catalog.Node) (bool, error) {
	c, err := CoverOf(ctx, view, table)
	if err != nil {
		return false, err
	}
	return len(c.policies()) > 0 || len(c.denied) > 0, nil
}

func (c *Cover) policies() policySet {
	all := maps.Clone(c.table)
	for _, policies := range c.columns {
		maps.Copy(all, policies)
	}
	return all
}

func selectorOf(policy *catalog.Policy) catalog.Selector {
	return policy.Content.Body().(catalog.EnforcingContent).Selector()
}

// selecting returns the enforcing policies that reach a table or a column, and whose patterns match the table.
func selecting(scope *catalog.Scope, node *catalog.Node) []*catalog.Policy {
	var policies []*catalog.Policy
	for _, effective := range scope.Own(node) {
		if enforcing(effective.Policy) && selectorOf(effective.Policy).SelectsTable(node.Judged()) {
			policies = append(policies, effective.Policy)
		}
	}
	for _, other := range scope.GovernedAs(node) {
		policies = append(policies, selecting(scope, other)...)
	}
	return policies
}

func deniedRoles(ctx context.Context, view *loaders.View, table *catalog.Node) (map[catalog.ID]bool, error) {
	securables := append([]catalog.ID{view.ID}, loaders.Each(table.Lineage(), (*catalog.Node).ID)...)
	grants, err := loaders.ScanAll(ctx, view, 0, loaders.Each(securables, record.Granted)...)
	if err != nil {
		return nil, err
	}
	toRead := []catalog.Privilege{"USE_CATALOG", "USE_SCHEMA", catalog.Privilege("SELECT_" + table.Type)}
	denied := map[catalog.ID]bool{}
	for _, grant := range grants {
		if slices.ContainsFunc(grant.Denied.List(), func(p catalog.Privilege) bool { return slices.Contains(toRead, p) }) {
			denied[grant.Role] = true
		}
	}
	for _, other := range table.PartitionOf {
		inherited, err := deniedRoles(ctx, view, other)
		if err != nil {
			return nil, err
		}
		maps.Copy(denied, inherited)
	}
	return denied, nil
}

// Losses says, in words, what of a cover another one lacks. renamed has the new folded name of each column that is still there.
// A policy that may not be read goes unnamed.
func (c *Cover) Losses(after *Cover, renamed map[string]string, readable func(*catalog.Policy) bool) []string {
	name := func(policy *catalog.Policy) string {
		if readable(policy) {
			return fmt.Sprintf("policy %q", policy.Name)
		}
		return "a policy"
	}
	losses := compareSets(c.table, after.table, "its rows", name)
	for old, now := range renamed {
		if after.columns[now] != nil {
			losses = append(losses, compareSets(c.columns[old], after.columns[now], fmt.Sprintf("its column %q", now), name)...)
		}
	}
	for _, policy := range c.policies() {
		mentions := enforce.MentionsOf(policy)
		if mentions.FullName && c.fullName != after.fullName {
			losses = append(losses, name(policy)+" has a condition on its name")
		}
		for old, now := range renamed {
			if old != now && mentions.Column(old) {
				losses = append(losses, fmt.Sprintf("%s may refer to its column %q, which is now %q", name(policy), old, now))
			}
		}
	}
	for role := range c.denied {
		if !after.denied[role] {
			losses = append(losses, "a denial no longer reaches it")
		}
	}
	slices.Sort(losses)
	return slices.Compact(losses)
}

// compareSets also counts a policy that is new, if it could win over the others and show more than they do.
func compareSets(before, after policySet, what string, name func(*catalog.Policy) string) []string {
	var losses []string
	for id, policy := range before {
		if after[id] == nil {
			losses = append(losses, fmt.Sprintf("%s no longer covers %s", name(policy), what))
		}
	}
	for id, policy := range after {
		if before[id] == nil && couldLift(policy, before) {
			losses = append(losses, fmt.Sprintf("%s now covers %s too, and may win over a stricter one", name(policy), what))
		}
	}
	return losses
}

func couldLift(policy *catalog.Policy, others policySet) bool {
	hasRival := false
	for _, other := range others {
		hasRival = hasRival || other.PolicyType() == policy.PolicyType()
	}
	if !hasRival || policy.PolicyType() == catalog.AccessControl {
		return false
	}
	showsRaw := func(rule *catalog.ColumnMaskRule) bool {
		return rule.MaskType == catalog.NoMask || rule.MaskType == catalog.CustomMask
	}
	return policy.PolicyType() == catalog.RowFilter || slices.ContainsFunc(policy.Content.ColumnMask.Masks, showsRaw)
}
