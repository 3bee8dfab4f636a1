package enforce

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// A MatchType says where the tag is through which a policy arrives.
type MatchType string

// A place is the first thing that competing policies are ordered by, best first.
type place int

const (
	onSelf place = iota
	onEveryColumn
	onAncestor
	onSomeColumn
	withoutTag
)

var matchTypes = [...]*MatchType{new(MatchType("SELF")), new(MatchType("SELF_AND_ALL_DESCENDANTS")), new(MatchType("ANCESTOR")), new(MatchType("DESCENDANT")), nil}

// placeOf returns the best place that a policy's sources give it. self tells the object in question from those above it.
func placeOf(effective catalog.EffectivePolicy, self func(*catalog.Node) bool) place {
	best := withoutTag
	for _, source := range effective.Sources {
		switch {
		case source.Kind != catalog.FromTag:
		case self(source.Node):
			return onSelf
		default:
			best = onAncestor
		}
	}
	return best
}

// A contender is a ROW_FILTER or COLUMN_MASK policy, with what is the same about it for the whole table.
type contender struct {
	policy  *catalog.Policy
	selects bool // its patterns match the schema and the table
	columns catalog.Patterns
	match   *match // nil if it is disabled, or has no rule for the subject
}

// A match is the rule of a policy that is for the subject.
type match struct {
	rule   int
	public bool
	doubt  error // why its condition cannot be evaluated
}

type candidate struct {
	*contender
	place place
}

// A contest is candidates in the order of evaluation.
type contest []candidate

func (e *evaluation) contender(policy *catalog.Policy, audiences []*catalog.Audience) *contender {
	selector := policy.Content.Body().(catalog.EnforcingContent).Selector()
	c := &contender{policy: policy, selects: selector.SelectsTable(e.Object), columns: selector.Columns}
	for i := 0; i < len(audiences) && c.selects && policy.Enabled && (c.match == nil || c.match.public); i++ {
		named, public := e.Subject.namedBy(audiences[i])
		if !named || public && c.match != nil {
			continue
		}
		if holds, err := e.holds(audiences[i].Condition); holds || err != nil {
			c.match = &match{i, public, err}
		}
	}
	return c
}

// namedBy reports whether an audience names the subject, and whether only the group public does that.
func (s *Subject) namedBy(audience *catalog.Audience) (named, public bool) {
	inGroup := func(group string) bool { return group != catalog.PublicGroup && slices.Contains(s.Groups, group) }
	hasRole := func(role string) bool {
		return slices.ContainsFunc(s.Roles, func(held string) bool { return catalog.Fold(held) == catalog.Fold(role) })
	}
	if slices.Contains(audience.Users, s.Name) || slices.ContainsFunc(audience.Groups, inGroup) || slices.ContainsFunc(audience.Roles, hasRole) {
		return true, false
	}
	public = slices.Contains(audience.Groups, catalog.PublicGroup)
	return public, public
}

func (c contest) sort() {
	slices.SortFunc(c, func(a, b candidate) int {
		if a.place != b.place {
			return cmp.Compare(a.place, b.place)
		}
		return catalog.ComparePolicies(a.policy, b.policy)
	})
}

// ranking returns the contenders that match, as they would win: the public ones last.
func (c contest) ranking() []*contender {
	var named, public []*contender
	for _, one := range c {
		switch {
		case one.match == nil:
		case one.match.public:
			public = append(public, one.contender)
		default:
			named = append(named, one.contender)
		}
	}
	return append(named, public...)
}

// step says what became of a candidate. applied describes the result, for the winner.
func (c candidate) step(winner *contender, applied string) Step {
	step := Step{Policy: c.policy, MatchType: matchTypes[c.place], Outcome: NoMatch}
	switch {
	case !c.policy.Enabled:
		step.Outcome, step.Detail = Disabled, disabledDetail
	case !c.selects:
		step.Detail = "its patterns do not match the table"
	case c.match == nil:
		step.Detail = "none of its rules is for the user"
	case c.contender == winner:
		step.Outcome, step.Detail = Applied, c.match.describe()+", and gives "+applied
	case c.match.public && !winner.match.public:
		step.Outcome, step.Detail = Overridden, c.match.describe()+", but another policy names the user"
	default:
		step.Outcome, step.Detail = Overridden, c.match.describe()+", but another policy comes first"
	}
	return step
}

func (m *match) describe() string {
	switch {
	case m.doubt != nil:
		return fmt.Sprintf("the condition of rule %d cannot be evaluated (%v), so it counts", m.rule+1, m.doubt)
	case m.public:
		return fmt.Sprintf("rule %d is for everyone", m.rule+1)
	}
	return fmt.Sprintf("rule %d is for the user", m.rule+1)
}
