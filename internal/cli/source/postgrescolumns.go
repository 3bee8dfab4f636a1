package source

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

const columnsQuery = `SELECT attrelid, attnum, attname, atttypid, atttypmod, coalesce(description, ''), coalesce(attnum = ANY (conkey), false)
	FROM unnest($1::oid[]) AS wanted (oid) JOIN pg_attribute ON attrelid = wanted.oid
	LEFT JOIN pg_description ON (classoid, objoid, objsubid) = ('pg_class'::regclass, attrelid, attnum)
	LEFT JOIN pg_constraint ON conrelid = attrelid AND contype = 'p' AND NOT condeferrable
	WHERE attnum > 0 AND NOT attisdropped ORDER BY attrelid, attnum`

// typeQuery gives the name of a type, with its domains taken off. For a composite one, or an array of that, it gives its relation.
const typeQuery = `WITH RECURSIVE base (oid, modifier, depth) AS (
		SELECT $1::oid, $2::int, 0
		UNION ALL SELECT typbasetype, typtypmod, depth + 1 FROM base JOIN pg_type USING (oid) WHERE typtype = 'd')
	SELECT format_type(base.oid, modifier), greatest(t.typrelid, element.typrelid), element.oid IS NOT NULL
	FROM base JOIN pg_type t USING (oid) LEFT JOIN pg_type element ON element.oid = t.typelem ORDER BY depth DESC LIMIT 1`

type typeKey struct {
	oid      uint32
	modifier int32
}

// A postgresType is a type as Precept spells it. A composite one is row(...), and has fields.
type postgresType struct {
	name   string
	fields []*Column
}

// A postgresColumn waits for its type.
type postgresColumn struct {
	*Column
	relation uint32
	typeKey  typeKey
}

func (r *postgresRead) readColumns(ctx context.Context) error {
	columns, err := r.columnsOf(ctx, r.covered(), map[typeKey]*postgresType{})
	if err != nil {
		return err
	}
	for oid, list := range columns {
		r.relations[oid].Columns = list
	}
	return nil
}

// columnsOf returns the columns of some relations, each followed by its fields.
func (r *postgresRead) columnsOf(ctx context.Context, relations []uint32, types map[typeKey]*postgresType) (map[uint32][]*Column, error) {
	var found []postgresColumn
	var next postgresColumn
	var number int16
	var read Column
	into := []any{&next.relation, &number, &read.Name, &next.typeKey.oid, &next.typeKey.modifier, &read.Comment, &read.PrimaryKey}
	err := r.each(ctx, columnsQuery, []any{relations}, into, func() {
		read.Identity = strconv.Itoa(int(number))
		next.Column = new(read)
		found = append(found, next)
	})
	if err != nil {
		return nil, err
	}

	columns := map[uint32][]*Column{}
	for _, column := range found {
		if types[column.typeKey] == nil {
			types[column.typeKey], err = r.describeType(ctx, column.typeKey, types)
			if err != nil {
				return nil, fmt.Errorf("the type of column %q: %w", column.Name, err)
			}
		}
		described := types[column.typeKey]
		column.DataType = described.name
		columns[column.relation] = appendWithFields(columns[column.relation], column.Column, described.fields)
	}
	return columns, nil
}

func (r *postgresRead) describeType(ctx context.Context, key typeKey, types map[typeKey]*postgresType) (*postgresType, error) {
	described := &postgresType{}
	var relation uint32
	var isArray bool
	err := r.tx.QueryRow(ctx, typeQuery, key.oid, key.modifier).Scan(&described.name, &relation, &isArray)
	if err != nil || relation == 0 {
		return described, err
	}
	columns, err := r.columnsOf(ctx, []uint32{relation}, types)
	if err != nil {
		return nil, err
	}
	described.fields = columns[relation]
	var members []string
	for _, field := range described.fields {
		if !strings.Contains(field.Identity, ".") {
			members = append(members, quoted(field.Name)+" "+field.DataType)
		}
	}
	described.name = "row(" + strings.Join(members, ", ") + ")"
	if isArray {
		described.name += "[]"
	}
	return described, nil
}

// appendWithFields appends a column, and then its fields under their dotted names.
func appendWithFields(columns []*Column, column *Column, fields []*Column) []*Column {
	columns = append(columns, column)
	for _, field := range fields {
		dotted := &Column{Name: column.Name + "." + field.Name, DataType: field.DataType, Comment: field.Comment}
		if field.Identity != "" {
			dotted.Identity = column.Identity + "." + field.Identity
		}
		columns = append(columns, dotted)
	}
	return columns
}
