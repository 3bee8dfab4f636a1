package access

import (
	"context"
	"maps"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// Refused stands in a GroupedRead for a subject whom privileges keep from the table.
const Refused = -1

// A GroupedRead is how each of many subjects may read one table.
type GroupedRead struct {
	Object     *catalog.Node
	Registered []*catalog.ColumnDef

	Decisions []*Decision // one for each set of subjects who look alike to the policies, after LookBehindViews
	Of        []int       // for each subject, the index of their decision, or Refused
}

// ReadTogether decides each read for every subject, of whom there must be one, and gives visit one table at a time.
// What it was given for the last no longer counts as held.
func ReadTogether(ctx context.Context, view *loaders.View, subjects []*Subject, requests []Request, visit func(*GroupedRead) error) error {
	// This finds the tables, and reads their columns and policies in one batch.
	loaded, err := Decide(ctx, view, subjects[0], loaders.Each(requests, func(request Request) Request {
		request.PoliciesOnly = true
		return request
	}))
	if err != nil {
		return err
	}
	sorter := &sorter{subjects: subjects, byPolicy: map[catalog.ID]classes{}, byPolicies: map[string]classes{}}
	scratch, forget := memory.Scratch(ctx)
	for _, table := range loaded {
		if err := ctx.Err(); err != nil {
			return err
		}
		policies, err := policiesOfRead(scratch, view, table)
		if err != nil {
			return err
		}
		classOf, err := sorter.under(ctx, policies)
		if err != nil {
			return err
		}
		read := &GroupedRead{Object: table.Object, Registered: table.Registered}
		if err := read.decide(scratch, view, subjects, classOf, table); err != nil {
			return err
		}
		if err := visit(read); err != nil {
			return err
		}
		forget()
	}
	return view.Err()
}

// decide asks about the first subject of each class whom privileges let in.
func (r *GroupedRead) decide(ctx context.Context, view *loaders.View, subjects []*Subject, classOf classes, loaded *Decision) error {
	r.Of = make([]int, len(subjects))
	decisionOf := slices.Repeat([]int{Refused}, len(subjects))
	for i, subject := range subjects {
		if !subject.OnObject(r.Object).May(authz.Read) {
			r.Of[i] = Refused
			continue
		}
		if decisionOf[classOf[i]] == Refused {
			decided := *loaded
			decided.Subject = subject
			decided.Behind = nil
			decided.Terms = decided.TermsFor(decided.Touched)
			if err := memory.Charge(ctx, decisionBytes+decided.Terms.Bytes()); err != nil {
				return err
			}
			decisionOf[classOf[i]] = len(r.Decisions)
			r.Decisions = append(r.Decisions, &decided)
		}
		r.Of[i] = decisionOf[classOf[i]]
	}
	return LookBehindViews(ctx, view, r.Decisions)
}

// policiesOfRead returns all that the evaluator could be given for a table, or for a view and whatever that reads.
func policiesOfRead(ctx context.Context, view *loaders.View, d *Decision) (map[catalog.ID]*catalog.Policy, error) {
	reads := []*Decision{d}
	seen := map[catalog.ID]bool{}
	d.Behind = &Behind{}
	for i := 0; i < len(reads); i++ {
		if !isUntrustedView(reads[i].Object) || seen[reads[i].Object.ID()] {
			continue
		}
		seen[reads[i].Object.ID()] = true
		behind, err := d.readsOf(ctx, view, reads[i].Object.Object.DependsOn)
		if err != nil {
			return nil, err
		}
		reads = append(reads, behind...)
	}
	scope, err := loadScope(ctx, view, reads)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(scope.Policies, func(_ catalog.ID, policy *catalog.Policy) bool { return policy == nil || !policy.Enforcing() })
	return scope.Policies, nil
}

// classes gives each subject a number, which those share who look alike.
type classes []int

// A sorter puts subjects into classes, and remembers them, as many tables have the same policies.
type sorter struct {
	subjects   []*Subject
	byPolicy   map[catalog.ID]classes
	byPolicies map[string]classes
}

func (s *sorter) under(ctx context.Context, policies map[catalog.ID]*catalog.Policy) (classes, error) {
	key := ""
	for _, id := range slices.Sorted(maps.Keys(policies)) {
		key += string(id)
	}
	if s.byPolicies[key] != nil {
		return s.byPolicies[key], nil
	}
	made := 1
	together := make(classes, len(s.subjects))
	for id, policy := range policies {
		if s.byPolicy[id] == nil {
			likeness := enforce.LikenessOf(policy)
			s.byPolicy[id] = classify(len(s.subjects), func(i int) string { return likeness.Key(&s.subjects[i].forPolicies) })
			made++
		}
		alone := s.byPolicy[id]
		together = classify(len(s.subjects), func(i int) [2]int { return [2]int{together[i], alone[i]} })
	}
	s.byPolicies[key] = together
	return together, memory.Charge(ctx, len(key)+8*made*len(s.subjects))
}

func classify[K comparable](count int, keyOf func(subject int) K) classes {
	numbers := map[K]int{}
	classOf := make(classes, count)
	for i := range classOf {
		key := keyOf(i)
		if _, known := numbers[key]; !known {
			numbers[key] = len(numbers)
		}
		classOf[i] = numbers[key]
	}
	return classOf
}
