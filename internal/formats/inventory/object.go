package inventory

import (
	"iter"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// maxObjectBytes leaves room for the rest of the request that carries an object.
const maxObjectBytes = catalog.MaxBodyBytes - 64<<10

// An Object is one thing that an inventory lists, with what all its rows say of it. Its JSON is
// a MetadataObjectInput. What is empty is left out of that, and so stays as it is registered.
type Object struct {
	catalog.Ref
	Comment string   `json:"comment,omitempty"`
	Columns []Column `json:"columns,omitempty"`

	Line       uint32 `json:"-"` // of its first row
	TypeStated bool   `json:"-"` // a row gave its type; otherwise a view passes for a table
}

// A Column is a column of a table or view.
type Column struct {
	Name     string `json:"name"`
	DataType string `json:"dataType,omitempty"`
	Comment  string `json:"comment,omitempty"`
}

// Len returns the number of objects. Columns are parts of objects, and do not count.
func (inv *Inventory) Len() int { return len(inv.objects) }

// Objects yields the objects in the file's order, each after its parent.
func (inv *Inventory) Objects() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for i := range inv.objects {
			if !yield(inv.unpack(&inv.objects[i])) {
				return
			}
		}
	}
}

// CatalogNames returns the full names of the catalogs, as the file spells them.
func (inv *Inventory) CatalogNames() []string {
	var names []string
	for i := range inv.objects {
		o := &inv.objects[i]
		if o.objectType == catalog.Catalog {
			names = append(names, inv.path(o).FullName())
		}
	}
	return names
}

func (inv *Inventory) unpack(o *object) Object {
	columns := make([]Column, len(o.columns))
	for i, c := range o.columns {
		columns[i] = Column{Name: inv.texts[c.name], DataType: inv.texts[c.dataType], Comment: inv.texts[c.comment]}
	}
	return Object{Ref: inv.path(o).Ref(), Comment: inv.texts[o.comment], Columns: columns, Line: o.line, TypeStated: o.typeStated}
}

// EncodedSize is at least the number of bytes that the object takes in a request.
func (o Object) EncodedSize() int {
	size := len(`{"type":"FUNCTION","fullName":"","comment":"","columns":[],"mirrored":true},`)
	size += escapedSize(o.FullName) + escapedSize(o.Comment)
	for _, c := range o.Columns {
		size += len(`{"name":"","dataType":"","comment":""},`)
		size += escapedSize(c.Name) + escapedSize(c.DataType) + escapedSize(c.Comment)
	}
	return size
}

func escapedSize(text string) int {
	size := len(text)
	for _, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '\n':
			size++
		case r < ' ' || r == '\u2028' || r == '\u2029':
			size += len(`\u0000`) - 1
		}
	}
	return size
}

// Lacks returns the tables, views and columns that the inventory does not list, although it lists what lies beside them.
func (inv *Inventory) Lacks(paths []catalog.Path) []catalog.Path {
	if len(paths) == 0 {
		return nil
	}
	key := func(parts []string) string { return catalog.Fold(strings.Join(parts, "\n")) }
	schemas := map[string]bool{}
	tables := map[string]*object{}
	for i := range inv.objects {
		o := &inv.objects[i]
		if o.objectType.HasColumns() {
			parts := inv.path(o).Parts
			tables[key(parts)] = o
			schemas[key(parts[:len(parts)-1])] = true
		}
	}
	var lacking []catalog.Path
	told := map[string]bool{}
	for _, path := range paths {
		table := path
		if path.Type == catalog.Column {
			table = catalog.Path{Type: catalog.Table, Parts: path.Parts[:len(path.Parts)-1]}
		}
		listed := tables[key(table.Parts)]
		isColumn := func(c column) bool { return key([]string{inv.texts[c.name]}) == key(path.Parts[len(table.Parts):]) }
		switch {
		case listed == nil && schemas[key(table.Parts[:len(table.Parts)-1])] && !told[key(table.Parts)]:
			told[key(table.Parts)] = true
			lacking = append(lacking, table)
		case listed != nil && path.Type == catalog.Column && len(listed.columns) > 0 && !slices.ContainsFunc(listed.columns, isColumn):
			lacking = append(lacking, path)
		}
	}
	return lacking
}
