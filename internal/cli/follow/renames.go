package follow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/source"
)

// A Rename is one that the source cannot show.
type Rename struct{ From, To catalog.Path }

// ParseRename reads OLD=NEW, which are the full names of a schema, a table or a column.
func ParseRename(text string) (Rename, error) {
	for at, character := range text {
		if character != '=' {
			continue
		}
		for _, objectType := range []catalog.ObjectType{catalog.Schema, catalog.Table, catalog.Column} {
			from, fromErr := catalog.Ref{Type: objectType, FullName: text[:at]}.Path()
			to, toErr := catalog.Ref{Type: objectType, FullName: text[at+1:]}.Path()
			if fromErr == nil && toErr == nil && catalog.Fold(from.Parts[0]) == catalog.Fold(to.Parts[0]) {
				return Rename{from, to}, nil
			}
		}
	}
	return Rename{}, fmt.Errorf("--rename %q: give the old and the new full name of a schema, a table or a column in one catalog, "+
		"as in shop.sales.people=shop.sales.persons", text)
}

// tell notes a rename on the source's object. One that the registry already has is passed over.
func (d *diff) tell(rename Rename) error {
	from := rename.From.Parts[1:]
	to := rename.To.Parts[1:]
	objectType := rename.To.Type
	if objectType == catalog.Column {
		return d.tellColumn(rename)
	}
	object := d.source.Find(source.Key(objectType, to))
	if object == nil {
		return fmt.Errorf("--rename: the source has no %s", rename.To)
	}
	former := d.byKey[source.Key(objectType, from)]
	if former != nil {
		d.told[object] = former
		return nil
	}
	if d.byKey[source.Key(objectType, to)] == nil {
		return fmt.Errorf("--rename: %s is not registered", rename.From)
	}
	return nil
}

// tellColumn goes by the table in the new name.
func (d *diff) tellColumn(rename Rename) error {
	to := rename.To.Parts
	table := d.source.Find(source.Key(catalog.Table, to[1:len(to)-1]))
	if table == nil {
		return fmt.Errorf("--rename: the source has no %s", rename.To)
	}
	at := slices.IndexFunc(table.Columns, func(column *source.Column) bool { return strings.EqualFold(column.Name, to[len(to)-1]) })
	if at < 0 {
		return fmt.Errorf("--rename: the source has no %s", rename.To)
	}
	table.Columns[at].Formerly = rename.From.Parts[len(rename.From.Parts)-1]
	d.forced[table] = true
	return nil
}
