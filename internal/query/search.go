package query

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

const (
	searchListing = "search"

	// A search tries the index of names and a walk of the tree in turn, with budgets between these.
	firstSearchBudget = 500
	lastSearchBudget  = 32_000
)

func searchPosition(o *Object) string { return record.NamePosition(o.node.Name, o.node.ID()) }

// search lists the objects of a tree whose folded names have a start, by name. The index
// of names knows neither rights nor columns, so a tree that is smaller than the index's
// share, or that has columns, is walked instead.
func (t *tree) search(ctx context.Context, start string) (listing[*Object], error) {
	impossibleName := len(start) > maxFoldedBytes || strings.ContainsFunc(start, unicode.IsControl)
	emptyRoot := t.root != nil && t.root.Object == nil
	if impossibleName || emptyRoot {
		return emptyListing[*Object](searchListing), nil
	}
	if slices.Contains(t.types, catalog.Column) {
		matches, _, err := t.collect(ctx, start, math.MaxInt)
		return sorted(searchListing, matches, searchPosition), err
	}
	index := record.Named + record.Prefix[catalog.ID](start)
	hidden := func(wanted catalog.ObjectType) bool { return !t.lake.subject.Below(nil, wanted).Visible() }
	seesAll := t.root == nil && t.focus == nil && !slices.ContainsFunc(t.types, hidden)
	for budget := firstSearchBudget; !seesAll && budget <= lastSearchBudget; budget *= 4 {
		ids, err := loaders.ScanAll(ctx, t.lake.view, budget, index)
		if err != nil || len(ids) < budget {
			return t.searchIndex(index, start), err
		}
		if matches, whole, err := t.collect(ctx, start, budget); whole || err != nil {
			return sorted(searchListing, matches, searchPosition), err
		}
	}
	return t.searchIndex(index, start), nil
}

// collect looks at about as many objects as the budget, and reports whether those were all.
func (t *tree) collect(ctx context.Context, start string, budget int) (matches []*Object, whole bool, _ error) {
	err := t.walk(ctx, "", budget, func(nodes []*catalog.Node) (bool, error) {
		budget -= len(nodes)
		objects, err := t.admit(ctx, slices.DeleteFunc(nodes, func(node *catalog.Node) bool {
			return !strings.HasPrefix(catalog.Fold(node.Name), start)
		}))
		objects = present(objects)
		matches = append(matches, objects...)
		if len(matches) > catalog.MaxCounted {
			return false, catalog.Errorf(catalog.LimitExceeded,
				"a list of columns by name, or one by time, may have %d at most; narrow it with a filter", catalog.MaxCounted)
		}
		if err != nil {
			return false, err
		}
		if err := memory.Charge(ctx, len(objects)*2*itemBytes); err != nil {
			return false, err
		}
		return budget >= 0, nil
	})
	return matches, budget >= 0, err
}

// maxFoldedBytes is more than any name takes once it is folded.
const maxFoldedBytes = 16 * catalog.MaxNameLength

func (t *tree) searchIndex(index record.Prefix[catalog.ID], start string) listing[*Object] {
	list := indexed(searchListing, t.lake.view, index, searchPosition, func(ctx context.Context, ids []catalog.ID) ([]*Object, error) {
		nodes, err := t.lake.view.Nodes(ctx, ids)
		if err != nil {
			return nil, err
		}
		return t.admit(ctx, keep(nodes, func(node *catalog.Node) bool { return t.root == nil || node.Parent.Within(t.root.ID()) }))
	})
	// A position holds the whole name, while the index is read from below the start of it.
	walk := list.walk
	list.walk = func(ctx context.Context, after string, expected int, visit visitor[*Object]) error {
		rest, ours := strings.CutPrefix(after, start)
		if !ours && after != "" {
			return errBadCursor
		}
		return walk(ctx, rest, expected, visit)
	}
	return list
}
