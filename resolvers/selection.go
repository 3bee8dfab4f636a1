package resolvers

import (
	"slices"

	"github.com/99designs/gqlgen/graphql"
)

// Selection returns the check of the rules of all the fields that are selected of one type. It is for the direct
// writers, whose fields never pass [Guard.AroundField]. A rule that several fields share is checked once.
//
// It returns nil if a field has no rule, or one that cannot be checked against the parent alone.
func (g *Guard) Selection(typename string, selected []graphql.CollectedField) func(parent any) bool {
	var rules []rule
	for _, one := range selected {
		if one.Name == "__typename" {
			continue
		}
		needs, known := g.rules[field{typename, one.Name}]
		if !known || needs.token {
			return nil
		}
		if needs.kinds != nil && !slices.ContainsFunc(rules, needs.equals) {
			rules = append(rules, needs)
		}
	}
	return func(parent any) bool {
		for _, needs := range rules {
			if needs.checkParent(parent) != nil {
				return false
			}
		}
		return true
	}
}
