package query

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A focus confines a walk to some objects, where a column stands for its table. It does not depend on the caller,
// so requests share it. The zero value has no objects, and nil confines nothing.
type focus struct {
	roots     map[catalog.ID]bool
	inherited bool       // what lies below a root is in focus too
	ways      sparseTree // down to the roots
	dense     bool       // the roots are too many for ways, so the walk scans, and only passes over the columns of other tables
}

// focusOn returns a focus on the objects in some indexes and on further ones, with all that inherits from them.
// Every partition is in it, as it may inherit from one of them.
func (l *lake) focusOn(ctx context.Context, indexes []record.Prefix[catalog.ID], more ...catalog.ID) (*focus, error) {
	return l.focusOnIndexes(ctx, append(slices.Clip(indexes), record.Partitions), true, more...)
}

func (l *lake) focusOnIndexes(ctx context.Context, indexes []record.Prefix[catalog.ID], inherited bool, more ...catalog.ID) (*focus, error) {
	return l.sharedFocus(ctx, fmt.Sprint(indexes, more), inherited, func(ctx context.Context) ([]catalog.ID, bool, error) {
		ids, err := loaders.ScanAll(ctx, l.view, 4*maxSparse, indexes...)
		return append(ids, more...), len(ids) < 4*maxSparse, err
	})
}

// sharedFocus returns nil if find is not ok, as it is when there are too many to help.
func (l *lake) sharedFocus(ctx context.Context, name string, inherited bool, find func(context.Context) ([]catalog.ID, bool, error)) (*focus, error) {
	return loaders.Derive(ctx, l.view, "focus on "+name, func() (*focus, int, error) {
		ctx, forget := memory.Scratch(ctx)
		defer forget()
		ids, ok, err := find(ctx)
		if err != nil || !ok {
			return nil, 0, err
		}
		f := &focus{roots: map[catalog.ID]bool{}, inherited: inherited}
		for _, id := range ids {
			f.roots[id.Object()] = true
		}
		f.dense = len(f.roots) > maxSparse
		if f.dense {
			return f, len(f.roots) * itemBytes / 4, nil
		}
		nodes, err := l.view.Nodes(ctx, slices.Collect(maps.Keys(f.roots)))
		f.ways = newSparseTree(nodes)
		return f, len(f.roots) * 4 * itemBytes, err
	})
}

// narrow takes a focus if it is smaller than the one that the tree has. It passes on the error of making it.
func (t *tree) narrow(offered *focus, err error) error {
	if offered != nil && (t.focus == nil || offered.size() < t.focus.size()) {
		t.focus = offered
	}
	return err
}

// size is a guess, as it is not known how much lies below a root.
func (f *focus) size() int {
	if f.inherited {
		return 2 * len(f.roots)
	}
	return len(f.roots)
}

// scans reports whether a walk reads all the children of a container, and does not follow the ways.
func (f *focus) scans(container *catalog.Node) bool {
	return f == nil || f.dense || f.inherited && f.holds(container)
}

// holds reports whether an object is in focus.
func (f *focus) holds(node *catalog.Node) bool {
	if f == nil {
		return true
	}
	for ; node != nil; node = node.Parent {
		if f.roots[node.ID()] {
			return true
		}
		if !f.inherited {
			break
		}
	}
	return false
}
