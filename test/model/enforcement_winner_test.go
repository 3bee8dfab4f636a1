package model

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A place is a row of the table under "Which filter or mask wins". The lower place goes first.
type place int

const (
	onSelf place = iota
	onEveryColumn
	onAncestor
	onSomeColumn
	attachedOrGlobal
	outOfReach
)

func (p place) String() string {
	return []string{"SELF", "SELF_AND_ALL_DESCENDANTS", "ANCESTOR", "DESCENDANT", "last", "out of reach"}[p]
}

// placeOf returns the best way by which a policy reaches an object or a column, leaving aside what lies below it.
func (w *world) placeOf(p, x *thing) place {
	best := outOfReach
	if p.global || slices.ContainsFunc(x.lineage(), func(y *thing) bool { return slices.Contains(y.attached, p) }) {
		best = attachedOrGlobal
	}
	for _, l := range w.effectiveTags(x) {
		if !l.brings(p) {
			continue
		}
		if l.carrier == x {
			return onSelf
		}
		best = onAncestor
	}
	return best
}

// filterPlace returns the best way by which a filter reaches the table, the tags of its columns included.
func (r request) filterPlace(p *thing) place {
	best := r.placeOf(p, r.target())
	columns := r.registeredColumns()
	for _, t := range r.all(tag) {
		tagged := where(columns, func(c *thing) bool {
			labels := c.labels(t)
			return labels != nil && labels[0].carrier == c && labels[0].brings(p)
		})
		switch {
		case len(tagged) > 0 && len(tagged) == len(columns):
			best = min(best, onEveryColumn)
		case len(tagged) > 0:
			best = min(best, onSomeColumn)
		}
	}
	return best
}

func matches(patterns []string, name string) bool {
	return patterns == nil || slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, err := path.Match(strings.ToLower(pattern), strings.ToLower(name))
		return err == nil && matched
	})
}

func (l *ruleList) picksTable(x *thing) bool {
	schemaName := strings.Join(x.parent.path()[1:], ":")
	return matches(l.Schemas, schemaName) && matches(l.Tables, x.name)
}

// A candidate is a filter or a mask that reaches the table or column, and whose patterns match.
type candidate struct {
	policy *thing
	place  place
	rules  []rule
}

func (w *world) enabledPolicies() []*thing {
	return where(w.all(policy), func(p *thing) bool { return p.enabled })
}

func (r request) filterCandidates() []candidate {
	var candidates []candidate
	for _, p := range r.enabledPolicies() {
		content := p.enforcing.RowFilter
		if content != nil && content.picksTable(r.target()) {
			candidates = append(candidates, candidate{p, r.filterPlace(p), content.Filters})
		}
	}
	return ranked(candidates)
}

func (r request) maskCandidates(c *thing) []candidate {
	var candidates []candidate
	for _, p := range r.enabledPolicies() {
		content := p.enforcing.ColumnMask
		if content != nil && content.picksTable(r.target()) && matches(content.Columns, c.name) {
			candidates = append(candidates, candidate{p, r.placeOf(p, c), content.Masks})
		}
	}
	return ranked(candidates)
}

func ranked(candidates []candidate) []candidate {
	candidates = where(candidates, func(c candidate) bool { return c.place != outOfReach })
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.place, b.place), byPriority(a.policy, b.policy))
	})
	return candidates
}

func byPriority(a, b *thing) int { return cmp.Or(cmp.Compare(b.priority, a.priority), byName(a, b)) }

// A bid is a rule that is for the subject, and so would win if it came first.
type bid struct {
	candidate
	rule    rule
	public  bool // it is for the subject only as one of the group public
	inDoubt bool
}

// bids returns the rules that name the subject, and then those that are for the group public. The first wins.
func (r request) bids(candidates []candidate) []bid {
	var personal, public []bid
	for _, c := range candidates {
		for _, rule := range c.rules {
			result := r.evaluate(rule.Audience.Condition)
			if result == fails {
				continue
			}
			if r.isNamedIn(rule.Audience) {
				personal = append(personal, bid{c, rule, false, result == inDoubt})
			} else if slices.Contains(rule.Audience.Groups, "public") {
				public = append(public, bid{c, rule, true, result == inDoubt})
			}
		}
	}
	return append(personal, public...)
}

func (r request) isNamedIn(a audience) bool {
	groups := where(a.Groups, func(group string) bool { return group != "public" })
	return slices.Contains(a.Users, r.name) || slices.ContainsFunc(groups, r.inGroup) || slices.ContainsFunc(a.Roles, r.hasRole)
}

// whyFirst says what put the first bid ahead of the second.
func whyFirst(bids []bid) string {
	if len(bids) == 1 {
		return "wins alone"
	}
	winner, second := bids[0], bids[1]
	switch {
	case winner.public != second.public && second.place < winner.place:
		return "names the subject, and wins over a better place for public"
	case winner.public != second.public:
		return "names the subject, and wins over public"
	case winner.place != second.place:
		return "at " + winner.place.String() + " wins over " + second.place.String()
	case winner.policy.priority != second.policy.priority:
		return "wins by priority"
	case winner.policy != second.policy:
		return "wins by name"
	}
	return "wins as the earlier rule"
}
