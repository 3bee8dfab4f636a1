package enforce

import (
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Reach is the enabled policies that count for one table, whoever reads it. It finds them
// as a decision does, and stops before any rule is matched. It is for one goroutine.
type Reach struct {
	// Filters and Controls are the ROW_FILTER and ACCESS_CONTROL policies of the table itself.
	Filters, Controls []*catalog.Policy

	masks   *maskEvaluation
	filters []candidate
	tables  []*Reach // that it is a partition of
}

// ReachOf needs a scope that covers the table and its tagged columns.
func ReachOf(scope *catalog.Scope, table *catalog.Node, columns []*catalog.ColumnDef) *Reach {
	e := newEvaluation(scope, &Request{Object: table, Columns: columns, Registered: columns}, &Basis{})
	r := &Reach{masks: e.newMaskEvaluation()}
	for _, c := range e.filterCandidates() {
		if c.counts() {
			r.filters = append(r.filters, c)
			r.Filters = append(r.Filters, c.policy)
		}
	}
	r.Controls = slices.DeleteFunc(e.accessControlPolicies(), func(policy *catalog.Policy) bool { return !policy.Enabled })
	for _, other := range table.PartitionOf {
		r.tables = append(r.tables, ReachOf(scope, other, scope.Partitioned[other.ID()].All))
	}
	return r
}

func (c candidate) counts() bool { return c.policy.Enabled && c.matchesTable }

// Masks returns the COLUMN_MASK policies that pick a column of the table itself.
func (r *Reach) Masks(column *catalog.ColumnDef) []*catalog.Policy {
	var policies []*catalog.Policy
	for _, c := range r.picking(column) {
		policies = append(policies, c.policy)
	}
	return policies
}

func (r *Reach) picking(column *catalog.ColumnDef) []candidate {
	var picking []candidate
	for _, c := range r.masks.candidatesFor(column).sorted {
		if c.counts() && c.columns.Match(catalog.Fold(column.Name)) {
			picking = append(picking, c)
		}
	}
	return picking
}

// Masked reports whether some rule could hide a column's values from someone.
func (r *Reach) Masked(column *catalog.ColumnDef) bool {
	for _, one := range append(slices.Clip(r.masks.fields.Of(column)), column) {
		if slices.ContainsFunc(r.Masks(one), Restricts) {
			return true
		}
	}
	overlays := func(policy *catalog.Policy) bool {
		content := policy.Content.AccessControl
		return Restricts(policy) && content.Has(catalog.MaskAction) && content.Selector().Columns.Match(catalog.Fold(column.Name))
	}
	maskedThere := func(table *Reach) bool { return table.Masked(r.masks.scope.ColumnOf(table.masks.Object, column)) }
	return slices.ContainsFunc(r.Controls, overlays) || slices.ContainsFunc(r.tables, maskedThere)
}

// Restricted reports whether some rule could keep rows or values of the table from someone.
func (r *Reach) Restricted() bool {
	return slices.ContainsFunc(r.Filters, Restricts) || slices.ContainsFunc(r.Controls, Restricts) ||
		slices.ContainsFunc(r.masks.Columns, r.Masked) || slices.ContainsFunc(r.tables, (*Reach).Restricted)
}

// Restricts is false for a policy that only exempts, logs or monitors.
func Restricts(policy *catalog.Policy) bool {
	control := policy.Content.AccessControl
	if control != nil {
		hasRules := len(control.Requirements)+len(control.RowFilters) > 0 || control.MaxRows != nil
		return hasRules && control.EnforcementMode != catalog.Monitor
	}
	for rule := range policy.Content.Audiences() {
		if !exempts(policy, rule) {
			return true
		}
	}
	return false
}
