package govern

import (
	"context"
	"reflect"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// mergeColumns returns the columns after the input. Those that it leaves as they were
// are the same pointers as before.
func mergeColumns(before *catalog.Columns, in *MetadataObjectInput) *catalog.Columns {
	after := &catalog.Columns{}
	if before != nil {
		after.Numbered = before.Numbered
		after.Reordered = before.Reordered
	}
	known := before.ByName()
	updated := map[*catalog.ColumnDef]*catalog.ColumnDef{}
	var named, added []*catalog.ColumnDef
	for _, given := range in.Columns {
		old := known[catalog.Fold(given.Name)]
		column := &catalog.ColumnDef{Number: after.Numbered + 1, Name: given.Name}
		assign(column, old)
		column.Missing = false
		assignText(&column.DataType, given.DataType)
		assignText(&column.Comment, given.Comment)
		switch {
		case old == nil:
			after.Numbered++
			added = append(added, column)
		case reflect.DeepEqual(column, old):
			column = old
		default:
			updated[old] = column
		}
		named = append(named, column)
	}
	if in.ReplaceColumns {
		after.List = named
		after.Reordered = after.Reordered || !slices.IsSortedFunc(named, func(a, b *catalog.ColumnDef) int {
			return a.Number - b.Number
		})
		return after
	}
	after.List = append(loaders.Each(before.All(), func(old *catalog.ColumnDef) *catalog.ColumnDef {
		if column := updated[old]; column != nil {
			return column
		}
		return old
	}), added...)
	return after
}

// replaceColumn saves a column in the place of a registered one. nil removes it.
func (c *change) replaceColumn(ctx context.Context, node *catalog.Node, next *catalog.ColumnDef) error {
	changesShape := next == nil || next.Name != node.Name
	if changesShape && node.Parent.Object.Origin != nil {
		table := *node.Parent.Object
		table.Diverge()
		c.batch.SaveObject(node.Parent.Object, &table)
	}
	return c.replaceColumns(ctx, node.Parent, map[int]*catalog.ColumnDef{node.Column.Number: next})
}

// replaceColumns is replaceColumn for some columns of one table, by number.
func (c *change) replaceColumns(ctx context.Context, table *catalog.Node, replacements map[int]*catalog.ColumnDef) error {
	columns, err := loaders.LoadOne(ctx, c.view, record.Columns(table.ID()))
	if err != nil {
		return err
	}
	edited := columns.Edited(func(column *catalog.ColumnDef) *catalog.ColumnDef {
		if next, replaced := replacements[column.Number]; replaced {
			return next
		}
		return column
	})
	c.batch.SaveColumns(table.ID(), columns, edited)
	return c.permitColumns(ctx, table, columns, edited)
}

// columnEdits gathers the columns that change by their table, as a table's columns are one record.
type columnEdits map[catalog.ID]*tableEdit

type tableEdit struct {
	table   *catalog.Node
	columns map[int]*catalog.ColumnDef
}

// add passes over nil.
func (edits columnEdits) add(node *catalog.Node, next *catalog.ColumnDef) {
	if next == nil {
		return
	}
	table := node.Parent.ID()
	if edits[table] == nil {
		edits[table] = &tableEdit{node.Parent, map[int]*catalog.ColumnDef{}}
	}
	edits[table].columns[next.Number] = next
}

func (c *change) saveColumnEdits(ctx context.Context, edits columnEdits) error {
	for _, edit := range edits {
		if err := c.replaceColumns(ctx, edit.table, edit.columns); err != nil {
			return err
		}
	}
	return nil
}

// describeColumns lists the columns that the other side lacks or has in another form,
// or all of them if only their order differs.
func describeColumns(columns, other *catalog.Columns) []describedColumn {
	shared := make(map[*catalog.ColumnDef]bool, len(other.All()))
	for _, column := range other.All() {
		shared[column] = true
	}
	differing := without(columns.All(), func(column *catalog.ColumnDef) bool { return shared[column] })
	if len(differing) == 0 && len(columns.All()) == len(other.All()) {
		differing = columns.All()
	}
	return loaders.Each(differing, func(column *catalog.ColumnDef) describedColumn {
		return describedColumn{Name: column.Name, DataType: column.DataType, Comment: column.Comment}
	})
}

type describedColumn struct {
	Name     string  `json:"name"`
	DataType *string `json:"dataType,omitempty"`
	Comment  *string `json:"comment,omitempty"`
}
