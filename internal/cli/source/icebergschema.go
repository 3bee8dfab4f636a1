package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// icebergMetadata is that of a table or of a view, as far as it is used.
type icebergMetadata struct {
	TableUUID       string `json:"table-uuid"`
	ViewUUID        string `json:"view-uuid"`
	Properties      map[string]string
	Schema          *icebergType // of format version 1
	Schemas         []icebergType
	CurrentSchemaID int `json:"current-schema-id"`

	CurrentVersionID int `json:"current-version-id"`
	Versions         []struct {
		ID              int `json:"version-id"`
		SchemaID        int `json:"schema-id"`
		Representations json.RawMessage
	}
}

// An icebergType is a primitive one, a struct, a list or a map.
type icebergType struct {
	Type     string
	SchemaID int `json:"schema-id"`
	Fields   []struct {
		ID        int
		Name, Doc string
		Type      icebergType
	}
	Element, Key, Value *icebergType
}

// UnmarshalJSON takes the name of a primitive type too.
func (t *icebergType) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &t.Type)
	}
	type members icebergType
	return json.Unmarshal(text, (*members)(t))
}

func (m *icebergMetadata) describe(object *Object) error {
	object.Identity = cmp.Or(m.TableUUID, m.ViewUUID)
	object.Comment = m.Properties["comment"]
	current := m.CurrentSchemaID
	for _, version := range m.Versions {
		if version.ID == m.CurrentVersionID {
			current = version.SchemaID
			object.Definition = digestOf(string(version.Representations))
		}
	}
	schema := m.Schema
	for i := range m.Schemas {
		if m.Schemas[i].SchemaID == current {
			schema = &m.Schemas[i]
		}
	}
	if schema == nil {
		return errors.New("the metadata has no current schema")
	}
	object.Columns = append([]*Column{}, schema.columns()...)
	// A view's field ids are just positions.
	if m.ViewUUID != "" {
		for _, column := range object.Columns {
			column.Identity = ""
		}
	}
	return nil
}

// columns returns the fields of a type at any depth.
func (t *icebergType) columns() []*Column {
	if t == nil {
		return nil
	}
	columns := slices.Concat(t.Element.columns(), t.Key.columns(), t.Value.columns())
	for _, field := range t.Fields {
		column := &Column{Name: field.Name, DataType: field.Type.String(), Comment: field.Doc, Identity: strconv.Itoa(field.ID)}
		columns = appendWithFields(columns, column, field.Type.columns())
	}
	return columns
}

// trinoNames has the primitive types that Trino spells otherwise. Masks go by its spelling.
var trinoNames = map[string]string{
	"int": "integer", "long": "bigint", "float": "real", "string": "varchar", "binary": "varbinary",
	"timestamp": "timestamp(6)", "timestamptz": "timestamp(6) with time zone", "time": "time(6)",
}

func (t *icebergType) String() string {
	switch {
	case t.Element != nil:
		return "array(" + t.Element.String() + ")"
	case t.Key != nil && t.Value != nil:
		return "map(" + t.Key.String() + ", " + t.Value.String() + ")"
	case t.Type != "struct":
		return cmp.Or(trinoNames[t.Type], t.Type)
	}
	var members []string
	for _, field := range t.Fields {
		members = append(members, quoted(field.Name)+" "+field.Type.String())
	}
	return "row(" + strings.Join(members, ", ") + ")"
}

// quoted is a name as both PostgreSQL and Trino take it.
func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
