package source

import (
	"context"
	"fmt"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/inventory"
	"github.com/precept-gql/precept/internal/formats/textfile"
)

// An inventoryFile is taken to be complete for the catalogs that it names.
type inventoryFile struct {
	path    string
	options Options
}

func (f inventoryFile) Read(context.Context) ([]*Catalog, error) {
	file, err := textfile.Open(f.path, f.options.Stdin, inventory.MaxBytes, f.options.Encoding)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	listed, err := inventory.Read(file, inventory.Options{Catalog: f.options.Catalog})
	if err != nil {
		return nil, err
	}

	var catalogs []*Catalog
	byName := map[string]*Catalog{}
	for entry := range listed.Objects() {
		path, err := entry.Path()
		if err != nil {
			return nil, err
		}
		name := path.Parts[0]
		if entry.Type != catalog.Catalog {
			byName[name].add(objectOf(entry, path))
			continue
		}
		byName[name], err = newCatalog(name, Options{Schemas: f.options.Schemas})
		if err != nil {
			return nil, err
		}
		catalogs = append(catalogs, byName[name])
	}
	if len(catalogs) == 0 {
		return nil, fmt.Errorf("%s lists nothing", listed.FileName)
	}
	catalogs[0].Warnings = append(listed.AllWarnings(), catalogs[0].Warnings...)
	return catalogs, nil
}

func objectOf(entry inventory.Object, path catalog.Path) *Object {
	object := &Object{TypeUnknown: entry.Type == catalog.Table && !entry.TypeStated}
	object.Type = entry.Type
	object.Path = path.Parts[1:]
	object.Comment = entry.Comment
	for _, column := range entry.Columns {
		object.Columns = append(object.Columns, &Column{Name: column.Name, DataType: column.DataType, Comment: column.Comment})
	}
	return object
}
