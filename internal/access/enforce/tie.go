package enforce

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

// A Tie is two policies that give the same people different things, of which one wins only by its name.
type Tie struct {
	Winner, Loser *catalog.Policy
	Who           string // in words
}

// Ties remembers what was found for each list of candidates, as many tables have the same.
type Ties map[string][]Tie

// OfFilters returns the ties between the filters of a table.
func (t Ties) OfFilters(r *Reach) []Tie { return t.among(r, r.filters) }

// OfMasks returns the ties between the masks of a column.
func (t Ties) OfMasks(r *Reach, column *catalog.ColumnDef) []Tie {
	return t.among(r, r.picking(column))
}

func (t Ties) among(r *Reach, sorted []candidate) []Tie {
	if len(sorted) < 2 {
		return nil
	}
	var key []byte
	for _, c := range sorted {
		key = append(append(key, c.policy.ID...), byte(c.place))
	}
	ties, known := t[string(key)]
	if known {
		return ties
	}
	for _, who := range audiencesOf(sorted) {
		request := &Request{Subject: who.subject, Operation: authz.Read, Object: r.masks.Object, Guess: GuessClosed}
		ties = append(ties, tiesFor(&evaluation{Request: request, basis: &Basis{}}, sorted, who.words)...)
	}
	t[string(key)] = ties
	return ties
}

// An audienceMember is a subject who is just one of the users, groups or roles that a rule names.
type audienceMember struct {
	words   string
	subject *Subject
}

func audiencesOf(candidates []candidate) []audienceMember {
	var members []audienceMember
	seen := map[string]bool{}
	add := func(noun, name string, subject *Subject) {
		words := fmt.Sprintf("the %s %q", noun, name)
		if !seen[words] {
			seen[words] = true
			members = append(members, audienceMember{words, subject})
		}
	}
	for _, c := range candidates {
		for _, audience := range c.policy.Content.Audiences() {
			for _, user := range audience.Users {
				add("user", user, &Subject{Name: user})
			}
			for _, group := range audience.Groups {
				add("group", group, &Subject{Groups: []string{group}, Anonymous: true})
			}
			for _, role := range audience.Roles {
				add("role", role, &Subject{Roles: []string{role}, Anonymous: true})
			}
		}
	}
	return members
}

// tiesFor ranks the candidates for one subject. A winner whose rule has a condition is taken to be meant for other cases than the rest.
func tiesFor(e *evaluation, sorted []candidate, who string) []Tie {
	matched := slices.Clone(sorted)
	for i := range matched {
		matched[i].rule = e.matchRule(matched[i].policy)
	}
	ranked := rank(matched)
	if len(ranked) < 2 {
		return nil
	}
	winner := ranked[0]
	forSomeoneElse := winner.rule.public && !slices.Contains(e.Subject.Groups, catalog.PublicGroup)
	if forSomeoneElse || winner.policy.Content.Audiences()[winner.rule.index].Condition != nil {
		return nil
	}
	var ties []Tie
	for _, other := range ranked[1:] {
		sameRank := other.rule.public == winner.rule.public && other.place == winner.place && other.policy.Priority == winner.policy.Priority
		if sameRank && !sameResult(winner, other) {
			ties = append(ties, Tie{Winner: winner.policy, Loser: other.policy, Who: who})
		}
	}
	return ties
}

func sameResult(a, b *candidate) bool {
	if a.policy.Content.RowFilter != nil {
		return reflect.DeepEqual(a.policy.Content.RowFilter.Filters[a.rule.index].Expression, b.policy.Content.RowFilter.Filters[b.rule.index].Expression)
	}
	return a.maskRule().MaskType == b.maskRule().MaskType && reflect.DeepEqual(a.maskRule().Expression, b.maskRule().Expression)
}
