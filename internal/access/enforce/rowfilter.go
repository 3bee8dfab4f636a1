package enforce

import "github.com/precept-gql/precept/internal/catalog"

// filterRows picks the one ROW_FILTER policy that wins for the table.
func (e *evaluation) filterRows() {
	var candidates contest
	for policy, best := range e.rowFilterPlaces() {
		candidates = append(candidates, candidate{e.contender(policy, policy.Content.Audiences()), best})
	}
	candidates.sort()
	var winner *contender
	var applied string
	if ranking := candidates.ranking(); len(ranking) > 0 {
		winner = ranking[0]
		applied = e.applyFilter(winner)
	}
	for _, one := range candidates {
		e.steps = append(e.steps, one.step(winner, applied))
	}
}

// rowFilterPlaces returns the best place of each ROW_FILTER policy. Every registered column
// counts, so that no filter is escaped by leaving a column out of the question.
func (e *evaluation) rowFilterPlaces() map[*catalog.Policy]place {
	places := map[*catalog.Policy]place{}
	offer := func(policy *catalog.Policy, offered place) {
		if known, has := places[policy]; policy != nil && policy.PolicyType() == catalog.RowFilter && (!has || offered < known) {
			places[policy] = offered
		}
	}
	for _, effective := range e.reaching {
		offer(effective.Policy, placeOf(effective, func(node *catalog.Node) bool { return node == e.Object }))
	}
	assigned := map[catalog.Assignment]int{}
	for _, column := range e.Registered {
		for _, assignment := range column.Tags {
			assigned[assignment]++
		}
	}
	type way struct{ tag, policy catalog.ID }
	carrying := map[way]int{}
	for assignment, columns := range assigned {
		if tag := e.scope.Tags[assignment.Tag]; tag != nil {
			for _, policy := range tag.PoliciesFor(assignment.Value) {
				carrying[way{tag.ID, policy}] += columns
			}
		}
	}
	for through, columns := range carrying {
		if offer(e.scope.Policies[through.policy], onSomeColumn); columns == len(e.Registered) {
			offer(e.scope.Policies[through.policy], onEveryColumn)
		}
	}
	return places
}

// applyFilter adds the winner's filter, and describes it.
func (e *evaluation) applyFilter(winner *contender) string {
	predicate, applied := NoRows, "no rows"
	switch expression := winner.policy.Content.RowFilter.Filters[winner.match.rule].Expression; {
	case winner.match.doubt != nil:
	case expression == nil:
		return "all rows"
	default:
		if expanded, ok := e.expand(*expression, ""); ok {
			predicate, applied = expanded, "the rows that pass "+expanded
		} else {
			applied += ", as it needs an attribute that the user lacks"
		}
	}
	e.filters = append(e.filters, predicate)
	return applied
}
