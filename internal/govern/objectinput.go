package govern

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// MetadataObjectInput describes an object. A member that is nil or empty stays as it is.
type MetadataObjectInput struct {
	catalog.Ref
	Comment        *string
	Properties     catalog.JSON
	Columns        []*MetadataColumnInput
	ReplaceColumns bool
	SecurityMode   *catalog.SecurityMode
	Mirrored       *bool
	Iceberg        *IcebergTableInput

	PartitionOf *string
	DependsOn   []string
	Trusted     *bool
	CorrectType bool
}

// IcebergTableInput is what matters to the policies of a new Iceberg table.
type IcebergTableInput struct {
	EncryptionKey *catalog.KmsKey
}

// MetadataColumnInput describes a column. A member that is nil stays as it is.
type MetadataColumnInput struct {
	Name              string
	DataType, Comment *string
}

// checkObjects returns the path of each object, once all of them are well formed and distinct.
func checkObjects(objects []*MetadataObjectInput) ([]catalog.Path, error) {
	if err := catalog.CheckBatch("objects", len(objects)); err != nil {
		return nil, err
	}
	paths, seen := make([]catalog.Path, len(objects)), map[string]bool{}
	for i, in := range objects {
		path, err := in.Path()
		if err != nil {
			return nil, err
		}
		if err := in.check(); err != nil {
			return nil, catalog.At(err, "%s", path)
		}
		key := strings.Join(append(loaders.Each(path.Parts, catalog.Fold), path.Type.Namespace()), "\n")
		if seen[key] {
			return nil, catalog.Errorf(catalog.BadInput,
				"%s is named twice, perhaps in another letter case; send each object once", path)
		}
		paths[i] = path
		seen[key] = true
	}
	return paths, nil
}

func (in *MetadataObjectInput) check() error {
	switch {
	case in.Type == catalog.Column:
		return catalog.Errorf(catalog.BadInput, "a column is registered through the columns of its table or view")
	case in.Columns != nil && !in.Type.HasColumns():
		return catalog.Errorf(catalog.BadInput, "only a table or a view has columns")
	case in.Mirrored != nil && in.Type != catalog.Catalog:
		return catalog.Errorf(catalog.BadInput, "only a catalog can be mirrored")
	case in.SecurityMode != nil && in.Type != catalog.View:
		return catalog.Errorf(catalog.BadInput, "only a view has a securityMode")
	case in.PartitionOf != nil && in.Type != catalog.Table:
		return catalog.Errorf(catalog.BadInput, "only a table can be a partition")
	case (in.DependsOn != nil || in.Trusted != nil) && in.Type != catalog.View:
		return catalog.Errorf(catalog.BadInput, "only a view has dependsOn and trusted")
	case len(in.DependsOn) > catalog.MaxLinks:
		return catalog.CheckCount("tables in dependsOn", len(in.DependsOn), catalog.MaxLinks)
	case in.Iceberg != nil && in.Type != catalog.Table:
		return catalog.Errorf(catalog.BadInput, "only a table can be marked as iceberg")
	case in.Iceberg != nil && in.Iceberg.EncryptionKey.Check() != nil:
		return in.Iceberg.EncryptionKey.Check()
	}
	if _, err := in.Properties.Strings("properties"); err != nil {
		return err
	}
	if err := catalog.CheckText("comment", in.Comment); err != nil {
		return err
	}
	if err := checkColumnCount(len(in.Columns)); err != nil {
		return err
	}
	return checkColumns(in.Columns)
}

func checkColumns(columns []*MetadataColumnInput) error {
	seen := make(map[string]bool, len(columns))
	for _, column := range columns {
		if err := catalog.CheckName("column", column.Name); err != nil {
			return err
		}
		if err := catalog.CheckText("type", column.DataType); err != nil {
			return fmt.Errorf("column %q: %w", column.Name, err)
		}
		if err := catalog.CheckText("comment", column.Comment); err != nil {
			return fmt.Errorf("column %q: %w", column.Name, err)
		}
		folded := catalog.Fold(column.Name)
		if seen[folded] {
			return catalog.Errorf(catalog.BadInput, "column %q is named twice, perhaps in another letter case", column.Name)
		}
		seen[folded] = true
	}
	return nil
}

func checkColumnCount(count int) error {
	if count > catalog.MaxColumns {
		return catalog.Errorf(catalog.LimitExceeded,
			"%d columns are more than the limit of %d for one table", count, catalog.MaxColumns)
	}
	return nil
}

// apply sets the members that were given, columns aside.
func (in *MetadataObjectInput) apply(object *catalog.Object) {
	assignText(&object.Comment, in.Comment)
	assign(&object.Mirrored, in.Mirrored)
	object.Missing = false
	object.SecurityMode = cmp.Or(in.SecurityMode, object.SecurityMode)
	if in.Properties != "" && in.Properties != object.Properties.OrEmpty() {
		object.Properties = in.Properties
	}
}

// assignText sets an optional text unless the input left it out. An empty one clears it.
func assignText(member **string, given *string) {
	if given == nil {
		return
	}
	*member = given
	if *given == "" {
		*member = nil
	}
}
