package resolvers

import "slices"

// A SelectionGuard checks the rules of all the fields that are selected of one type. It is for code that writes
// those fields itself, so that they never pass [Guard.AroundField]. A rule that several fields share is checked once.
type SelectionGuard struct {
	guard    *Guard
	typename string
	rules    []rule
}

// Selection returns the guard of a selection on a type, which has no fields yet.
func (g *Guard) Selection(typename string) *SelectionGuard {
	return &SelectionGuard{guard: g, typename: typename}
}

// Add adds a field. It reports false if the field has no rule, or one that cannot be checked
// against the parent alone. Such a field must be left to [Guard.AroundField].
func (s *SelectionGuard) Add(fieldName string) bool {
	needs, known := s.guard.rules[field{s.typename, fieldName}]
	if !known || needs.token {
		return false
	}
	if !slices.ContainsFunc(s.rules, needs.equals) {
		s.rules = append(s.rules, needs)
	}
	return true
}

// Check returns nil if the caller may read all the fields of parent that were added.
func (s *SelectionGuard) Check(parent any) error {
	for _, needs := range s.rules {
		if err := needs.checkParent(parent); err != nil {
			return err
		}
	}
	return nil
}
