package sql

import (
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Table has bare names, as the dialect resolves them.
type Table struct{ Catalog, Schema, Name string }

// A Query is one SELECT that has passed the allow-lists, and in which every table has been found.
// Ask it for its Tables, and give Rewrite a restriction for each. It does not change, and may be
// rewritten many times.
type Query struct {
	*walker
	dialect   *traits
	tables    []Table
	tableOf   []int // for each relation, its index in tables, or notATable for a CTE
	firstCTE  *cte  // of the outermost WITH, if there is one
	recursive bool  // whether that WITH is

	parameterUses map[string]int // by spelling
}

const notATable = -1

// Parse refuses whatever could read a table that Tables does not list. defaultSchema may be "".
func Parse(sql string, d Dialect, defaultCatalog, defaultSchema string) (*Query, error) {
	return Allowances{}.Parse(sql, d, defaultCatalog, defaultSchema)
}

// Parse is the function of that name, with more functions and types allowed.
func (a Allowances) Parse(sql string, d Dialect, defaultCatalog, defaultSchema string) (*Query, error) {
	dialect, known := dialects[d]
	if !known {
		return nil, catalog.Errorf(catalog.BadInput, "the dialect %q is unknown", d)
	}
	if dialect.queries == nil {
		return nil, catalog.Errorf(catalog.BadInput,
			"a query for %s cannot be rewritten; ask for its filters and masks instead", dialect.engine)
	}
	s, err := lexStatement(sql, dialect)
	if err != nil {
		return nil, err
	}
	statements, err := s.parse(&dialect.queries.grammar, "", "")
	if err != nil {
		return nil, err
	}
	root := statements[0].child("stmt")
	if !root.has("SelectStmt") {
		return nil, s.refuse(s.tokens[0].start, "only a SELECT can be rewritten")
	}
	q := &Query{walker: newWalker(s, &dialect.queries.grammar, 0), dialect: dialect}
	q.allowances = a
	q.parameterUses = map[string]int{}
	for _, t := range s.tokens {
		if t.kind == parameter {
			q.parameterUses[t.value]++
		}
	}
	if err := q.walk(root); err != nil {
		return nil, err
	}
	if with := root.child("SelectStmt").child("withClause"); with != nil {
		q.firstCTE = q.ctes[0]
		q.recursive = with.has("recursive")
	}
	if err := q.findTables(defaultCatalog, defaultSchema); err != nil {
		return nil, err
	}
	return q, nil
}

// lexStatement drops a final semicolon, which Trino does not take.
func lexStatement(sql string, d *traits) (*source, error) {
	s, err := lexWith(sql, fromCaller, d.queries.lexicon)
	if err != nil {
		return nil, err
	}
	last := s.at(len(s.tokens) - 1)
	if last.is(";") {
		s.text = s.text[:last.start]
		s.tokens = s.tokens[:len(s.tokens)-1]
	}
	if len(s.tokens) == 0 {
		return nil, s.refuse(0, "the query is empty")
	}
	for _, t := range s.tokens {
		switch {
		case t.is(";"):
			return nil, s.refuse(t.start, "only one statement can be rewritten")
		case t.isName() && !d.canName(t.value):
			return nil, s.refuse(t.start, "this name is longer than the %d bytes that %s keeps", d.queries.maxNameBytes, d.engine)
		}
	}
	return s, nil
}

func (q *Query) findTables(defaultCatalog, defaultSchema string) error {
	if !q.grammar.caseSensitiveNames {
		defaultCatalog = strings.ToLower(defaultCatalog)
		defaultSchema = strings.ToLower(defaultSchema)
	}
	for _, r := range q.relations {
		if r.cte != nil {
			q.tableOf = append(q.tableOf, notATable)
			continue
		}
		table, err := q.completeName(r.dottedName, defaultCatalog, defaultSchema)
		if err != nil {
			return err
		}
		if !slices.Contains(q.tables, table) {
			q.tables = append(q.tables, table)
		}
		q.tableOf = append(q.tableOf, slices.Index(q.tables, table))
	}
	return nil
}

// completeName fills in the parts that a table's name leaves out.
func (q *Query) completeName(name dottedName, defaultCatalog, defaultSchema string) (Table, error) {
	defaults := []string{defaultCatalog, defaultSchema}
	missing := 3 - len(name.parts)
	parts := slices.Concat(defaults[:missing], name.parts)
	at := q.tokens[name.first].start
	for i, level := range []string{"catalog", "schema"} {
		if parts[i] == "" {
			return Table{}, q.refuse(at, "the table %q needs a %s; name one, or give a default", parts[2], level)
		}
		if !q.dialect.canName(parts[i]) {
			return Table{}, q.refuse(at, "the default %s %.70q cannot be a name in SQL", level, parts[i])
		}
	}
	return Table{Catalog: parts[0], Schema: parts[1], Name: parts[2]}, nil
}

// Tables returns each table once, in the order of the text.
func (q *Query) Tables() []Table { return slices.Clone(q.tables) }
