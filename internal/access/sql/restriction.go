package sql

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Column is read through its Mask, or as it is if that is "".
type Column struct{ Name, Mask string }

// A Restriction says what may be read of a table. The zero value allows all of it.
type Restriction struct {
	Filter  string   // sees raw values
	Columns []Column // nil: all, unmasked
	MaxRows *int     // of the rows that Filter lets through
}

func (r Restriction) restricts() bool { return r.Filter != "" || r.Columns != nil || r.MaxRows != nil }

// selectFrom writes the SELECT that stands in for a table.
//
// Both engines are free to test a caller's predicate before the filter, and its error would then
// quote a hidden row. Neither moves a predicate below an OFFSET (PostgreSQL) or a LIMIT (either).
func (r Restriction) selectFrom(table Table, d Dialect) (string, error) {
	columns, err := r.selectList(table, d)
	if err != nil {
		return "", err
	}
	sql := "SELECT " + columns + " FROM " + table.quoted()
	var conditions []string
	if r.Filter != "" {
		filter, err := anchor(r.Filter, table)
		if err != nil {
			return "", fmt.Errorf("the filter of %s: %w", table.quoted(), err)
		}
		conditions = append(conditions, filter)
	}
	// Should the table lack a column that is named like itself, PostgreSQL would take the bare
	// name for the whole raw row. Naming the column in full makes the query fail instead.
	if name := Quote(table.Name); slices.ContainsFunc(r.Columns, func(column Column) bool { return column.Name == table.Name }) {
		conditions = append(conditions, name+"."+name+" IS NULL OR TRUE")
	}
	if len(conditions) > 1 {
		conditions = []string{"(" + strings.Join(conditions, ") AND (") + ")"}
	}
	if len(conditions) > 0 {
		sql += " WHERE " + conditions[0]
	}
	switch {
	case r.MaxRows != nil:
		sql += " LIMIT " + strconv.Itoa(max(*r.MaxRows, 0))
	case r.Filter != "" && d == Trino:
		sql += " LIMIT " + strconv.FormatInt(math.MaxInt64, 10)
	case r.Filter != "":
		sql += " OFFSET 0"
	}
	return sql, nil
}

func (r Restriction) selectList(table Table, d Dialect) (string, error) {
	if r.Columns == nil {
		return "*", nil
	}
	if len(r.Columns) == 0 {
		return "", catalog.Errorf(catalog.BadInput, "the table %s is masked and has no registered columns; register them", table.quoted())
	}
	items := make([]string, len(r.Columns))
	for i, column := range r.Columns {
		name := Quote(column.Name)
		if d == Trino {
			name = lowerASCII(name) // as * would have named it
		}
		switch {
		case !writable(column.Name) || !d.keeps(column.Name):
			// Cut short, it could be the name of a masked column.
			return "", catalog.Errorf(catalog.BadInput, "the column %q of %s cannot be named in this dialect", column.Name, table.quoted())
		case column.Mask != "":
			mask, err := anchor(column.Mask, table)
			if err != nil {
				return "", fmt.Errorf("the mask of %s in %s: %w", name, table.quoted(), err)
			}
			items[i] = mask + " AS " + name
		default:
			items[i] = name
		}
	}
	return strings.Join(items, ", "), nil
}

// anchor checks that an expression keeps to its place, and puts the tables that it reads in the catalog
// of the table that it guards, as a Trino session chooses its own.
func anchor(expression string, guarded Table) (string, error) {
	s, err := lex(expression, fromExpander)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(s.tokens, startsQuery) {
		return expression, s.checkSingle()
	}
	tables, err := s.expression()
	if err != nil {
		return "", err
	}
	var edits []edit
	for _, name := range tables {
		if at := s.tokens[name.first].start; len(name.parts) == 2 {
			edits = append(edits, edit{at, at, Quote(guarded.Catalog) + "."})
		}
	}
	return s.splice(edits), nil
}
