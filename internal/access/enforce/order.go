package enforce

import (
	"cmp"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// A place says how a policy reaches a table or column. A policy in an earlier place goes first.
type place int

const (
	tagOnSelf        place = iota // on the table, for a filter, or on the column, for a mask
	tagOnEveryColumn              // for a filter
	tagOnAncestor
	tagOnSomeColumn // for a filter
	withoutTag      // attached to the object or above it, or global
)

// placeOf returns the best place that a policy's sources give it. isSelf tells the table or column from what is above it.
func placeOf(effective catalog.EffectivePolicy, isSelf func(*catalog.Node) bool) place {
	best := withoutTag
	for _, source := range effective.Sources {
		if source.Kind != catalog.FromTag {
			continue
		}
		if isSelf(source.Node) {
			return tagOnSelf
		}
		best = tagOnAncestor
	}
	return best
}

// A candidate is a ROW_FILTER or COLUMN_MASK policy that reaches a table or column. It can win only
// if it has a rule for the subject. The others are kept so that the trace can say why they did not.
type candidate struct {
	policy       *catalog.Policy
	place        place
	matchesTable bool // by its patterns for schemas and tables
	columns      catalog.Patterns
	rule         *matchedRule // nil if the policy is disabled, does not match the table, or has no rule for the subject
}

// A matchedRule is the rule of a policy that is for the subject.
type matchedRule struct {
	index  int
	public bool  // it is for the subject only as one of the group public
	doubt  error // why its condition cannot be evaluated; such a rule counts, and closes the data if it wins
}

func (e *evaluation) newCandidate(policy *catalog.Policy, at place) candidate {
	selector := policy.Content.Body().(catalog.EnforcingContent).Selector()
	c := candidate{policy: policy, place: at, matchesTable: selector.SelectsTable(e.Object), columns: selector.Columns}
	if policy.Enabled && c.matchesTable && e.Subject != nil {
		c.rule = e.matchRule(policy)
	}
	return c
}

// matchRule returns the first rule that names the subject, or else the first that is for public, or else nil.
// It passes over a rule whose condition is false.
func (e *evaluation) matchRule(policy *catalog.Policy) *matchedRule {
	var firstPublic *matchedRule
	for i, audience := range policy.Content.Audiences() {
		named := e.Subject.namedBy(audience)
		couldBeFirstPublic := firstPublic == nil && slices.Contains(audience.Groups, catalog.PublicGroup)
		if !named && !couldBeFirstPublic {
			continue
		}
		holds, doubt := e.settle(exempts(policy, i), func() (bool, error) { return e.conditionHolds(audience.Condition) })
		if !holds && doubt == nil {
			continue
		}
		if named {
			return &matchedRule{index: i, doubt: doubt}
		}
		firstPublic = &matchedRule{index: i, public: true, doubt: doubt}
	}
	return firstPublic
}

// exempts reports whether a rule of a filter gives all rows, or one of a mask the raw values.
func exempts(policy *catalog.Policy, rule int) bool {
	if policy.Content.RowFilter != nil {
		return policy.Content.RowFilter.Filters[rule].Expression == nil
	}
	return policy.Content.ColumnMask.Masks[rule].MaskType == catalog.NoMask
}

// sortCandidates sorts by place, then by higher priority, and then by name.
func sortCandidates(candidates []candidate) {
	slices.SortFunc(candidates, func(a, b candidate) int {
		if a.place != b.place {
			return cmp.Compare(a.place, b.place)
		}
		return catalog.ComparePolicies(a.policy, b.policy)
	})
}

// rank returns those of the sorted candidates that can win, best first. Every candidate whose rule
// names the subject goes before any whose rule is for public.
func rank(sorted []candidate) []*candidate {
	var named, public []*candidate
	for i := range sorted {
		c := &sorted[i]
		if c.rule == nil {
			continue
		}
		if c.rule.public {
			public = append(public, c)
		} else {
			named = append(named, c)
		}
	}
	return append(named, public...)
}
