package trino

import (
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/compat"
)

// read denies what has a row limit, which the plugin cannot carry. A table such as orders$files shows
// the raw values of orders, unless it is a registered table of its own. So do some columns.
var read = about(catalog.Table, func(a asked, path catalog.Path) []compat.Check {
	if builtIn(path) {
		return nil
	}
	registered := false
	one := check(authz.Read, path)
	one.Columns = a.Table.given().Columns
	one.Passes = func(d *access.Decision) bool {
		registered = d.Object.Registered()
		return readable(d) && followsFromWholeTable(d) && (!readsChanges(d) || compat.Raw(d))
	}
	checks := []compat.Check{one}
	table := path.Parts[2]
	if slices.ContainsFunc(a.Table.given().Columns, func(column string) bool { return strings.HasPrefix(column, "$") }) {
		whole := check(authz.Read, path)
		whole.Unlogged = true
		whole.Passes = compat.Raw
		checks = append(checks, whole)
	}
	if end := strings.LastIndexAny(table, "$@"); end > 0 {
		source := check(authz.Read, catalog.Path{Type: catalog.Table, Parts: []string{path.Parts[0], path.Parts[1], table[:end]}})
		source.Passes = func(d *access.Decision) bool { return registered || compat.Raw(d) }
		checks = append(checks, source)
	}
	return checks
})

// readsChanges reports whether a read is that of the function table_changes, for which Trino asks for no filter
// and no mask. It shows only in the columns that Iceberg and Delta Lake add, which a table may also have of its own.
func readsChanges(d *access.Decision) bool {
	named := func(column string) bool { return slices.Contains(d.Columns, column) }
	registered := slices.ContainsFunc(d.Registered, func(column *catalog.ColumnDef) bool { return column.Name == "_change_type" })
	return named("_change_type") && (!registered || named("_change_ordinal") || named("_commit_version"))
}

func readable(d *access.Decision) bool { return d.Allowed() && carriable(d.Terms) }
