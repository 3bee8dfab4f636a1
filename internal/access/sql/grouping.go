package sql

import (
	"maps"
	"slices"
	"strings"
)

// ungroupable are the types without an equality.
var ungroupable = words("json xml point polygon")

// groupingEdits adds to a GROUP BY that has a table's primary key those of its columns that the SELECT uses outside
// an aggregate. The key implies them, so the groups stay the same, but the engine knows no key of a stand-in.
func (q *Query) groupingEdits(restrictions []Restriction) (edits []edit) {
	if !q.dialect.queries.keyImpliesColumns {
		return nil
	}
	for _, selection := range q.selects {
		// Under ROLLUP and the like, a column that is always grouped by is never null in a subtotal.
		groups := selection.list("groupClause")
		if len(groups) == 0 || slices.ContainsFunc(groups, func(item node) bool { return item.has("GroupingSet") }) {
			continue
		}
		for _, m := range q.mentionsIn(selection, restrictions) {
			grouped, keyItem := m.groupedColumns(selection)
			if !m.hasWholeKey(grouped) {
				continue
			}
			var added strings.Builder
			for _, column := range m.columnsOutsideAggregates(selection) {
				if !grouped[column.Name] && !ungroupable.has(readType(column.DataType).name) {
					grouped[column.Name] = true
					added.WriteString(q.dialect.quoteName(m.name) + "." + q.dialect.quoteName(column.Name) + ", ")
				}
			}
			edits = append(edits, keyItem.precededBy(added.String()))
		}
	}
	return edits
}

// groupedColumns returns the table's columns that a SELECT groups by, by name or by position, and where one of those items starts.
func (m mention) groupedColumns(selection node) (grouped map[string]bool, item token) {
	grouped = map[string]bool{}
	targets := selection.list("targetList")
	for _, expression := range selection.list("groupClause") {
		written := expression.child("ColumnRef")
		position := expression.child("A_Const").child("ival").number("ival")
		if position >= 1 && position <= len(targets) {
			written = expression.child("A_Const")
			expression = targets[position-1].child("ResTarget").child("val")
		}
		columns := m.columnsNamedBy(expression)
		if len(columns) == 1 {
			grouped[columns[0].Name] = true
			item = m.query.at(m.query.indexAt(m.query.offsetOf(written)))
		}
	}
	return grouped, item
}

// hasWholeKey is false for a key that is masked, as that tells no rows apart.
func (m mention) hasWholeKey(grouped map[string]bool) bool {
	hasKey := false
	for _, column := range m.restriction.Facts {
		if column.PrimaryKey && (column.Masked || !grouped[column.Name]) {
			return false
		}
		hasKey = hasKey || column.PrimaryKey
	}
	return hasKey
}

func (m mention) columnsOutsideAggregates(selection node) (columns []ColumnFacts) {
	var visit func(n node)
	visit = func(n node) {
		if isAggregate(n.child("FuncCall")) {
			return
		}
		columns = append(columns, m.columnsNamedBy(n)...)
		for _, key := range slices.Sorted(maps.Keys(n)) {
			for _, child := range n.list(key) {
				visit(child)
			}
		}
	}
	for _, clause := range []string{"distinctClause", "targetList", "havingClause", "windowClause", "sortClause"} {
		for _, item := range selection.list(clause) {
			visit(item)
		}
	}
	return columns
}

func isAggregate(call node) bool {
	if call == nil || call.has("over") {
		return false
	}
	name, _ := builtIn(call.names("funcname"))
	return sharedAggregates.has(name) || postgresAggregates.has(name)
}
