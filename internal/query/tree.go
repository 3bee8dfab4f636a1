package query

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

const (
	treeListing = "tree"

	// levelSeparator joins the levels of a position. No name holds it.
	levelSeparator = "\x1e"
)

// A tree is the part of the hierarchy that a list walks, depth first. It decides only
// where to look; whether the caller sees what is found there is decided as for a look-up.
type tree struct {
	lake  *lake
	root  *catalog.Node // nil for the metalake; never listed itself
	types []catalog.ObjectType
	deep  bool // goes below the root's children

	// An object must pass the tests, and then the filters, which turn those that fail into nil. All outside the focus fail.
	tests   []func(*catalog.Node) bool
	filters []func(context.Context, []*Object) error
	focus   *focus
}

func (t *tree) listing() listing[*Object] {
	walk := func(ctx context.Context, after string, expected int, visit visitor[*Object]) error {
		return t.walk(ctx, after, expected, func(nodes []*catalog.Node) (bool, error) {
			// A name that does not match is no candidate, or a search among columns could never be counted.
			objects, err := t.admit(ctx, slices.DeleteFunc(nodes, func(node *catalog.Node) bool { return node.Column != nil && t.fails(node) }))
			if err != nil {
				return false, err
			}
			// Nor is a column that only shares a table with one that an index found.
			if t.focus != nil && slices.Contains(t.types, catalog.Column) {
				objects = present(objects)
			}
			return visitAll(objects, visit), nil
		})
	}
	return listing[*Object]{name: treeListing, position: t.position, walk: walk}
}

// admit returns an object for each node, nil for one that is hidden or not wanted.
func (t *tree) admit(ctx context.Context, nodes []*catalog.Node) ([]*Object, error) {
	objects := loaders.Each(nodes, func(node *catalog.Node) *Object {
		if node == nil || !slices.Contains(t.types, node.Type) || t.fails(node) {
			return nil
		}
		return t.lake.object(node)
	})
	if err := t.lake.view.Err(); err != nil {
		return nil, err
	}
	if t.filters == nil {
		return objects, nil
	}
	t.lake.shareScopeLoader(objects)
	for _, filter := range t.filters {
		if err := filter(ctx, objects); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func (t *tree) fails(node *catalog.Node) bool {
	return slices.ContainsFunc(t.tests, func(passes func(*catalog.Node) bool) bool { return !passes(node) })
}

// position gives the place of an object among its siblings, at each level below the root.
func (t *tree) position(o *Object) string { return t.positionOf(o.node) }

func (t *tree) positionOf(node *catalog.Node) string {
	return strings.Join(loaders.Each(node.Lineage()[len(t.root.Lineage()):], siblingPosition), levelSeparator)
}

func siblingPosition(node *catalog.Node) string {
	if node.Column != nil {
		return strconv.Itoa(node.Column.Number)
	}
	return record.Sibling(node.Object.Place())
}

// walk yields the candidates after a position in runs, until yield returns false.
func (t *tree) walk(ctx context.Context, after string, expected int, yield func([]*catalog.Node) (bool, error)) error {
	if t.root != nil && t.root.Object == nil {
		return nil
	}
	var positions []string
	if after != "" {
		positions = strings.Split(after, levelSeparator)
	}
	steps, err := t.resume(ctx, t.root, positions)
	if err != nil {
		return err
	}
	return (&frontier{tree: t, steps: steps, expected: expected}).drain(ctx, yield)
}

// resume returns the steps below a node that come after a position in it.
func (t *tree) resume(ctx context.Context, node *catalog.Node, positions []string) ([]step, error) {
	if len(positions) == 0 {
		return t.below(ctx, nil, node, "")
	}
	var steps []step
	if t.deep && (node == nil || node.Type.IsContainer()) {
		child, err := loaders.LoadOne(ctx, t.lake.view, record.Child(t.idOf(node), positions[0]))
		if err != nil {
			return nil, err
		}
		if child != nil {
			below := node.Child(child)
			if err := t.lake.view.LinkPartitions(ctx, []*catalog.Node{below}); err != nil {
				return nil, err
			}
			steps, err = t.resume(ctx, below, positions[1:])
			if err != nil {
				return nil, err
			}
		}
	}
	return t.below(ctx, steps, node, positions[0])
}

func (t *tree) idOf(container *catalog.Node) catalog.ID {
	if container == nil {
		return t.lake.view.ID
	}
	return container.ID()
}

// through appends the steps that visit a node and all that is wanted below it.
func (t *tree) through(ctx context.Context, steps []step, node *catalog.Node) ([]step, error) {
	steps = append(steps, step{kind: visitNode, node: node})
	if !t.deep {
		return steps, nil
	}
	return t.below(ctx, steps, node, "")
}

// below appends the steps for a node's children after a position. It reads them all
// only where the caller could see any of them; elsewhere it follows what the caller owns or was granted.
func (t *tree) below(ctx context.Context, steps []step, node *catalog.Node, after string) ([]step, error) {
	subject := t.lake.subject
	if node != nil && !node.Type.IsContainer() {
		if node.Type.HasColumns() && slices.Contains(t.types, catalog.Column) && t.focus.holds(node) && subject.OnObject(node).Visible() {
			steps = append(steps, step{kind: loadColumns, node: node, after: after})
		}
		return steps, nil
	}
	possible := t.possibleBelow(node)
	if len(possible) == 0 {
		return steps, nil
	}
	if !t.focus.scans(node) {
		return t.follow(ctx, steps, t.focus.ways[t.idOf(node)], after)
	}
	scan := step{kind: scanChildren, node: node, after: after}
	if slices.ContainsFunc(possible, func(below catalog.ObjectType) bool { return subject.Below(node, below).Visible() }) {
		return append(steps, scan), nil
	}
	granted, err := t.lake.granted.Get(func() (sparseTree, error) { return t.lake.loadGranted(ctx) })
	if err != nil {
		return nil, err
	}
	if granted == nil {
		// Only a nested schema can be seen while what holds it is not.
		if node == nil || subject.OnObject(node).Visible() || node.Type == catalog.Schema && node.Object.MayHold(catalog.Schema) {
			steps = append(steps, scan)
		}
		return steps, nil
	}
	return t.follow(ctx, steps, granted[t.idOf(node)], after)
}

// follow appends the steps for some siblings after a position.
func (t *tree) follow(ctx context.Context, steps []step, siblings []*catalog.Node, after string) (_ []step, err error) {
	for _, child := range siblings {
		if siblingPosition(child) > after {
			steps, err = t.through(ctx, steps, child)
			if err != nil {
				return nil, err
			}
		}
	}
	return steps, nil
}

// possibleBelow returns the types that a container may have below it, and that are
// wanted themselves or for their columns.
func (t *tree) possibleBelow(container *catalog.Node) []catalog.ObjectType {
	return slices.DeleteFunc(catalog.CarrierTypes(), func(below catalog.ObjectType) bool {
		wantedForColumns := t.deep && below.HasColumns() && slices.Contains(t.types, catalog.Column)
		if !slices.Contains(t.types, below) && !wantedForColumns {
			return true
		}
		if container == nil {
			return false
		}
		nested := t.deep && below != catalog.Catalog && container.Object.MayHold(catalog.Schema)
		return !nested && !container.Object.MayHold(below)
	})
}
