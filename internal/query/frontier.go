package query

import (
	"context"
	"slices"
	"strconv"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// The most containers whose children, and tables whose columns, one command reads.
const (
	containersAtOnce = 128
	tablesAtOnce     = 64
)

type stepKind int

const (
	visitNode stepKind = iota
	scanChildren
	loadColumns
	visitColumns
)

// A step is something that a walk has yet to do.
type step struct {
	kind    stepKind
	node    *catalog.Node
	after   string               // the position among the node's children to go on from
	columns []*catalog.ColumnDef // for visitColumns
}

// A frontier is the rest of a walk, in order. When it must read, it also reads for
// the steps that come next, so a page costs a command a level and not one a schema.
type frontier struct {
	tree     *tree
	steps    []step
	expected int
	chunk    int
}

// drain takes the steps in order, and yields the nodes that they find until yield returns false.
func (f *frontier) drain(ctx context.Context, yield func([]*catalog.Node) (bool, error)) error {
	// Each read takes the place of the one before it.
	children, forgetChildren := memory.Scratch(ctx)
	defer forgetChildren()
	columns, forgetColumns := memory.Scratch(ctx)
	defer forgetColumns()
	for len(f.steps) > 0 {
		switch f.steps[0].kind {
		case scanChildren:
			forgetChildren()
			if err := f.scan(children); err != nil {
				return err
			}
		case loadColumns:
			forgetColumns()
			if err := f.load(columns); err != nil {
				return err
			}
		default:
			more, err := f.visit(ctx, yield)
			if !more {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// visit yields the nodes of the first steps.
func (f *frontier) visit(ctx context.Context, yield func([]*catalog.Node) (bool, error)) (more bool, err error) {
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	nodes := f.takeRun()
	if err := memory.Charge(ctx, len(nodes)*itemBytes); err != nil {
		return false, err
	}
	return yield(nodes)
}

// takeRun removes the first steps that need no reading, and returns their nodes.
func (f *frontier) takeRun() []*catalog.Node {
	var nodes []*catalog.Node
	for ; len(f.steps) > 0 && len(nodes) < catalog.MaxPageSize; f.steps = f.steps[1:] {
		switch next := f.steps[0]; next.kind {
		case visitNode:
			nodes = append(nodes, next.node)
		case visitColumns:
			nodes = append(nodes, loaders.Each(next.columns, next.node.ColumnChild)...)
		default:
			return nodes
		}
	}
	return nodes
}

// upcoming returns the indexes of the next steps of a kind.
func (f *frontier) upcoming(kind stepKind, most, horizon int) []int {
	var indexes []int
	for i := 0; i < min(len(f.steps), horizon) && len(indexes) < most; i++ {
		if f.steps[i].kind == kind {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// scan replaces the next scanChildren steps with the children that one command finds.
func (f *frontier) scan(ctx context.Context) error {
	f.chunk = loaders.NextChunk(f.chunk, f.expected)
	indexes := f.upcoming(scanChildren, containersAtOnce, 2*f.chunk)
	found, err := loaders.ScanPage(ctx, f.tree.lake.view, loaders.Each(indexes, func(i int) loaders.Span[catalog.Object] {
		return loaders.Span[catalog.Object]{Prefix: record.Children(f.tree.idOf(f.steps[i].node)), After: f.steps[i].after}
	}), f.chunk)
	if err != nil {
		return err
	}
	children := make([][]*catalog.Node, len(indexes))
	for j, i := range indexes {
		children[j] = loaders.Each(found[j], func(child loaders.Entry[catalog.Object]) *catalog.Node { return f.steps[i].node.Child(child.Value) })
	}
	if err := f.tree.lake.view.LinkPartitions(ctx, slices.Concat(children...)); err != nil {
		return err
	}
	var steps []step
	done := 0
	room := f.chunk
	for j, i := range indexes {
		scanned := f.steps[i]
		steps = append(steps, f.steps[done:i]...)
		done = i + 1
		for k, child := range found[j] {
			steps, err = f.tree.through(ctx, steps, children[j][k])
			if err != nil {
				return err
			}
			scanned.after = child.Position
		}
		room -= len(found[j])
		if room == 0 {
			steps = append(steps, scanned)
			break
		}
	}
	f.steps = slices.Concat(steps, f.steps[done:])
	return nil
}

// load turns the next loadColumns steps into visitColumns.
func (f *frontier) load(ctx context.Context) error {
	indexes := f.upcoming(loadColumns, min(f.expected, tablesAtOnce), len(f.steps))
	lists, err := f.tree.lake.view.Columns(ctx, loaders.Each(indexes, func(i int) catalog.ID { return f.steps[i].node.ID() }))
	if err != nil {
		return err
	}
	for j, i := range indexes {
		table := &f.steps[i]
		table.kind = visitColumns
		table.columns = lists[j].All()
		if table.after == "" {
			continue
		}
		number, err := strconv.Atoi(table.after)
		if err != nil {
			return errBadCursor
		}
		table.columns, err = lists[j].After(number)
		if err != nil {
			return err
		}
	}
	return nil
}
