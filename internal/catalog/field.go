package catalog

import (
	"slices"
	"strings"
)

// Fields has, by the folded name of a column, the columns that stand for its fields at any depth.
// A field is registered as a column `buyer.phone` beside the column `buyer`, so that it can carry tags.
type Fields map[string][]*ColumnDef

// FieldsAmong finds the fields in a table's columns. It is nil for most tables.
func FieldsAmong(columns []*ColumnDef) Fields {
	var fields Fields
	for _, column := range columns {
		if !strings.Contains(column.Name, ".") {
			continue
		}
		if fields == nil {
			fields = Fields{}
		}
		name := Fold(column.Name)
		for end := strings.LastIndex(name, "."); end > 0; end = strings.LastIndex(name[:end], ".") {
			fields[name[:end]] = append(fields[name[:end]], column)
		}
	}
	return fields
}

// Of returns the fields of a column. One whose type is not known may have some.
func (f Fields) Of(column *ColumnDef) []*ColumnDef {
	if f == nil || column.DataType != nil && !column.IsNested() {
		return nil
	}
	return f[Fold(column.Name)]
}

// IsNested reports whether the column's type is a row or a struct, or holds one.
func (c *ColumnDef) IsNested() bool {
	if c.DataType == nil {
		return false
	}
	dataType := strings.ToLower(strings.ReplaceAll(*c.DataType, " ", ""))
	for _, opening := range []string{"row(", "struct<", "struct(", "object("} {
		if strings.Contains(dataType, opening) {
			return true
		}
	}
	return dataType == "row" || dataType == "struct" || dataType == "record"
}

// Selectable returns the columns that a query can name: not those that are missing, nor the fields of another.
func Selectable(columns []*ColumnDef) []*ColumnDef {
	fields := FieldsAmong(columns)
	isField := map[*ColumnDef]bool{}
	for _, column := range columns {
		if fields != nil && column.IsNested() {
			for _, field := range fields.Of(column) {
				isField[field] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(columns), func(column *ColumnDef) bool { return column.Missing || isField[column] })
}
