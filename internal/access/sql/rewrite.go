package sql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// Rewrite returns the query with each table named in full, and read through its restriction; there is one for each of Tables.
//
// A restricted table becomes a CTE of the outermost select, where no column of the caller's can stand in for one
// that the filter names and the table lacks. The caller's CTEs are renamed, so that an engine which scopes
// one otherwise than we do finds no table of that name.
func (q *Query) Rewrite(restrictions []Restriction) (string, error) {
	if len(restrictions) != len(q.tables) {
		return "", fmt.Errorf("%d restrictions for %d tables", len(restrictions), len(q.tables))
	}
	var definitions []string
	standIns := make([]string, len(q.tables))
	for i, r := range restrictions {
		if !r.restricts() {
			continue
		}
		body, err := r.selectFrom(q.tables[i], q.dialect)
		if err != nil {
			return "", err
		}
		definition, standIn := q.define(Quote("precept_table_"+strconv.Itoa(i+1)), body, r)
		definitions, standIns[i] = append(definitions, definition), standIn
	}
	shortened, err := q.columnEdits(standIns)
	if err != nil {
		return "", err
	}
	edits := slices.Concat(q.withEdits(definitions), q.relationEdits(standIns), shortened, q.stringEdits(q.dialect))
	size := len(q.text)
	for _, e := range edits {
		size += len(e.text)
	}
	if size > catalog.MaxRewrittenBytes {
		return "", catalog.Errorf(catalog.LimitExceeded, "the rewritten query would have more than %d bytes", catalog.MaxRewrittenBytes)
	}
	return strings.TrimSpace(q.splice(edits)), nil
}

// define returns a CTE for a restricted table, and what to write where the table was.
func (q *Query) define(name, body string, r Restriction) (definition, standIn string) {
	switch {
	case q.dialect == PostgreSQL && r.MaxRows != nil:
		// Every reference reads the same rows.
		return name + " AS MATERIALIZED (" + body + ")", name
	case q.dialect == PostgreSQL:
		return name + " AS NOT MATERIALIZED (" + body + ")", name
	case q.recursive:
		// Under RECURSIVE, Trino wants each CTE's columns, which we may not know. So the body goes in
		// place, and an unused CTE makes Trino prove that it needs nothing from around it.
		return name + ` ("checked") AS (SELECT 1 FROM (` + body + "))", "(" + body + ")"
	}
	return name + " AS (" + body + ")", name
}

func (c *cte) renamed() string { return Quote("precept_with_" + strconv.Itoa(c.number)) }

func (q *Query) withEdits(definitions []string) (edits []edit) {
	switch list := strings.Join(definitions, ", "); {
	case list == "":
	case q.firstCTE != nil:
		at := q.tokens[q.firstCTE.token].start
		edits = append(edits, edit{at, at, list + ", "})
	default:
		edits = append(edits, edit{0, q.tokens[0].start, "WITH " + list + " "})
	}
	for _, c := range q.ctes {
		edits = append(edits, edit{q.tokens[c.token].start, q.tokens[c.token].end, c.renamed()})
	}
	return edits
}

func (q *Query) relationEdits(standIns []string) (edits []edit) {
	for i, r := range q.relations {
		last := q.tokens[r.lastToken()]
		e := edit{start: q.tokens[r.first].start, end: last.end}
		alias := " AS " + Quote(r.parts[len(r.parts)-1])
		if r.aliased {
			alias = ""
		}
		switch table := q.tableOf[i]; {
		case r.cte != nil:
			e.text = r.cte.renamed() + alias
		case standIns[table] != "":
			e.text = standIns[table] + alias
		default:
			e.text = q.tables[table].quoted()
		}
		edits = append(edits, e)
	}
	return edits
}

// columnEdits shortens schema.table.column to table.column where the table is restricted, as its stand-in has no schema.
func (q *Query) columnEdits(standIns []string) (edits []edit, err error) {
	for _, reference := range q.columns {
		for i, table := range q.tables {
			qualifiers := qualifiersOf(reference.parts, table)
			if qualifiers == 0 || standIns[i] == "" {
				continue
			}
			start := q.tokens[reference.first].start
			if q.nameIsShared(i) {
				return nil, q.refuse(start, "%q names more than this table here; give the table an alias, and use that", table.Name)
			}
			edits = append(edits, edit{start, q.tokens[reference.first+2*qualifiers-1].end, ""})
			break
		}
	}
	return edits, nil
}

// qualifiersOf counts the parts of a column's name that come before the name of the table.
func qualifiersOf(parts []string, t Table) int {
	switch {
	case len(parts) > 3 && parts[0] == t.Catalog && parts[1] == t.Schema && parts[2] == t.Name:
		return 2
	case len(parts) > 2 && parts[0] == t.Schema && parts[1] == t.Name:
		return 1
	}
	return 0
}

func (q *Query) nameIsShared(table int) bool {
	name := q.tables[table].Name
	for i, r := range q.relations {
		if !r.aliased && q.tableOf[i] != table && r.parts[len(r.parts)-1] == name {
			return true
		}
	}
	return q.aliases[strings.ToLower(name)] > 0 || q.functions[name] != nil
}
