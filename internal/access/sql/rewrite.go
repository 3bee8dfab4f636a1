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
	comparisons := q.safeComparisons(restrictions)
	definitions, standIns, err := q.defineStandIns(restrictions, comparisons)
	if err != nil {
		return "", err
	}
	shortened, err := q.columnEdits(restrictions)
	if err != nil {
		return "", err
	}
	edits := slices.Concat(q.withEdits(definitions), q.relationEdits(standIns), q.groupingEdits(restrictions), shortened, q.stringEdits())
	size := len(q.text)
	for _, e := range edits {
		size += len(e.text)
	}
	if size > catalog.MaxRewrittenBytes {
		return "", errTooLong
	}
	return strings.TrimSpace(q.splice(edits)), nil
}

// defineStandIns returns the CTEs, and what stands in for each relation, which is empty if it is not restricted.
// The mentions of a table share one CTE, but for those that have comparisons of their own.
func (q *Query) defineStandIns(restrictions []Restriction, comparisons map[int][]string) (definitions, standIns []string, _ error) {
	standIns = make([]string, len(q.relations))
	byName := map[string]string{}
	size := 0
	for i, table := range q.tableOf {
		if table == notATable || !restrictions[table].restricts() {
			continue
		}
		name := "precept_table_" + strconv.Itoa(table+1)
		if comparisons[i] != nil {
			name += "_" + strconv.Itoa(i+1)
		}
		if byName[name] == "" {
			body, err := q.dialect.restrictedSelect(q.tables[table], restrictions[table], comparisons[i])
			if err != nil {
				return nil, nil, err
			}
			definition, standIn := q.dialect.queries.defineTable(restrictedTable{
				name:           q.dialect.quoteName(name),
				body:           body,
				limited:        restrictions[table].MaxRows != nil,
				underRecursive: q.recursive,
			})
			definitions = append(definitions, definition)
			byName[name] = standIn
			size += len(definition)
		}
		if size > catalog.MaxRewrittenBytes {
			return nil, nil, errTooLong
		}
		standIns[i] = byName[name]
	}
	return definitions, standIns, nil
}

var errTooLong = catalog.Errorf(catalog.LimitExceeded, "the rewritten query would have more than %d bytes", catalog.MaxRewrittenBytes)

// A restrictedTable is what a dialect needs to write the CTE that stands in for a table.
type restrictedTable struct {
	name           string // of the CTE, quoted
	body           string // its SELECT
	limited        bool   // the body has a limit on its rows
	underRecursive bool   // the CTE joins a WITH RECURSIVE
}

func (q *Query) newNameOf(c *cte) string {
	return q.dialect.quoteName("precept_with_" + strconv.Itoa(c.number))
}

// withEdits puts the definitions first in the outermost WITH, and renames the caller's CTEs.
func (q *Query) withEdits(definitions []string) []edit {
	var edits []edit
	if len(definitions) > 0 {
		edits = append(edits, q.insertCTEs(strings.Join(definitions, ", ")))
	}
	for _, c := range q.ctes {
		edits = append(edits, q.tokens[c.token].replacedBy(q.newNameOf(c)))
	}
	return edits
}

func (q *Query) insertCTEs(list string) edit {
	if q.firstCTE != nil {
		return q.tokens[q.firstCTE.token].precededBy(list + ", ")
	}
	return edit{start: 0, end: q.tokens[0].start, text: "WITH " + list + " "}
}

// relationEdits replaces each name in FROM. What gets a new name keeps its old one as an alias.
func (q *Query) relationEdits(standIns []string) []edit {
	var edits []edit
	for i, r := range q.relations {
		alias := ""
		if !r.aliased {
			alias = " AS " + q.dialect.quoteName(r.lastPart())
		}
		e := edit{start: q.tokens[r.first].start, end: q.tokens[r.lastToken()].end}
		table := q.tableOf[i]
		switch {
		case r.cte != nil:
			e.text = q.newNameOf(r.cte) + alias
		case standIns[i] != "":
			e.text = standIns[i] + alias
		default:
			e.text = q.dialect.quoteTable(q.tables[table])
		}
		edits = append(edits, e)
	}
	return edits
}

// stringEdits respells each string with a backslash, where a session's settings could otherwise move its end.
func (q *Query) stringEdits() []edit {
	var edits []edit
	for _, t := range q.tokens {
		if t.kind == stringValue && strings.Contains(t.value, `\`) {
			edits = append(edits, t.replacedBy(q.dialect.quoteString(t.value)))
		}
	}
	return edits
}

// columnEdits shortens schema.table.column to table.column where the table is restricted, as its stand-in has no schema.
func (q *Query) columnEdits(restrictions []Restriction) (edits []edit, err error) {
	for _, reference := range q.columns {
		for i, table := range q.tables {
			qualifiers := qualifiersOf(reference.parts, table)
			if qualifiers == 0 || !restrictions[i].restricts() {
				continue
			}
			start := q.tokens[reference.first].start
			if q.nameIsShared(i) {
				return nil, q.refuse(start, "%q names more than this table here; give the table an alias, and use that", table.Name)
			}
			lastDot := q.tokens[reference.tokenOf(qualifiers)-1]
			edits = append(edits, edit{start: start, end: lastDot.end})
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

// nameIsShared reports whether the bare name of a table also names something else in the query.
func (q *Query) nameIsShared(table int) bool {
	name := q.tables[table].Name
	for i, r := range q.relations {
		if !r.aliased && q.tableOf[i] != table && r.lastPart() == name {
			return true
		}
	}
	return q.aliases[strings.ToLower(name)] > 0 || q.functionColumns[name] != nil
}
