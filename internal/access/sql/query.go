package sql

import (
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Table has bare names, as the dialect resolves them.
type Table struct{ Catalog, Schema, Name string }

func (t Table) quoted() string { return Quote(t.Catalog) + "." + Quote(t.Schema) + "." + Quote(t.Name) }

// A Query is one SELECT in which every table has been found. It does not change, and may be rewritten many times.
type Query struct {
	*walker
	tables    []Table
	tableOf   []int // for each relation, its index in tables, or -1 for a CTE
	firstCTE  *cte  // of the outermost WITH, if there is one
	recursive bool  // whether that WITH is
}

// Parse refuses whatever could read a table that Tables does not list. defaultSchema may be "".
func Parse(sql string, d Dialect, defaultCatalog, defaultSchema string) (*Query, error) {
	if d != PostgreSQL && d != Trino {
		return nil, catalog.Errorf(catalog.BadInput, "the dialect %q is unknown", d)
	}
	s, err := lexStatement(sql, d)
	if err != nil {
		return nil, err
	}
	statements, err := s.parse(d, "", "")
	if err != nil {
		return nil, err
	}
	root := statements[0].child("stmt")
	if !root.has("SelectStmt") {
		return nil, s.refuse(s.tokens[0].start, "only a SELECT can be rewritten")
	}
	q := &Query{walker: newWalker(s, d, 0)}
	if err := q.walk(root); err != nil {
		return nil, err
	}
	if with := root.child("SelectStmt").child("withClause"); with != nil {
		q.firstCTE, q.recursive = q.ctes[0], with.has("recursive")
	}
	if d == Trino {
		defaultCatalog, defaultSchema = strings.ToLower(defaultCatalog), strings.ToLower(defaultSchema)
	}
	if err := q.resolve(defaultCatalog, defaultSchema); err != nil {
		return nil, err
	}
	return q, nil
}

// lexStatement drops a final semicolon, which Trino does not take.
func lexStatement(sql string, d Dialect) (*source, error) {
	s, err := lex(sql, fromCaller)
	if err != nil {
		return nil, err
	}
	if last := s.at(len(s.tokens) - 1); last.is(";") {
		s.text, s.tokens = s.text[:last.start], s.tokens[:len(s.tokens)-1]
	}
	if len(s.tokens) == 0 {
		return nil, s.refuse(0, "the query is empty")
	}
	for _, t := range s.tokens {
		switch {
		case t.is(";"):
			return nil, s.refuse(t.start, "only one statement can be rewritten")
		case t.isName() && !d.keeps(t.value):
			return nil, s.refuse(t.start, "this name is longer than the %d bytes that PostgreSQL keeps", maxNameBytes)
		}
	}
	return s, nil
}

func (q *Query) resolve(defaultCatalog, defaultSchema string) error {
	for _, r := range q.relations {
		if r.cte != nil {
			q.tableOf = append(q.tableOf, -1)
			continue
		}
		parts := slices.Concat([]string{defaultCatalog, defaultSchema}[:3-len(r.parts)], r.parts)
		for i, level := range []string{"catalog", "schema"} {
			switch at := q.tokens[r.first].start; {
			case parts[i] == "":
				return q.refuse(at, "the table %q needs a %s; name one, or give a default", parts[2], level)
			case !writable(parts[i]) || !q.dialect.keeps(parts[i]):
				return q.refuse(at, "the default %s %.70q cannot be a name in SQL", level, parts[i])
			}
		}
		table := Table{parts[0], parts[1], parts[2]}
		if !slices.Contains(q.tables, table) {
			q.tables = append(q.tables, table)
		}
		q.tableOf = append(q.tableOf, slices.Index(q.tables, table))
	}
	return nil
}

// Tables returns each table once, in the order of the text.
func (q *Query) Tables() []Table { return slices.Clone(q.tables) }

func tooManyTables() error {
	return catalog.Errorf(catalog.LimitExceeded, "the SQL names tables more than %d times", catalog.MaxTableReferences)
}
