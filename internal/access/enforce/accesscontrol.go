package enforce

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

// An overlay nulls some columns in the rows that fail a predicate.
type overlay struct {
	policy    *catalog.Policy
	predicate string
	columns   catalog.Patterns
}

// A finding is what one ACCESS_CONTROL policy makes of the question, before its actions run.
type finding struct {
	violation string // in words; empty if there is none
	denies    bool
	predicate string // empty for all rows
	maxRows   *int
}

// controlAccess applies every ACCESS_CONTROL policy that reaches the object, or a column that is touched.
func (e *evaluation) controlAccess() {
	policies, seen := appendOfType(nil, e.reaching, catalog.AccessControl), map[string]bool{}
	for _, column := range e.Columns {
		if reaching, key := e.reachingColumn(column); key != "" && !seen[key] {
			seen[key], policies = true, appendOfType(policies, reaching, catalog.AccessControl)
		}
	}
	slices.SortFunc(policies, catalog.ComparePolicies)
	for _, policy := range slices.Compact(policies) {
		step := Step{Policy: policy, Outcome: Disabled, Detail: disabledDetail}
		if policy.Enabled {
			found := e.examine(policy.Content.AccessControl)
			step.Outcome, step.Detail = e.act(policy, found), found.describe()
		}
		e.steps = append(e.steps, step)
	}
}

func appendOfType(policies []*catalog.Policy, reaching []catalog.EffectivePolicy, wanted catalog.PolicyType) []*catalog.Policy {
	for _, effective := range reaching {
		if effective.Policy.PolicyType() == wanted {
			policies = append(policies, effective.Policy)
		}
	}
	return policies
}

func (e *evaluation) examine(content *catalog.AccessControlContent) finding {
	for _, requirement := range content.Requirements {
		if !requirement.Enabled || e.Operation == authz.Govern {
			continue
		}
		switch passes, err := e.test(&requirement.Test); {
		case err != nil:
			return finding{violation: fmt.Sprintf("requirement %q cannot be evaluated (%v)", requirement.Name, err), denies: true}
		case !passes:
			return finding{violation: fmt.Sprintf("requirement %q is not met", requirement.Name), denies: true}
		}
	}
	if !e.readsRows() {
		return finding{}
	}
	found := e.examineFilters(content.RowFilters)
	found.maxRows = content.MaxRows
	return found
}

func (e *evaluation) examineFilters(filters []*catalog.AccessFilter) finding {
	var predicates []string
	enabled := false
	for _, filter := range filters {
		if !filter.Enabled {
			continue
		}
		enabled = true
		applies, err := e.test(filter.When)
		if err != nil {
			return finding{violation: fmt.Sprintf("the test of row filter %q cannot be evaluated (%v)", filter.Name, err), predicate: NoRows}
		}
		if !applies {
			continue
		}
		predicate, ok := e.expand(filter.Expression, "")
		if !ok {
			return finding{violation: fmt.Sprintf("row filter %q needs an attribute that the user lacks", filter.Name), predicate: NoRows}
		}
		predicates = append(predicates, predicate)
	}
	switch {
	case enabled && predicates == nil:
		return finding{violation: "none of its row filters is for the user", predicate: NoRows}
	case len(predicates) == 1:
		return finding{predicate: predicates[0]}
	}
	return finding{predicate: allOf(predicates)}
}

func (f finding) describe() string {
	switch {
	case f.violation != "":
		return f.violation
	case f.predicate != "":
		return "rows must pass " + f.predicate
	case f.maxRows != nil:
		return fmt.Sprintf("at most %d rows may be read", *f.maxRows)
	}
	return "the user meets its requirements"
}

// act runs a policy's actions on what it found.
func (e *evaluation) act(policy *catalog.Policy, found finding) Outcome {
	content, violated := policy.Content.AccessControl, found.violation != ""
	monitors, alerts := content.EnforcementMode == catalog.Monitor, violated && content.Has(catalog.AlertAction)
	if violated {
		e.Violations = append(e.Violations, fmt.Sprintf("policy %q: %s", policy.Name, found.violation))
	}
	if content.Has(catalog.LogAction) || alerts || monitors && violated {
		e.Logged, e.Alert = append(e.Logged, policy), e.Alert || alerts
	}
	var blocking *catalog.EnforcementAction
	for _, action := range content.EnforcementActions {
		switch {
		case action.ActionType == catalog.BlockAction && violated:
			blocking = cmp.Or(blocking, action)
		case action.ActionType == catalog.NotifyAction && (violated || found.predicate != "" || found.maxRows != nil):
			e.Notices = append(e.Notices, *cmp.Or(action.Message, new("A policy restricts this access.")))
		}
	}
	if monitors {
		return Monitored
	}
	e.restrict(policy, found)
	if e.Denial == nil && (found.denies || blocking != nil) {
		if e.Denial = (&Denial{Policy: policy, Detail: found.violation}); blocking != nil && blocking.Message != nil {
			e.Denial.Message = *blocking.Message
		}
	}
	if violated {
		return Violated
	}
	return Applied
}

func (e *evaluation) restrict(policy *catalog.Policy, found finding) {
	switch content := policy.Content.AccessControl; {
	case found.predicate == "":
	case content.Has(catalog.MaskAction):
		e.overlays = append(e.overlays, overlay{policy, found.predicate, content.Selector().Columns})
	default:
		e.filters = append(e.filters, found.predicate)
	}
	if found.maxRows != nil && (e.MaxRows == nil || *found.maxRows < *e.MaxRows) {
		e.MaxRows = found.maxRows
	}
}
