package govern

import (
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// SyncMetadataObjectsInput says how a part of a catalog differs at its source.
type SyncMetadataObjectsInput struct {
	Request
	Catalog    string
	Objects    []*SourceObjectInput
	Gone       []catalog.ID
	Superseded []catalog.ID
	Partial    bool
	Last       bool
	TagNew     *string
	Prune      bool
	DryRun     bool
}

// SourceObjectInput is a schema, table or view as its source has it. The schema describes the members.
type SourceObjectInput struct {
	Type    catalog.ObjectType `json:"type"`
	Path    []string           `json:"path"` // below the catalog
	Comment string             `json:"comment,omitempty"`
	Tags    []string           `json:"tags,omitempty"`

	Columns     []*SourceColumnInput `json:"columns,omitzero"` // nil if they are not known
	PartitionOf []string             `json:"partitionOf,omitzero"`
	DependsOn   []string             `json:"dependsOn,omitzero"`
	Ambiguous   bool                 `json:"ambiguous,omitempty"`

	Identity   string `json:"identity,omitempty"`
	Definition string `json:"definition,omitempty"`
	Digest     string `json:"digest,omitempty"`

	Formerly *catalog.ID `json:"formerly,omitempty"`
	Moved    bool        `json:"moved,omitempty"`
}

// SourceColumnInput is a column as its source has it.
type SourceColumnInput struct {
	Name       string   `json:"name"`
	DataType   string   `json:"dataType,omitempty"`
	Comment    string   `json:"comment,omitempty"`
	PrimaryKey bool     `json:"primaryKey,omitempty"`
	Tags       []string `json:"tags,omitempty"`
	Identity   string   `json:"identity,omitempty"`
	Formerly   string   `json:"formerly,omitempty"`
}

// A SyncOutcome is what one call of a sync did, or would do.
type SyncOutcome struct {
	Plan
	Alarms   []string // protection may have been lifted
	Warnings []string
}

func (in *SyncMetadataObjectsInput) pathOf(object *SourceObjectInput) catalog.Path {
	return catalog.Path{Type: object.Type, Parts: append([]string{in.Catalog}, object.Path...)}
}

func (in *SyncMetadataObjectsInput) check() error {
	if err := catalog.CheckName("catalog", in.Catalog); err != nil {
		return err
	}
	if err := catalog.CheckBatch("objects", len(in.Objects)+len(in.Gone)+len(in.Superseded)); err != nil {
		return err
	}
	// The same rules hold as for a registration.
	plain := make([]*MetadataObjectInput, len(in.Objects))
	for i, object := range in.Objects {
		path, err := catalog.NewPath(object.Type, in.pathOf(object).Parts)
		if err != nil {
			return err
		}
		if err := object.check(); err != nil {
			return catalog.At(err, "%s", path)
		}
		plain[i] = &MetadataObjectInput{Ref: path.Ref(), Comment: &object.Comment, DependsOn: object.DependsOn}
		if object.Columns != nil {
			plain[i].Columns = loaders.Each(object.Columns, func(column *SourceColumnInput) *MetadataColumnInput {
				return &MetadataColumnInput{Name: column.Name, DataType: &column.DataType, Comment: &column.Comment}
			})
		}
	}
	_, err := checkObjects(plain)
	return err
}

func (in *SourceObjectInput) check() error {
	if in.Type == catalog.Catalog || len(in.PartitionOf) > 0 && in.Type != catalog.Table {
		return catalog.Errorf(catalog.BadInput, "a source has only what lies in a catalog, and only a table can be a partition")
	}
	if err := catalog.CheckCount("tables in partitionOf", len(in.PartitionOf), catalog.MaxLinks); err != nil {
		return err
	}
	marks := []string{in.Identity, in.Definition, in.Digest}
	for _, column := range in.Columns {
		marks = append(marks, column.Identity)
	}
	if slices.ContainsFunc(marks, func(mark string) bool { return len(mark) > catalog.MaxNameLength }) {
		return catalog.Errorf(catalog.LimitExceeded, "an identity or a digest is longer than %d bytes", catalog.MaxNameLength)
	}
	return nil
}
