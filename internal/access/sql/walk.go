package sql

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/precept-gql/precept/internal/catalog"
)

// A walker goes once through a syntax tree. It refuses whatever is not on an allow-list, and collects
// the names that a rewrite must change: each name in FROM with what it stands for, each CTE, and
// each column that is named with its table.
type walker struct {
	*source
	grammar      *grammar
	allowances   Allowances
	prefixLength int // of what the parser read before the source
	lastOffset   int // the latest that was seen, for errors about nodes that have none

	relations       []relation
	ctes            []*cte
	selects         []node                // those that have a FROM
	columns         []dottedName          // references with a qualifier
	aliases         map[string]int        // how often each is given
	functionColumns map[string][][]string // by alias, the columns of each function in FROM
}

// A relation is a name in FROM: a CTE's, or else a table's.
type relation struct {
	dottedName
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

func newWalker(s *source, g *grammar, prefixLength int) *walker {
	return &walker{
		source:          s,
		grammar:         g,
		prefixLength:    prefixLength,
		aliases:         map[string]int{},
		functionColumns: map[string][][]string{},
	}
}

// offsetOf returns where a node is in the source. It is negative for one in the prefix.
func (w *walker) offsetOf(n node) int { return n.location() - w.prefixLength }

func (w *walker) walk(root node) error {
	if err := w.visitChildren(root, nil); err != nil {
		return err
	}
	slices.SortFunc(w.relations, func(a, b relation) int { return a.first - b.first })
	return w.checkFunctionColumns()
}

func (w *walker) visitChildren(n node, scope *cte) error {
	for _, key := range slices.Sorted(maps.Keys(n)) {
		for _, child := range n.list(key) {
			if child.has("location") && w.offsetOf(child) >= 0 {
				w.lastOffset = w.offsetOf(child)
			}
			if err := w.visit(key, child, scope); err != nil {
				return err
			}
		}
	}
	return nil
}

// visit checks a node and all that is below it. scope is the innermost CTE that the node sees.
func (w *walker) visit(key string, n node, scope *cte) error {
	if err := w.checkNodeType(key); err != nil {
		return err
	}
	// The sides of a set operation are selects too, though the tree does not label them so.
	if n.has("withClause") {
		inner, err := w.visitWith(n.child("withClause"), scope)
		if err != nil {
			return err
		}
		scope = inner
	}
	if n.has("fromClause") {
		w.selects = append(w.selects, n)
	}
	switch key {
	case "withClause":
		return nil // It was visited with its select.
	case "RangeFunction":
		return w.visitTableFunction(n, scope)
	}
	if err := w.inspect(key, n, scope); err != nil {
		return err
	}
	return w.visitChildren(n, scope)
}

func (w *walker) checkNodeType(key string) error {
	isNodeType := unicode.IsUpper(rune(key[0]))
	if !isNodeType || allowedNodes.has(key) {
		return nil
	}
	if syntax, known := refusedSyntax[key]; known {
		return w.refuse(w.lastOffset, "%s is not allowed", syntax)
	}
	return w.refuse(w.lastOffset, "this syntax (%s) is not allowed", key)
}

// inspect checks or collects one node, without its children.
func (w *walker) inspect(key string, n node, scope *cte) error {
	switch key {
	case "intoClause":
		return w.refuse(w.offsetOf(n.child("rel")), "SELECT INTO is not allowed")
	case "typeName":
		return w.checkType(n)
	case "FuncCall":
		return w.checkCall(n)
	case "A_Indirection":
		return w.checkFieldSelection(n)
	case "A_Expr", "SubLink", "SortBy":
		return w.checkOperator(n)
	case "RangeVar":
		return w.addRelation(n, scope)
	case "ColumnRef":
		w.addColumn(n)
	case "alias", "join_using_alias":
		w.aliases[strings.ToLower(n.text("aliasname"))]++
	}
	return nil
}

// visitWith returns the scope of the select that a WITH belongs to. A CTE sees those before it. Under
// RECURSIVE it sees itself too and, in some dialects, those after it.
func (w *walker) visitWith(clause node, scope *cte) (*cte, error) {
	items := clause.list("ctes")
	first := len(w.ctes)
	seen := map[string]bool{}
	for _, item := range items {
		name, err := w.relationName(item.child("CommonTableExpr"), 1)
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
		visible := w.ctes[first+i]
		switch {
		case !clause.has("recursive"):
			visible = visible.outer
		case w.grammar.recursiveSeesLater:
			visible = scope
		}
		if err := w.visitChildren(item.child("CommonTableExpr"), visible); err != nil {
			return nil, err
		}
	}
	return scope, nil
}

func (w *walker) addRelation(n node, scope *cte) error {
	length := 1
	for _, qualifier := range []string{"schemaname", "catalogname"} {
		if n.has(qualifier) {
			length++
		}
	}
	name, err := w.relationName(n, length)
	if err != nil {
		return err
	}
	at := w.tokens[name.first].start
	switch {
	case !n.has("inh"), w.at(name.lastToken() + 1).is("*"):
		return w.refuse(at, "ONLY and * are not allowed with a table's name")
	case w.at(name.first - 1).is("table"):
		return w.refuse(at, "TABLE is not allowed; write SELECT * FROM")
	case len(w.relations) == catalog.MaxTableReferences:
		return catalog.Errorf(catalog.LimitExceeded, "the SQL names tables more than %d times", catalog.MaxTableReferences)
	}
	w.relations = append(w.relations, relation{dottedName: name, cte: findCTE(scope, name), aliased: n.has("alias")})
	return nil
}

// findCTE returns the innermost CTE of a name, or nil if the name is a table's.
func findCTE(scope *cte, name dottedName) *cte {
	if len(name.parts) > 1 {
		return nil
	}
	for c := scope; c != nil; c = c.outer {
		if c.name == name.parts[0] {
			return c
		}
	}
	return nil
}

func (w *walker) addColumn(n node) {
	length := len(n.list("fields"))
	if length > 1 {
		w.columns = append(w.columns, w.readName(n, length))
	}
}
