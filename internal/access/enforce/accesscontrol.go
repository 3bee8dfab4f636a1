package enforce

import (
	"fmt"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

// A finding is what the requirements, row filters and row limit of one ACCESS_CONTROL policy make of
// a request. The policy's actions and its mode then say what becomes of it. The zero value finds nothing.
type finding struct {
	violation string // in words; empty if there is none
	denies    bool   // even without a BLOCK action
	predicate string // empty for all rows
	maxRows   *int
}

func (f finding) violated() bool { return f.violation != "" }

func (f finding) restrictsRows() bool { return f.predicate != "" || f.maxRows != nil }

// controlAccess applies every ACCESS_CONTROL policy that reaches the object, or a column that is touched.
func (e *evaluation) controlAccess() {
	for _, policy := range e.accessControlPolicies() {
		if e.countedForTable(policy) {
			continue
		}
		e.decision.counted = append(e.decision.counted, policy)
		step := Step{Policy: policy, Outcome: Disabled, Detail: disabledDetail}
		if policy.Enabled {
			basis := *e.basis
			found := e.examine(policy.Content.AccessControl)
			if policy.Content.AccessControl.EnforcementMode == catalog.Monitor {
				*e.basis = basis
			}
			step.Outcome = e.runActions(policy, found)
			step.Detail = found.describe()
		}
		e.decision.steps = append(e.decision.steps, step)
	}
}

// accessControlPolicies returns each policy once, by higher priority and then by name.
func (e *evaluation) accessControlPolicies() []*catalog.Policy {
	policies := appendAccessControl(nil, e.objectPolicies)
	seen := map[tagsKey]bool{}
	for _, column := range e.withFields(e.Columns) {
		key := tagsKeyOf(column)
		if key == untagged || seen[key] {
			continue
		}
		seen[key] = true
		policies = appendAccessControl(policies, e.policiesOfColumn(column, key))
	}
	slices.SortFunc(policies, catalog.ComparePolicies)
	return slices.Compact(policies)
}

// withFields returns the columns and their fields, which are read with them.
func (e *evaluation) withFields(columns []*catalog.ColumnDef) []*catalog.ColumnDef {
	if e.fields == nil {
		return columns
	}
	all := slices.Clone(columns)
	for _, column := range columns {
		all = append(all, e.fields.Of(column)...)
	}
	return all
}

func appendAccessControl(policies []*catalog.Policy, reaching []catalog.EffectivePolicy) []*catalog.Policy {
	for _, effective := range reaching {
		if effective.Policy.PolicyType() == catalog.AccessControl {
			policies = append(policies, effective.Policy)
		}
	}
	return policies
}

func (e *evaluation) examine(content *catalog.AccessControlContent) finding {
	if violation := e.unmetRequirement(content.Requirements); violation != "" {
		return finding{violation: violation, denies: true}
	}
	if !e.readsRows() {
		return finding{}
	}
	predicate, violation := e.combineFilters(content.RowFilters)
	return finding{violation: violation, predicate: predicate, maxRows: content.MaxRows}
}

// unmetRequirement describes the first requirement that the subject does not pass. It is empty if they pass all.
func (e *evaluation) unmetRequirement(requirements []*catalog.AccessRequirement) string {
	if e.Operation == authz.Govern {
		return ""
	}
	for _, requirement := range requirements {
		if !requirement.Enabled {
			continue
		}
		passes, err := e.settle(true, func() (bool, error) { return e.subjectPasses(&requirement.Test) })
		if err != nil {
			return fmt.Sprintf("requirement %q cannot be evaluated (%v)", requirement.Name, err)
		}
		if !passes {
			return fmt.Sprintf("requirement %q is not met", requirement.Name)
		}
	}
	return ""
}

// combineFilters joins the filters whose tests the subject passes. With a violation, the predicate is NoRows.
func (e *evaluation) combineFilters(filters []*catalog.AccessFilter) (predicate, violation string) {
	var predicates []string
	anyEnabled := false
	for _, filter := range filters {
		if !filter.Enabled {
			continue
		}
		anyEnabled = true
		// The first filter that applies spares the subject a violation, and each further one shows less.
		applies, err := e.settle(len(predicates) == 0, func() (bool, error) { return e.subjectPasses(filter.When) })
		if err != nil {
			return NoRows, fmt.Sprintf("the test of row filter %q cannot be evaluated (%v)", filter.Name, err)
		}
		if !applies {
			continue
		}
		expanded, ok := e.expand(filter.Expression, "")
		if !ok {
			return NoRows, fmt.Sprintf("row filter %q needs an attribute that the user lacks", filter.Name)
		}
		predicates = append(predicates, expanded)
	}
	if anyEnabled && len(predicates) == 0 {
		return NoRows, "none of its row filters is for the user"
	}
	if len(predicates) == 1 {
		return predicates[0], ""
	}
	return allOf(predicates), ""
}
