package sql

import (
	"slices"
	"strings"
)

// builtIn drops the schema that the grammar gives to syntax such as EXTRACT. A name in another schema is not built in.
func builtIn(parts []string) (name string, ok bool) {
	return parts[len(parts)-1], len(parts) == 1 || len(parts) == 2 && parts[0] == "pg_catalog"
}

func (w *walker) checkCall(n node) error {
	parts := n.names("funcname")
	name, isBuiltIn := builtIn(parts)
	known := sharedFunctions.has(name) || w.dialect != Trino && postgresFunctions.has(name) || w.dialect != PostgreSQL && trinoFunctions.has(name)
	switch {
	case isBuiltIn && known:
		return nil
	case w.origin == fromCaller:
		return w.refuse(w.last, "the function %q is not allowed, as it is not known to read only its arguments", strings.Join(parts, "."))
	case sessionFunctions.has(name), !slices.Contains(parts, "pg_catalog") && len(parts) > 1:
		return nil
	}
	return w.refuse(w.last, "the function %q is not allowed; if it is your own, name it with its schema", strings.Join(parts, "."))
}

func (w *walker) checkType(n node) error {
	parts := n.names("names")
	if name, isBuiltIn := builtIn(parts); w.origin == fromCaller && (!isBuiltIn || !allowedTypes.has(name)) {
		return w.refuse(w.last, "a cast to %q is not allowed", strings.Join(parts, "."))
	}
	return nil
}

func (w *walker) checkOperator(n node) error {
	if len(n.list("name")) > 1 || len(n.list("operName")) > 1 || len(n.list("useOp")) > 1 {
		return w.refuse(w.last, "OPERATOR(…) is not allowed")
	}
	return nil
}

// checkFieldSelection refuses (x).f, which PostgreSQL may read as the call f(x).
func (w *walker) checkFieldSelection(n node) error {
	for _, field := range n.names("indirection") {
		if field != "" && w.dialect != Trino {
			return w.refuse(w.last, "selecting the field %q of an expression is not allowed, as it could call a function", field)
		}
	}
	return nil
}

func (w *walker) tableFunction(n node, scope *cte) error {
	call := n.list("functions")[0].child("List").list("items")[0].child("FuncCall")
	name := strings.Join(call.names("funcname"), ".")
	if n.has("is_rowsfrom") || name != "unnest" && (name != "generate_series" || w.dialect == Trino) {
		return w.refuse(max(w.last, call.location()-w.shift), "no function is allowed in FROM but unnest, and generate_series in PostgreSQL")
	}
	if n.has("alias") {
		name = n.child("alias").text("aliasname")
	}
	columns := n.child("alias").names("colnames")
	if len(columns) == 0 {
		columns = []string{name}
	}
	w.functions[name] = append(w.functions[name], columns)
	if err := w.fields(call, scope); err != nil {
		return err
	}
	return w.fields(node{"alias": n["alias"], "coldeflist": n["coldeflist"]}, scope)
}

// checkFunctionColumns refuses u.f where u is a function in FROM without that column, which PostgreSQL reads as the call f(u).
func (w *walker) checkFunctionColumns() error {
	if w.dialect == Trino {
		return nil
	}
	checked := map[[2]string]bool{}
	for _, reference := range w.columns {
		pair := [2]string(reference.parts[len(reference.parts)-2:])
		if checked[pair] || w.at(reference.lastToken()).is("*") {
			continue
		}
		checked[pair] = true
		for _, columns := range w.functions[pair[0]] {
			if !slices.Contains(columns, pair[1]) {
				return w.refuse(w.at(reference.first).start, "%q is a function in FROM, and its alias names no column %q", pair[0], pair[1])
			}
		}
	}
	return nil
}
