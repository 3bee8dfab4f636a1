package sql

import "slices"

// HasSubquery reports whether a policy's expression has a query in it. One that cannot be read counts as having one.
func HasSubquery(expression string) bool {
	s, err := lex(expression, fromAuthor)
	return err != nil || slices.ContainsFunc(s.tokens, func(t token) bool { return t.is("select") || t.is("table") })
}

// OwnColumns returns the bare column names in a policy's expression. It leaves out
// those in a subquery, which may be another table's, and all of an expression that is not sound.
func OwnColumns(expression string) []string {
	s, err := lex(expression, fromAuthor)
	if err != nil {
		return nil
	}
	statements, err := s.parse(policyGrammar, expressionPrefix, ")")
	if err != nil {
		return nil
	}
	w := newWalker(s, policyGrammar, len(expressionPrefix))
	var names []string
	var visit func(n node)
	visit = func(n node) {
		for key := range n {
			for _, child := range n.list(key) {
				name := w.at(w.indexAt(w.offsetOf(child)))
				if key == "ColumnRef" && len(child.list("fields")) == 1 && name.isName() {
					names = append(names, name.value)
				}
				if key != "subselect" {
					visit(child)
				}
			}
		}
	}
	visit(statements[0])
	return names
}
