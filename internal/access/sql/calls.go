package sql

import (
	"slices"
	"strings"
)

// builtIn drops the schema that the grammar gives to syntax such as EXTRACT. A name in another schema is not built in.
func builtIn(parts []string) (name string, ok bool) {
	return parts[len(parts)-1], len(parts) == 1 || len(parts) == 2 && parts[0] == "pg_catalog"
}

func (g *grammar) allowsFunction(name string) bool {
	return slices.ContainsFunc(g.functions, func(list vocabulary) bool { return list.has(name) })
}

// checkCall lets a query call only the allowed functions. A policy may also call those that say
// who is asking, and its author's own.
func (w *walker) checkCall(n node) error {
	parts := n.names("funcname")
	name, isBuiltIn := builtIn(parts)
	if isBuiltIn && w.grammar.allowsFunction(name) {
		return nil
	}
	fullName := strings.Join(parts, ".")
	if isAmong(w.allowances.Functions, parts) {
		return nil
	}
	if w.origin == fromCaller {
		return w.refuse(w.lastOffset,
			"the function %q is not allowed, as it is not known to read only its arguments; the server's --sql-allow-function can name it", fullName)
	}
	isAuthorsOwn := len(parts) > 1 && !slices.Contains(parts, "pg_catalog")
	if isAuthorsOwn || sessionFunctions.has(name) {
		return nil
	}
	return w.refuse(w.lastOffset, "the function %q is not allowed; if it is your own, name it with its schema", fullName)
}

// checkType lets a query cast only to the allowed types, and a policy to any.
func (w *walker) checkType(n node) error {
	if w.origin != fromCaller {
		return nil
	}
	parts := n.names("names")
	name, isBuiltIn := builtIn(parts)
	if isBuiltIn && allowedTypes.has(name) || isAmong(w.allowances.Types, parts) {
		return nil
	}
	return w.refuse(w.lastOffset, "a cast to %q is not allowed; the server's --sql-allow-type can name it", strings.Join(parts, "."))
}

// isAmong compares part by part, so that a quoted name with a dot passes for no other.
func isAmong(allowed, parts []string) bool {
	return slices.ContainsFunc(allowed, func(name string) bool { return slices.Equal(strings.Split(name, "."), parts) })
}

func (w *walker) checkOperator(n node) error {
	if len(n.list("name")) > 1 || len(n.list("operName")) > 1 || len(n.list("useOp")) > 1 {
		return w.refuse(w.lastOffset, "OPERATOR(…) is not allowed")
	}
	return nil
}

// checkFieldSelection refuses (x).f, which PostgreSQL may read as the call f(x).
func (w *walker) checkFieldSelection(n node) error {
	if w.grammar.dotNeverCalls {
		return nil
	}
	for _, field := range n.names("indirection") {
		if field != "" {
			return w.refuse(w.lastOffset, "selecting the field %q of an expression is not allowed, as it could call a function", field)
		}
	}
	return nil
}

// visitTableFunction checks a function in FROM, and notes the columns that it gives.
func (w *walker) visitTableFunction(n node, scope *cte) error {
	call := n.list("functions")[0].child("List").list("items")[0].child("FuncCall")
	name := strings.Join(call.names("funcname"), ".")
	if n.has("is_rowsfrom") || !w.grammar.tableFunctions.has(name) {
		at := max(w.lastOffset, w.offsetOf(call))
		return w.refuse(at, "no function is allowed in FROM but unnest, and generate_series in PostgreSQL")
	}
	if n.has("alias") {
		name = n.child("alias").text("aliasname")
	}
	columns := n.child("alias").names("colnames")
	if len(columns) == 0 {
		columns = []string{name}
	}
	w.functionColumns[name] = append(w.functionColumns[name], columns)
	if err := w.visitChildren(call, scope); err != nil {
		return err
	}
	return w.visitChildren(node{"alias": n["alias"], "coldeflist": n["coldeflist"]}, scope)
}

// checkFunctionColumns refuses u.f where u is a function in FROM without that column, which PostgreSQL reads as the call f(u).
func (w *walker) checkFunctionColumns() error {
	if w.grammar.dotNeverCalls {
		return nil
	}
	type qualifiedColumn struct{ qualifier, name string }
	checked := map[qualifiedColumn]bool{}
	for _, reference := range w.columns {
		last := len(reference.parts) - 1
		column := qualifiedColumn{qualifier: reference.parts[last-1], name: reference.parts[last]}
		if checked[column] || w.at(reference.lastToken()).is("*") {
			continue
		}
		checked[column] = true
		for _, columns := range w.functionColumns[column.qualifier] {
			if !slices.Contains(columns, column.name) {
				at := w.at(reference.first).start
				return w.refuse(at, "%q is a function in FROM, and its alias names no column %q", column.qualifier, column.name)
			}
		}
	}
	return nil
}
