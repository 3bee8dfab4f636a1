package enforce

import "github.com/precept-gql/precept/internal/catalog"

// filterRows applies the one ROW_FILTER policy that wins for the table.
func (e *evaluation) filterRows() {
	candidates := e.filterCandidates()
	winner := winningFilter(candidates)
	result := ""
	if winner != nil {
		result = e.applyFilter(winner)
	}
	for _, c := range candidates {
		e.decision.steps = append(e.decision.steps, c.step(winner, result))
	}
}

// winningFilter returns the best ranked of the sorted candidates, or nil if none has a rule for the subject.
func winningFilter(sorted []candidate) *candidate {
	ranked := rank(sorted)
	if len(ranked) == 0 {
		return nil
	}
	return ranked[0]
}

// applyFilter adds the winner's predicate, and returns the result in words.
func (e *evaluation) applyFilter(winner *candidate) string {
	if winner.rule.doubt != nil {
		e.predicates = append(e.predicates, NoRows)
		return "no rows"
	}
	expression := winner.policy.Content.RowFilter.Filters[winner.rule.index].Expression
	if expression == nil {
		return "all rows"
	}
	predicate, ok := e.expand(*expression, "")
	if !ok {
		e.predicates = append(e.predicates, NoRows)
		return "no rows, as it needs an attribute that the user lacks"
	}
	e.predicates = append(e.predicates, predicate)
	return "the rows that pass " + predicate
}

// filterCandidates returns the ROW_FILTER policies that reach the table or its columns, sorted, each in its best place.
func (e *evaluation) filterCandidates() []candidate {
	places := filterPlaces{}
	isTable := func(node *catalog.Node) bool { return node == e.Object }
	for _, effective := range e.objectPolicies {
		places.keepBest(effective.Policy, placeOf(effective, isTable))
	}
	for route, columns := range e.countTaggedColumns() {
		at := tagOnSomeColumn
		if columns == len(e.Registered) {
			at = tagOnEveryColumn
		}
		places.keepBest(e.scope.Policies[route.policy], at)
	}
	var candidates []candidate
	for policy, at := range places {
		if e.countedForTable(policy) {
			continue
		}
		c := e.newCandidate(policy, at)
		candidates = append(candidates, c)
		if c.matchesTable {
			e.decision.counted = append(e.decision.counted, policy)
		}
	}
	sortCandidates(candidates)
	return candidates
}

// filterPlaces has the best place of each ROW_FILTER policy.
type filterPlaces map[*catalog.Policy]place

// keepBest passes over a policy of another type, and a deleted one, which is nil.
func (places filterPlaces) keepBest(policy *catalog.Policy, at place) {
	if policy == nil || policy.PolicyType() != catalog.RowFilter {
		return
	}
	if known, ok := places[policy]; !ok || at < known {
		places[policy] = at
	}
}

// A tagRoute is a policy, and a tag that brings it.
type tagRoute struct{ tag, policy catalog.ID }

// countTaggedColumns returns how many columns each policy reaches through each tag. Every registered
// column counts, so that no filter is escaped by leaving a column out of the request.
func (e *evaluation) countTaggedColumns() map[tagRoute]int {
	byAssignment := map[catalog.Assignment]int{}
	for _, column := range e.Registered {
		for _, assignment := range column.Tags {
			byAssignment[assignment]++
		}
	}
	byRoute := map[tagRoute]int{}
	for assignment, columns := range byAssignment {
		tag := e.scope.Tags[assignment.Tag]
		if tag == nil {
			continue
		}
		for _, policy := range tag.PoliciesFor(assignment.Value) {
			byRoute[tagRoute{tag.ID, policy}] += columns
		}
	}
	return byRoute
}
