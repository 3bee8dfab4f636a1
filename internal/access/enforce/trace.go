package enforce

import (
	"fmt"
	"iter"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Step says what became of one policy, for the object or for one column. The steps of a decision
// are its trace. They only explain: nothing that an engine enforces depends on them.
type Step struct {
	Policy    *catalog.Policy
	Column    *string
	MatchType *MatchType // nil unless the policy is a filter or mask that comes through a tag
	Outcome   Outcome
	Detail    string // names no other policy, since its reader may see only this one
}

// An Outcome is what became of a policy.
type Outcome string

// The outcomes.
const (
	Applied    Outcome = "APPLIED"
	Overridden Outcome = "OVERRIDDEN"
	NoMatch    Outcome = "NO_MATCH"
	Violated   Outcome = "VIOLATED"
	Monitored  Outcome = "MONITORED"
	Disabled   Outcome = "DISABLED"
)

// A MatchType says where the tag is through which a policy arrives.
type MatchType string

var matchTypes = [...]*MatchType{
	tagOnSelf:        new(MatchType("SELF")),
	tagOnEveryColumn: new(MatchType("SELF_AND_ALL_DESCENDANTS")),
	tagOnAncestor:    new(MatchType("ANCESTOR")),
	tagOnSomeColumn:  new(MatchType("DESCENDANT")),
	withoutTag:       nil,
}

const disabledDetail = "the policy is disabled"

// Trace yields the steps in the order of evaluation. There can be one for each policy
// and column, so they are worked out only on request.
func (d *Decision) Trace() iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for _, step := range d.steps {
			if !yield(step) {
				return
			}
		}
		if d.masks != nil {
			d.masks.steps(yield)
		}
	}
}

// step says what became of a candidate. result is what the winner gives, in words.
func (c candidate) step(winner *candidate, result string) Step {
	switch {
	case !c.policy.Enabled:
		return c.stepWith(Disabled, disabledDetail)
	case !c.matchesTable:
		return c.stepWith(NoMatch, "its patterns do not match the table")
	case c.rule == nil:
		return c.stepWith(NoMatch, "none of its rules is for the user")
	case c.policy == winner.policy:
		return c.stepWith(Applied, c.rule.describe()+", and gives "+result)
	case c.rule.public && !winner.rule.public:
		return c.stepWith(Overridden, c.rule.describe()+", but another policy names the user")
	}
	return c.stepWith(Overridden, c.rule.describe()+", but another policy comes first")
}

// stepWithoutColumn says why a mask is a candidate for none of the columns.
func (c candidate) stepWithoutColumn() Step {
	if !c.policy.Enabled || !c.matchesTable {
		return c.step(nil, "")
	}
	return c.stepWith(NoMatch, "its patterns match none of the columns")
}

func (c candidate) stepWith(outcome Outcome, detail string) Step {
	return Step{Policy: c.policy, MatchType: matchTypes[c.place], Outcome: outcome, Detail: detail}
}

func (r *matchedRule) describe() string {
	switch {
	case r.doubt != nil:
		return fmt.Sprintf("the condition of rule %d cannot be evaluated (%v), so it counts", r.index+1, r.doubt)
	case r.public:
		return fmt.Sprintf("rule %d is for everyone", r.index+1)
	}
	return fmt.Sprintf("rule %d is for the user", r.index+1)
}

// steps yields a step for each column and each mask whose patterns match it, and then one for each mask that matches none.
func (m *maskEvaluation) steps(yield func(Step) bool) {
	listed := map[*catalog.Policy]bool{}
	for _, column := range m.Columns {
		for _, step := range m.stepsOfColumn(column) {
			listed[step.Policy] = true
			if !yield(step) {
				return
			}
		}
	}
	var all []candidate
	for _, candidates := range m.byTags {
		all = append(all, candidates.sorted...)
	}
	sortCandidates(all)
	for _, c := range all {
		if !listed[c.policy] && !yield(c.stepWithoutColumn()) {
			return
		}
		listed[c.policy] = true
	}
}

func (m *maskEvaluation) stepsOfColumn(column *catalog.ColumnDef) []Step {
	candidates := m.candidatesFor(column)
	foldedName := catalog.Fold(column.Name)
	winner := winningMask(candidates.ranked, foldedName)
	result := m.describeMask(winner, column)
	var steps []Step
	for _, table := range m.tables {
		steps = append(steps, table.decision.masks.stepsOfColumn(m.scope.ColumnOf(table.Object, column))...)
	}
	for _, c := range candidates.sorted {
		if c.matchesTable && c.columns.Match(foldedName) {
			step := c.step(winner, result)
			step.Column = &column.Name
			steps = append(steps, step)
		}
	}
	return steps
}

// describeMask says what a winner gives, and why if that is not the mask of its rule.
func (m *maskEvaluation) describeMask(winner *candidate, column *catalog.ColumnDef) string {
	applied := m.winnersMask(winner, column).Type
	result := "the mask " + string(applied)
	switch {
	case winner == nil || winner.rule.doubt != nil || winner.maskRule().MaskType == applied:
		return result
	case winner.maskRule().MaskType == catalog.CustomMask:
		return result + ", as its own needs an attribute that the user lacks"
	case column.DataType == nil:
		return fmt.Sprintf("%s, as %s does not fit a column without a type", result, winner.maskRule().MaskType)
	}
	return fmt.Sprintf("%s, as %s does not fit the type %.80q", result, winner.maskRule().MaskType, *column.DataType)
}

func (f finding) describe() string {
	switch {
	case f.violated():
		return f.violation
	case f.predicate != "":
		return "rows must pass " + f.predicate
	case f.maxRows != nil:
		return fmt.Sprintf("at most %d rows may be read", *f.maxRows)
	}
	return "the user meets its requirements"
}

// Applied returns the policies that had a say in the decision, exemptions included. Some may be repeated.
func (d *Decision) Applied() []*catalog.Policy {
	var policies []*catalog.Policy
	for _, step := range d.steps {
		if step.Outcome == Applied || step.Outcome == Violated {
			policies = append(policies, step.Policy)
		}
	}
	if d.masks == nil {
		return policies
	}
	for _, column := range d.masks.Columns {
		policy := d.masks.maskOf(column).Policy
		if policy != nil {
			policies = append(policies, policy)
		}
	}
	return policies
}
