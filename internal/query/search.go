package query

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/record"
)

const (
	searchListing = "search"

	// searchWalk is how far a search walks a tree before it turns to the index of names.
	searchWalk = 2000
)

func searchPosition(o *Object) string { return record.NamePosition(o.node.Name, o.node.ID()) }

// search lists the objects of a tree whose folded names have a start, by name. The index
// of names knows neither rights nor columns, so a small tree, or one with columns, is walked instead.
func (t *tree) search(ctx context.Context, start string) (listing[*Object], error) {
	if len(start) > maxFoldedBytes || strings.ContainsFunc(start, unicode.IsControl) || t.root != nil && t.root.Object == nil {
		return nothing[*Object](searchListing), nil
	}
	withColumns := slices.Contains(t.types, catalog.Column)
	var matches []*Object
	looked := 0
	err := t.walk(ctx, "", searchWalk, func(nodes []*catalog.Node) (bool, error) {
		looked += len(nodes)
		objects, err := t.admit(ctx, slices.DeleteFunc(nodes, func(node *catalog.Node) bool { return !strings.HasPrefix(catalog.Fold(node.Name), start) }))
		if matches = append(matches, present(objects)...); len(matches) > catalog.MaxCounted {
			return false, catalog.Errorf(catalog.LimitExceeded, "a search among columns may match %d at most; give more of the name, or narrow it with under", catalog.MaxCounted)
		}
		return err == nil && (withColumns || looked <= searchWalk), err
	})
	if withColumns || looked <= searchWalk {
		return sorted(searchListing, matches, searchPosition), err
	}
	return t.searchIndex(start), err
}

// maxFoldedBytes is more than any name takes once it is folded.
const maxFoldedBytes = 16 * catalog.MaxNameLength

func (t *tree) searchIndex(start string) listing[*Object] {
	list := indexed(searchListing, t.lake.view, record.Named+record.Prefix[catalog.ID](start), searchPosition, func(ctx context.Context, ids []catalog.ID) ([]*Object, error) {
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
