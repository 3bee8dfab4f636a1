package govern

import (
	"iter"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// checkNames refuses a list that is too long or holds an impossible name.
func checkNames(noun string, names []string) error {
	if err := catalog.CheckBatch(noun+" names", len(names)); err != nil {
		return err
	}
	return catalog.CheckNames(noun, names)
}

// checkAddAndRemove checks two lists of names, and that no name is in both.
func checkAddAndRemove(noun string, add, remove []string) error {
	if err := checkNames(noun, add); err != nil {
		return err
	}
	if err := checkNames(noun, remove); err != nil {
		return err
	}
	if name, found := inBoth(add, remove, catalog.Fold); found {
		return catalog.Errorf(catalog.BadInput, "%s is both to be added and to be removed; name it in one list", named(noun, name))
	}
	return nil
}

// inBoth returns an item of b whose key is also that of an item of a.
func inBoth[T any, K comparable](a, b []T, key func(T) K) (item T, found bool) {
	keys := make(map[K]bool, len(a))
	for _, item := range a {
		keys[key(item)] = true
	}
	for _, item := range b {
		if keys[key(item)] {
			return item, true
		}
	}
	return item, false
}

// distinct returns the first item with each key, in order.
func distinct[T any, K comparable](items []T, key func(T) K) []T {
	seen, kept := make(map[K]bool, len(items)), make([]T, 0, len(items))
	for _, item := range items {
		if k := key(item); !seen[k] {
			seen[k] = true
			kept = append(kept, item)
		}
	}
	return kept
}

// without returns the items that do not match, in a new slice.
func without[T any](items []T, matches func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), matches)
}

func itself[T any](item T) T { return item }

// assign sets a member unless the input left it out.
func assign[T any](member, given *T) {
	if given != nil {
		*member = *given
	}
}

// present yields the items that are not nil, with their indexes.
func present[T any](items []*T) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		for i, item := range items {
			if item != nil && !yield(i, item) {
				return
			}
		}
	}
}

// lacking returns the items that others lacks.
func lacking[T comparable](items, others []T) []T {
	has := make(map[T]bool, len(others))
	for _, item := range others {
		has[item] = true
	}
	return append([]T{}, without(items, func(item T) bool { return has[item] })...)
}

// differing returns the items that are in just one of two lists.
func differing[T comparable](before, after []T) []T {
	return append(lacking(before, after), lacking(after, before)...)
}
