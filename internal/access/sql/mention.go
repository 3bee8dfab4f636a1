package sql

import (
	"slices"
)

// A mention is a restricted table in the FROM of one SELECT, with what it takes to tell which column references are its own.
type mention struct {
	query       *Query
	relation    int
	table       Table
	name        string // its alias, or else its own
	restriction *Restriction
	merged      bool // a join of the SELECT may make one column of two
}

// mentionsIn leaves out a table whose columns are renamed, or hidden behind the alias of a join.
func (q *Query) mentionsIn(selection node, restrictions []Restriction) []mention {
	var mentions []mention
	merged := false
	for items := selection.list("fromClause"); len(items) > 0; items = items[1:] {
		join := items[0].child("JoinExpr")
		merged = merged || join.has("usingClause") || join.has("isNatural")
		if join != nil && !join.has("alias") {
			items = append(items, join.child("larg"), join.child("rarg"))
		}
		named := items[0].child("RangeVar")
		if named == nil || named.child("alias").has("colnames") {
			continue
		}
		first := q.indexAt(q.offsetOf(named))
		i := slices.IndexFunc(q.relations, func(r relation) bool { return r.first == first })
		table := q.tableOf[i]
		if table == notATable || !restrictions[table].restricts() {
			continue
		}
		m := mention{query: q, relation: i, table: q.tables[table], name: q.relations[i].lastPart(), restriction: &restrictions[table]}
		if named.has("alias") {
			m.name = q.fold(named.child("alias").text("aliasname"))
		}
		mentions = append(mentions, m)
	}
	for i := range mentions {
		mentions[i].merged = merged
	}
	return mentions
}

// fold returns an exact name as the dialect compares it.
func (q *Query) fold(name string) string {
	if q.grammar.caseSensitiveNames {
		return name
	}
	return lowerASCII(name)
}

// columnsNamedBy returns the table's columns that an expression is a reference to: one, all for a star, or none.
func (m mention) columnsNamedBy(expression node) []ColumnFacts {
	reference := expression.child("ColumnRef")
	if reference == nil {
		return nil
	}
	fields := reference.list("fields")
	parts := m.query.readName(reference, len(fields)).parts
	last := len(parts) - 1
	switch {
	case last == 0 && !m.merged:
	case last == 1 && parts[0] == m.name:
	case last > 1 && !m.query.relations[m.relation].aliased && qualifiersOf(parts, m.table) == last-1:
	default:
		return nil
	}
	facts := m.restriction.Facts
	if fields[last].has("A_Star") {
		return facts
	}
	i := slices.IndexFunc(facts, func(column ColumnFacts) bool { return m.query.fold(column.Name) == parts[last] })
	if i < 0 {
		return nil
	}
	return facts[i : i+1]
}
