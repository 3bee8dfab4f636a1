package query

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// maxPositionBytes is more than the deepest name takes.
const maxPositionBytes = 64 << 10

// itemBytes is about what an item of a list holds, beside its rows.
const itemBytes = 256

// A listing is an ordered list that can be paged and counted. It holds no items, only a way to walk them from
// a position. A cursor is the listing's name and the position of an item, so paging keeps no state in the server.
type listing[T any] struct {
	name     string         // ties a cursor to lists of its kind
	position func(T) string // where to go on from

	// walk visits the candidates after a position, in order, until visit returns false.
	// expected is about how many will be shown.
	walk func(ctx context.Context, after string, expected int, visit visitor[T]) error
}

// A visitor is told of a candidate that is left out too, but need not be given it.
type visitor[T any] func(item T, shown bool) bool

// A Page is part of a list, which was filtered before it was paged.
type Page[T any] struct {
	Nodes []T

	list                 listing[T]
	hasNext, hasPrevious bool
}

// An Edge is an item with its cursor.
type Edge[T any] struct {
	Cursor string
	Node   T
}

// PageInfo says where a page lies in its list.
type PageInfo struct {
	HasNextPage, HasPreviousPage bool
	StartCursor, EndCursor       *string
}

func (l listing[T]) page(ctx context.Context, first int, after *string) (*Page[T], error) {
	if err := checkPageSize(first); err != nil {
		return nil, err
	}
	position, err := l.decode(after)
	if err != nil {
		return nil, err
	}
	page := &Page[T]{Nodes: []T{}, list: l, hasPrevious: position != ""}
	err = l.walk(ctx, position, first+1, func(item T, shown bool) bool {
		if !shown {
			return true
		}
		if len(page.Nodes) == first {
			page.hasNext = true
			return false
		}
		page.Nodes = append(page.Nodes, item)
		return true
	})
	if err != nil {
		return nil, err
	}
	// The rows of the items were counted only while they were walked.
	return page, memory.Charge(ctx, len(page.Nodes)*4*itemBytes)
}

func checkPageSize(first int) error {
	switch {
	case first < 0:
		return catalog.Errorf(catalog.BadInput, "first is %d; it cannot be negative", first)
	case first > catalog.MaxPageSize:
		return catalog.Errorf(catalog.LimitExceeded,
			"first is %d; the limit is %d, so read the list in pages", first, catalog.MaxPageSize)
	}
	return nil
}

func (l listing[T]) cursor(item T) string {
	return base64.RawURLEncoding.EncodeToString([]byte(l.name + ":" + l.position(item)))
}

func (l listing[T]) decode(cursor *string) (string, error) {
	if cursor == nil || *cursor == "" {
		return "", nil
	}
	text, err := base64.RawURLEncoding.DecodeString(*cursor)
	if err != nil {
		return "", errBadCursor
	}
	position, ours := strings.CutPrefix(string(text), l.name+":")
	wellFormed := position != "" && len(position) <= maxPositionBytes && utf8.ValidString(position)
	if !ours || !wellFormed {
		return "", errBadCursor
	}
	return position, nil
}

var errBadCursor = catalog.Errorf(catalog.BadInput, "after is not a cursor of this list; pass one that its edges or pageInfo gave")

// Edges returns the items with their cursors.
func (p *Page[T]) Edges() []*Edge[T] {
	return loaders.Each(p.Nodes, func(node T) *Edge[T] { return &Edge[T]{p.list.cursor(node), node} })
}

// PageInfo returns how to go on from the page.
func (p *Page[T]) PageInfo() *PageInfo {
	info := &PageInfo{HasNextPage: p.hasNext, HasPreviousPage: p.hasPrevious}
	if last := len(p.Nodes) - 1; last >= 0 {
		info.StartCursor = new(p.list.cursor(p.Nodes[0]))
		info.EndCursor = new(p.list.cursor(p.Nodes[last]))
	}
	return info
}

// TotalCount counts the whole list. It gives up, with nil, after too many candidates.
func (p *Page[T]) TotalCount(ctx context.Context) (*int, error) {
	count := 0
	whole, err := p.visitWhole(ctx, func(T) { count++ })
	if !whole {
		return nil, err
	}
	return &count, nil
}

// visitWhole visits the items of the whole list, and reports whether it got through them.
func (p *Page[T]) visitWhole(ctx context.Context, visit func(T)) (whole bool, _ error) {
	if !p.hasNext && !p.hasPrevious {
		for _, item := range p.Nodes {
			visit(item)
		}
		return true, nil
	}
	candidates := 0
	err := p.list.walk(ctx, "", catalog.MaxCounted, func(item T, shown bool) bool {
		if shown {
			visit(item)
		}
		candidates++
		return candidates <= catalog.MaxCounted
	})
	return err == nil && candidates <= catalog.MaxCounted, err
}

// sorted lists items that are all at hand, in the order of their positions.
func sorted[T any](name string, items []T, position func(T) string) listing[T] {
	edges := loaders.Each(items, func(item T) Edge[T] { return Edge[T]{position(item), item} })
	slices.SortFunc(edges, func(a, b Edge[T]) int { return strings.Compare(a.Cursor, b.Cursor) })
	walk := func(_ context.Context, after string, _ int, visit visitor[T]) error {
		for _, edge := range edges {
			if edge.Cursor > after && !visit(edge.Node, true) {
				break
			}
		}
		return nil
	}
	return listing[T]{name: name, position: position, walk: walk}
}

// indexed lists what the rows under a prefix lead to. admit is given a chunk of rows,
// and returns an item for each: nil for one that is left out.
func indexed[V, T any](name string, view *loaders.View, prefix record.Prefix[V], position func(*T) string,
	admit func(context.Context, []V) ([]*T, error),
) listing[*T] {
	walk := func(ctx context.Context, after string, expected int, visit visitor[*T]) error {
		ctx, forget := memory.Scratch(ctx)
		defer forget()
		for entries, err := range loaders.Chunks(ctx, view, loaders.Span[V]{Prefix: prefix, After: after}, expected) {
			if err != nil {
				return err
			}
			items, err := admit(ctx, loaders.Values(entries))
			if err != nil || !visitAll(items, visit) {
				return cmp.Or(err, view.Err())
			}
			forget()
		}
		return view.Err()
	}
	return listing[*T]{name: name, position: position, walk: walk}
}

// visitAll visits the items, of which nil ones are left out, and reports whether to go on.
func visitAll[T any](items []*T, visit visitor[*T]) bool {
	for _, item := range items {
		if !visit(item, item != nil) {
			return false
		}
	}
	return true
}

// emptyListing is a list without items, which takes any cursor of its kind.
func emptyListing[T any](name string) listing[T] { return sorted[T](name, nil, nil) }

// among reports whether a value passes a filter that lists values. No list passes all.
func among[T comparable](list []T, value T) bool { return list == nil || slices.Contains(list, value) }

// equals reports whether a value passes a filter that gives one. None passes all.
func equals[T comparable](wanted *T, value T) bool { return wanted == nil || *wanted == value }

// present drops the nil items.
func present[T any](items []*T) []*T {
	return slices.DeleteFunc(items, func(item *T) bool { return item == nil })
}
