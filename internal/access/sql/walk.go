package sql

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/precept-gql/precept/internal/catalog"
)

// A walker checks a syntax tree against the allow-lists, and finds what each name in FROM stands for.
type walker struct {
	*source
	dialect Dialect // "" for an expression that is being saved, which may serve either
	shift   int     // the length of what the parser read before the source
	last    int     // the latest offset seen, for nodes that have none

	relations []relation
	ctes      []*cte
	columns   []dotted              // references with a qualifier
	aliases   map[string]int        // how often each is given
	functions map[string][][]string // by alias, the columns of each function in FROM
}

// A dotted name has its parts at every other token from first on. They are folded as the dialect does.
type dotted struct {
	first int
	parts []string
}

// A relation is a name in FROM: a CTE's, or else a table's.
type relation struct {
	dotted
	cte     *cte
	aliased bool
}

// A cte is one query of a WITH, linked to the others that are in scope with it.
type cte struct {
	name   string
	token  int
	number int
	outer  *cte
}

func newWalker(s *source, d Dialect, shift int) *walker {
	return &walker{source: s, dialect: d, shift: shift, aliases: map[string]int{}, functions: map[string][][]string{}}
}

func (w *walker) walk(root node) error {
	if err := w.fields(root, nil); err != nil {
		return err
	}
	slices.SortFunc(w.relations, func(a, b relation) int { return a.first - b.first })
	return w.checkFunctionColumns()
}

func (w *walker) fields(n node, scope *cte) error {
	for _, key := range slices.Sorted(maps.Keys(n)) {
		for _, child := range n.list(key) {
			if at := child.location() - w.shift; at >= 0 && child.has("location") {
				w.last = at
			}
			if err := w.visit(key, child, scope); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walker) visit(key string, n node, scope *cte) (err error) {
	if unicode.IsUpper(rune(key[0])) && !allowedNodes.has(key) {
		if syntax, known := refusedSyntax[key]; known {
			return w.refuse(w.last, "%s is not allowed", syntax)
		}
		return w.refuse(w.last, "this syntax (%s) is not allowed", key)
	}
	// The sides of a set operation are selects too, though the tree does not label them so.
	if n.has("withClause") {
		if scope, err = w.with(n.child("withClause"), scope); err != nil {
			return err
		}
	}
	switch key {
	case "withClause":
		return nil
	case "intoClause":
		return w.refuse(n.child("rel").location()-w.shift, "SELECT INTO is not allowed")
	case "alias", "join_using_alias":
		w.aliases[strings.ToLower(n.text("aliasname"))]++
	case "typeName":
		err = w.checkType(n)
	case "RangeVar":
		err = w.relation(n, scope)
	case "RangeFunction":
		return w.tableFunction(n, scope)
	case "ColumnRef":
		w.column(n)
	case "FuncCall":
		err = w.checkCall(n)
	case "A_Indirection":
		err = w.checkFieldSelection(n)
	case "A_Expr", "SubLink", "SortBy":
		err = w.checkOperator(n)
	}
	if err != nil {
		return err
	}
	return w.fields(n, scope)
}

// with returns the scope of the select that a WITH belongs to. A CTE sees those before it. Under
// RECURSIVE it sees itself too and, except in Trino, those after it.
func (w *walker) with(clause node, scope *cte) (*cte, error) {
	items, own, seen := clause.list("ctes"), len(w.ctes), map[string]bool{}
	for _, item := range items {
		name, err := w.name(item.child("CommonTableExpr"), 1)
		if err != nil {
			return nil, err
		}
		if seen[name.parts[0]] {
			return nil, w.refuse(w.tokens[name.first].start, "this WITH has two queries named %q", name.parts[0])
		}
		seen[name.parts[0]] = true
		scope = &cte{name: name.parts[0], token: name.first, number: len(w.ctes) + 1, outer: scope}
		w.ctes = append(w.ctes, scope)
	}
	for i, item := range items {
		visible := w.ctes[own+i]
		switch {
		case !clause.has("recursive"):
			visible = visible.outer
		case w.dialect != Trino:
			visible = scope
		}
		if err := w.fields(item.child("CommonTableExpr"), visible); err != nil {
			return nil, err
		}
	}
	return scope, nil
}

func (w *walker) relation(n node, scope *cte) error {
	length := 1
	for _, qualifier := range []string{"schemaname", "catalogname"} {
		if n.has(qualifier) {
			length++
		}
	}
	name, err := w.name(n, length)
	if err != nil {
		return err
	}
	switch at := w.tokens[name.first].start; {
	case !n.has("inh"), w.at(name.lastToken() + 1).is("*"):
		return w.refuse(at, "ONLY and * are not allowed with a table's name")
	case w.at(name.first - 1).is("table"):
		return w.refuse(at, "TABLE is not allowed; write SELECT * FROM")
	case len(w.relations) == catalog.MaxTableReferences:
		return tooManyTables()
	}
	for scope != nil && (length > 1 || scope.name != name.parts[0]) {
		scope = scope.outer
	}
	w.relations = append(w.relations, relation{name, scope, n.has("alias")})
	return nil
}

func (w *walker) column(n node) {
	if length := len(n.list("fields")); length > 1 {
		w.columns = append(w.columns, w.dotted(n, length))
	}
}

// name reads the name of a table or a CTE.
func (w *walker) name(n node, length int) (dotted, error) {
	name := w.dotted(n, length)
	for i, part := range name.parts {
		switch t := w.at(name.first + 2*i); {
		case !t.isName(), i > 0 && !w.at(name.first+2*i-1).is("."):
			return name, w.refuse(t.start, "this cannot be the name of a table")
		case w.dialect == Trino && part != strings.ToLower(part):
			return name, w.refuse(t.start, "write %q in lower case, as engines fold such letters differently", t.value)
		}
	}
	return name, nil
}

// dotted takes the parts from the tokens, since the tree folds and shortens them as PostgreSQL would.
func (w *walker) dotted(n node, length int) dotted {
	name := dotted{first: w.indexAt(n.location() - w.shift)}
	for i := range length {
		t := w.at(name.first + 2*i)
		if t.kind == word || w.dialect == Trino {
			t.value = lowerASCII(t.value)
		}
		name.parts = append(name.parts, t.value)
	}
	return name
}

func (d dotted) lastToken() int { return d.first + 2*(len(d.parts)-1) }

func lowerASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, name)
}
