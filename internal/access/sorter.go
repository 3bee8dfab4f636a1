package access

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// Classes gives each subject a number, which those share who look alike to the policies of a table.
type Classes struct {
	Of       []int32
	CanGuess bool // a guess could make a difference to one of the policies
}

// A Sorter puts subjects into classes, and remembers them, as many tables have the same policies.
type Sorter struct {
	view     *loaders.View
	subjects []*Subject
	sharedAs string
	known    map[string]Classes // by the ids of some policies
}

// NewSorter takes a name under which requests can share the classes of these very subjects, or "".
func NewSorter(view *loaders.View, subjects []*Subject, sharedAs string) *Sorter {
	return &Sorter{view: view, subjects: subjects, sharedAs: sharedAs, known: map[string]Classes{}}
}

// Sort returns the classes for the table of a decision.
func (s *Sorter) Sort(ctx context.Context, table *Decision) (Classes, error) {
	scratch, forget := memory.Scratch(ctx)
	defer forget()
	policies, err := policiesOfRead(scratch, s.view, table)
	if err != nil {
		return Classes{}, err
	}
	ids := slices.Sorted(maps.Keys(policies))
	return s.remember(ctx, fmt.Sprint(ids), func() (Classes, error) {
		together := Classes{Of: make([]int32, len(s.subjects))}
		for _, id := range ids {
			alone, err := s.remember(ctx, string(id), func() (Classes, error) { return s.sortBy(policies[id]), nil })
			if err != nil {
				return Classes{}, err
			}
			together.CanGuess = together.CanGuess || alone.CanGuess
			together.Of = classify(len(s.subjects), func(i int) [2]int32 { return [2]int32{together.Of[i], alone.Of[i]} })
		}
		return together, nil
	})
}

func (s *Sorter) sortBy(policy *catalog.Policy) Classes {
	likeness := enforce.LikenessOf(policy)
	keyOf := func(i int) string { return likeness.Key(&s.subjects[i].forPolicies) }
	return Classes{Of: classify(len(s.subjects), keyOf), CanGuess: likeness.CanGuess()}
}

func (s *Sorter) remember(ctx context.Context, key string, sort func() (Classes, error)) (classes Classes, err error) {
	classes, known := s.known[key]
	if known {
		return classes, nil
	}
	bytes := len(key) + 4*len(s.subjects)
	if s.sharedAs == "" {
		classes, err = sort()
	} else {
		classes, err = loaders.Derive(ctx, s.view, "classes of "+s.sharedAs+" under "+key, func() (Classes, int, error) {
			sorted, err := sort()
			return sorted, bytes, err
		})
	}
	if err != nil {
		return Classes{}, err
	}
	s.known[key] = classes
	return classes, memory.Charge(ctx, bytes)
}

func classify[K comparable](count int, keyOf func(subject int) K) []int32 {
	numbers := map[K]int32{}
	classOf := make([]int32, count)
	for i := range classOf {
		key := keyOf(i)
		number, known := numbers[key]
		if !known {
			number = int32(len(numbers))
			numbers[key] = number
		}
		classOf[i] = number
	}
	return classOf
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
