package catalog

import (
	"slices"
	"strings"
)

// An ObjectType is a kind of metadata object.
type ObjectType string

// The types of object.
const (
	Catalog  ObjectType = "CATALOG"
	Schema   ObjectType = "SCHEMA"
	Table    ObjectType = "TABLE"
	View     ObjectType = "VIEW"
	Fileset  ObjectType = "FILESET"
	Topic    ObjectType = "TOPIC"
	Model    ObjectType = "MODEL"
	Function ObjectType = "FUNCTION"
	Column   ObjectType = "COLUMN"
)

// typeRow is what the code knows about a type. The rest is in authz/rules.csv.
type typeRow struct {
	objectType ObjectType
	form       string // of a full name
	namespace  string // siblings in one namespace cannot share a name; stored keys depend on it
	columns    bool
}

var typeRows = []typeRow{
	{Catalog, "catalog", "catalog", false},
	{Schema, "catalog.schema", "schema", false},
	{Table, "catalog.schema.table", "relation", true},
	{View, "catalog.schema.view", "relation", true},
	{Fileset, "catalog.schema.fileset", "fileset", false},
	{Topic, "catalog.schema.topic", "topic", false},
	{Model, "catalog.schema.model", "model", false},
	{Function, "catalog.schema.function", "function", false},
	{Column, "catalog.schema.table.column", "column", false},
}

// ObjectTypes returns every type, from the top of the hierarchy down.
func ObjectTypes() []ObjectType {
	types := make([]ObjectType, len(typeRows))
	for i, row := range typeRows {
		types[i] = row.objectType
	}
	return types
}

// CarrierTypes returns the types that carry policies: all but Column.
func CarrierTypes() []ObjectType {
	return slices.DeleteFunc(ObjectTypes(), func(t ObjectType) bool { return t == Column })
}

// ParseObjectType reads the name of a type in any letter case.
func ParseObjectType(text string) (ObjectType, error) {
	i := slices.IndexFunc(typeRows, func(row typeRow) bool { return strings.EqualFold(string(row.objectType), text) })
	if i < 0 {
		return "", Errorf(BadInput, "%.40q is not a type of object; use one of %v", text, ObjectTypes())
	}
	return typeRows[i].objectType, nil
}

func (t ObjectType) row() *typeRow {
	for i := range typeRows {
		if typeRows[i].objectType == t {
			return &typeRows[i]
		}
	}
	return &typeRow{}
}

// Noun returns the type as a word for messages.
func (t ObjectType) Noun() string { return strings.ToLower(string(t)) }

// Namespace names the set of siblings among which an object's name is unique.
func (t ObjectType) Namespace() string { return t.row().namespace }

// HasColumns reports whether objects of this type have columns.
func (t ObjectType) HasColumns() bool { return t.row().columns }

// IsContainer reports whether objects of this type hold others, columns aside.
func (t ObjectType) IsContainer() bool { return t == Catalog || t == Schema }

// parts returns how many dotted parts a full name of this type has.
func (t ObjectType) parts() int { return strings.Count(t.row().form, ".") + 1 }
