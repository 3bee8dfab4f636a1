package sql

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Column is read through its Mask, or as it is if that is "".
type Column struct{ Name, Mask string }

// A Restriction says what may be read of a table. Its filter and masks are SQL of the query's
// dialect, with their placeholders filled. The zero value allows all of the table.
type Restriction struct {
	Filter  string   // sees raw values
	Columns []Column // nil: all, unmasked
	MaxRows *int     // of the rows that Filter lets through

	// Facts are about the table's registered columns. Without them the query gives the same rows, but may be slower.
	Facts []ColumnFacts
}

// ColumnFacts are what the registry and the decision say of a column.
type ColumnFacts struct {
	Name, DataType     string
	PrimaryKey, Masked bool
}

func (r Restriction) restricts() bool { return r.Filter != "" || r.Columns != nil || r.MaxRows != nil }

// restrictedSelect writes the SELECT that stands in for a table. The comparisons are repeated beside its filter.
//
// An engine is free to test a caller's predicate before the filter, and its error would then quote
// a hidden row. So a filtered SELECT ends in a LIMIT or in the dialect's fence, which no predicate moves below.
// Masks stay above the fence where they can, so that they are computed only for the rows that the query keeps.
func (d *traits) restrictedSelect(table Table, r Restriction, comparisons []string) (string, error) {
	columns, err := d.selectList(table, r.Columns)
	if err != nil {
		return "", err
	}
	where, err := d.whereClause(table, r, comparisons)
	if err != nil {
		return "", err
	}
	from := " FROM " + d.quoteTable(table) + where
	switch {
	case r.MaxRows != nil:
		return "SELECT " + columns + from + " LIMIT " + strconv.Itoa(max(*r.MaxRows, 0)), nil
	case r.Filter == "":
		return "SELECT " + columns + from, nil
	case masksCanGoAbove(table, r.Columns):
		return "SELECT " + columns + " FROM (SELECT *" + from + " " + d.queries.fence + ") AS " + d.quoteName(table.Name), nil
	}
	return "SELECT " + columns + from + " " + d.queries.fence, nil
}

var systemColumn = regexp.MustCompile(`(?i)\b(ctid|tableoid|[xc]m(in|ax))\b|"\$`)

// masksCanGoAbove is false if there is no mask, or if one may name the table's schema or a system column, which a subquery lacks.
func masksCanGoAbove(table Table, columns []Column) bool {
	var masks strings.Builder
	for _, column := range columns {
		masks.WriteString(column.Mask)
	}
	bare := strings.ToLower(strings.NewReplacer(`"`, "", " ", "").Replace(masks.String()))
	namesSchema := strings.Contains(bare, strings.ToLower(strings.ReplaceAll(table.Schema+"."+table.Name+".", " ", "")))
	return bare != "" && !namesSchema && !systemColumn.MatchString(masks.String())
}

func (d *traits) whereClause(table Table, r Restriction, comparisons []string) (string, error) {
	var conditions []string
	if r.Filter != "" {
		filter, err := d.anchor(r.Filter, table)
		if err != nil {
			return "", fmt.Errorf("the filter of %s: %w", d.quoteTable(table), err)
		}
		conditions = append(conditions, filter)
	}
	conditions = append(conditions, comparisons...)
	// Should the table lack a column that is named like itself, PostgreSQL would take the bare
	// name for the whole raw row. Naming the column in full makes the query fail instead.
	if slices.ContainsFunc(r.Columns, func(column Column) bool { return column.Name == table.Name }) {
		name := d.quoteName(table.Name)
		conditions = append(conditions, name+"."+name+" IS NULL OR TRUE")
	}
	switch len(conditions) {
	case 0:
		return "", nil
	case 1:
		return " WHERE " + conditions[0], nil
	}
	return " WHERE (" + strings.Join(conditions, ") AND (") + ")", nil
}

func (d *traits) selectList(table Table, columns []Column) (string, error) {
	if columns == nil {
		return "*", nil
	}
	if len(columns) == 0 {
		return "", catalog.Errorf(catalog.BadInput,
			"the table %s is masked and has no registered columns; register them", d.quoteTable(table))
	}
	items := make([]string, len(columns))
	for i, column := range columns {
		item, err := d.selectItem(table, column)
		if err != nil {
			return "", err
		}
		items[i] = item
	}
	return strings.Join(items, ", "), nil
}

func (d *traits) selectItem(table Table, column Column) (string, error) {
	if !d.canName(column.Name) {
		// Cut short, it could be the name of a masked column.
		return "", catalog.Errorf(catalog.BadInput, "the column %q of %s cannot be named in this dialect", column.Name, d.quoteTable(table))
	}
	name := d.quoteName(column.Name)
	if !d.queries.caseSensitiveNames {
		name = lowerASCII(name) // as * would have named it
	}
	if column.Mask == "" {
		return name, nil
	}
	mask, err := d.anchor(column.Mask, table)
	if err != nil {
		return "", fmt.Errorf("the mask of %s in %s: %w", name, d.quoteTable(table), err)
	}
	return mask + " AS " + name, nil
}

// anchor checks that an expression keeps to its place, and puts the tables that it reads in the catalog
// of the table that it guards, as a Trino session chooses its own.
func (d *traits) anchor(expression string, guarded Table) (string, error) {
	s, err := lex(expression, fromExpander)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(s.tokens, startsQuery) {
		return expression, s.checkSingle()
	}
	tables, err := s.checkExpression()
	if err != nil {
		return "", err
	}
	var edits []edit
	for _, name := range tables {
		if len(name.parts) == 2 {
			edits = append(edits, s.tokens[name.first].precededBy(d.quoteName(guarded.Catalog)+"."))
		}
	}
	return s.splice(edits), nil
}
