package access

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// A columnIndex finds the registered columns of a table by their folded names.
type columnIndex = map[string]*catalog.ColumnDef

// loadColumns gives each decision the registered columns of its table, and those that its operation touches.
func loadColumns(ctx context.Context, view *loaders.View, decisions []*Decision) error {
	var onTables []*Decision
	for _, d := range decisions {
		if d.Operation == authz.Describe {
			continue
		}
		if d.Object.Type == catalog.Column {
			d.Columns = []string{d.Object.Name}
		}
		table := d.Object.Judged()
		if table.Type.HasColumns() && table.Registered() {
			onTables = append(onTables, d)
		} else {
			d.Touched = d.touchedAmong(nil, nil)
		}
	}
	lists, err := view.Columns(ctx, loaders.Each(onTables, func(d *Decision) catalog.ID { return d.Object.Judged().ID() }))
	if err != nil {
		return err
	}
	indexes := map[*catalog.Columns]columnIndex{}
	for i, d := range onTables {
		d.Registered = lists[i].All()
		made := len(d.Columns)
		if d.Columns != nil && indexes[lists[i]] == nil {
			indexes[lists[i]] = lists[i].ByName()
			made += len(d.Registered)
		}
		if err := memory.Charge(ctx, made*columnBytes); err != nil {
			return err
		}
		d.Touched = d.touchedAmong(d.Registered, indexes[lists[i]])
	}
	return nil
}

// touchedAmong returns the columns that the request touches, or nil if that is not known.
// A read or a write that names no columns touches all that are registered.
func (r *Request) touchedAmong(all []*catalog.ColumnDef, known columnIndex) []*catalog.ColumnDef {
	switch {
	case r.WholeTable:
		return withRegistered(r.namedAmong(known), all)
	case r.Columns != nil:
		return r.namedAmong(known)
	case len(all) > 0 && (r.Operation == authz.Read || r.Operation == authz.Write || r.AnyColumn):
		return all
	}
	return nil
}

// namedAmong returns the columns that the request names, each once. They need not be registered.
func (r *Request) namedAmong(known columnIndex) []*catalog.ColumnDef {
	if r.Columns == nil {
		return nil
	}
	columns := make([]*catalog.ColumnDef, 0, len(r.Columns))
	retyped := make([]catalog.ColumnDef, len(r.ColumnTypes)) // one allocation for them all
	seen := make(map[string]bool, len(r.Columns))
	for i, name := range r.Columns {
		column := known[catalog.Fold(name)]
		if column == nil {
			column = &catalog.ColumnDef{Name: name}
		}
		if r.ColumnTypes != nil {
			retyped[i] = *column
			column = &retyped[i]
			column.DataType = &r.ColumnTypes[i]
		}
		if !seen[column.Name] {
			seen[column.Name] = true
			columns = append(columns, column)
		}
	}
	return columns
}

// withRegistered returns the registered columns, each replaced by the named one that stands for it,
// and then the other named ones. It never returns nil.
func withRegistered(named, registered []*catalog.ColumnDef) []*catalog.ColumnDef {
	if len(named) == 0 && len(registered) > 0 {
		return registered
	}
	all := append([]*catalog.ColumnDef{}, registered...)
	position := make(map[string]int, len(registered))
	for i, column := range registered {
		position[column.Name] = i
	}
	for _, column := range named {
		if i, isRegistered := position[column.Name]; isRegistered {
			all[i] = column
		} else {
			all = append(all, column)
		}
	}
	return all
}
