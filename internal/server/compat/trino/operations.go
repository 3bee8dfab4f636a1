package trino

import (
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/server/compat"
)

// operations has every operation that the plugin asks about. Any other is denied.
var operations = map[string]translation{
	"ExecuteQuery":              anyone,
	"SetSystemSessionProperty":  anyone,
	"SetCatalogSessionProperty": anyone,
	"ImpersonateUser":           oneself,
	"ViewQueryOwnedBy":          oneself,
	"FilterViewQueryOwnedBy":    oneself,
	"KillQueryOwnedBy":          oneself,
	"ReadSystemInformation":     administrator,
	"WriteSystemInformation":    administrator,

	"AccessCatalog":  on(catalog.Catalog, authz.Describe),
	"FilterCatalogs": on(catalog.Catalog, authz.Describe),
	"ShowSchemas":    on(catalog.Catalog, authz.Describe),
	"CreateCatalog":  on(catalog.Catalog, authz.Create),
	"DropCatalog":    on(catalog.Catalog, authz.Drop),

	"FilterSchemas":          on(catalog.Schema, authz.Describe),
	"ShowCreateSchema":       on(catalog.Schema, authz.Describe),
	"ShowTables":             on(catalog.Schema, authz.Describe),
	"ShowFunctions":          on(catalog.Schema, authz.Describe),
	"CreateSchema":           on(catalog.Schema, authz.Create),
	"DropSchema":             on(catalog.Schema, authz.Drop),
	"RenameSchema":           rename(catalog.Schema),
	"SetSchemaAuthorization": giveAway(catalog.Schema),

	"FilterTables":                    on(catalog.Table, authz.Describe),
	"FilterColumns":                   on(catalog.Table, authz.Describe),
	"ShowColumns":                     on(catalog.Table, authz.Describe),
	"ShowCreateTable":                 on(catalog.Table, authz.Describe),
	"SelectFromColumns":               read,
	"CreateViewWithSelectFromColumns": read,
	"InsertIntoTable":                 on(catalog.Table, authz.Write),
	"UpdateTableColumns":              on(catalog.Table, authz.Write),
	"DeleteFromTable":                 on(catalog.Table, authz.Write),
	"TruncateTable":                   on(catalog.Table, authz.Write),
	"CreateTable":                     createOrReplace(catalog.Table),
	"SetTableComment":                 on(catalog.Table, authz.Alter),
	"SetTableProperties":              on(catalog.Table, authz.Alter),
	"SetColumnComment":                on(catalog.Table, authz.Alter),
	"AddColumn":                       on(catalog.Table, authz.Alter),
	"AlterColumn":                     on(catalog.Table, authz.Alter),
	"RenameColumn":                    renameAnyColumn,
	"DropColumn":                      renameAnyColumn,
	"RenameTable":                     rename(catalog.Table),
	"DropTable":                       on(catalog.Table, authz.Drop),
	"SetTableAuthorization":           giveAway(catalog.Table),
	"ExecuteTableProcedure":           runProcedure,

	"CreateView":                    createOrReplace(catalog.View),
	"CreateMaterializedView":        createOrReplace(catalog.View),
	"SetViewComment":                on(catalog.View, authz.Alter),
	"SetMaterializedViewProperties": on(catalog.View, authz.Alter),
	"RefreshMaterializedView":       on(catalog.View, authz.Write),
	"RenameView":                    rename(catalog.View),
	"RenameMaterializedView":        rename(catalog.View),
	"DropView":                      on(catalog.View, authz.Drop),
	"DropMaterializedView":          on(catalog.View, authz.Drop),
	"SetViewAuthorization":          giveAway(catalog.View),

	"FilterFunctions":               on(catalog.Function, authz.Describe),
	"ShowCreateFunction":            on(catalog.Function, authz.Describe),
	"ExecuteFunction":               on(catalog.Function, authz.Read),
	"CreateViewWithExecuteFunction": on(catalog.Function, authz.Read),
	"ExecuteProcedure":              on(catalog.Function, authz.Read),
	"CreateFunction":                createOrReplace(catalog.Function),
	"DropFunction":                  on(catalog.Function, authz.Drop),
}

// procedures are those of ALTER TABLE … EXECUTE. Any other is denied.
var procedures = map[string]authz.Action{
	"optimize":             authz.Compact,
	"expire_snapshots":     authz.ExpireSnapshots,
	"remove_orphan_files":  authz.RemoveOrphanFiles,
	"optimize_manifests":   authz.RewriteManifests,
	"drop_extended_stats":  authz.Alter,
	"rollback_to_snapshot": authz.Write,
}

// asked is one resource of a request.
type asked struct {
	engine *query.Engine
	resource
	target resource
}

// A translation returns what to ask about a resource, or why it is malformed.
type translation func(asked) (compat.Operation, error)

func anyone(asked) (compat.Operation, error) { return compat.Only(true), nil }

func administrator(a asked) (compat.Operation, error) {
	return compat.Only(a.engine.Administers()), nil
}

func oneself(a asked) (compat.Operation, error) {
	if a.User.User == "" {
		return compat.Operation{}, compat.Malformed("the resource needs a user with user")
	}
	return compat.Only(a.User.User == a.engine.User()), nil
}

func check(operation authz.Action, path catalog.Path) compat.Check {
	return compat.Check{Request: access.Request{Operation: operation, Path: path, FlatSchema: true}}
}

// about makes a translation of a function that returns the checks for the object that a resource names.
func about(objectType catalog.ObjectType, checks func(asked, catalog.Path) []compat.Check) translation {
	return func(a asked) (compat.Operation, error) {
		path, err := a.path(objectType)
		if err != nil {
			return compat.Operation{}, err
		}
		return compat.Operation{Checks: checks(a, path)}, nil
	}
}

func on(objectType catalog.ObjectType, operation authz.Action) translation {
	return about(objectType, func(a asked, path catalog.Path) []compat.Check {
		if builtIn(path) && (operation == authz.Describe || operation == authz.Read) {
			return nil
		}
		one := check(operation, path)
		if operation == authz.Write {
			one.Columns = a.Table.given().Columns
		}
		return []compat.Check{one}
	})
}

// read denies what has a row limit, which the plugin cannot carry. A table such as orders$files shows
// the raw values of orders, unless it is a registered table of its own. So does a column such as $path.
var read = about(catalog.Table, func(a asked, path catalog.Path) []compat.Check {
	if builtIn(path) {
		return nil
	}
	registered := false
	one := check(authz.Read, path)
	one.Columns = a.Table.given().Columns
	one.Passes = func(d *access.Decision) bool {
		registered = d.Object.Registered()
		return readable(d) && followsFromWholeTable(d)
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

func readable(d *access.Decision) bool { return d.Allowed() && carriable(d.Terms) }

// createOrReplace allows for Trino asking the same about both.
func createOrReplace(objectType catalog.ObjectType) translation {
	return about(objectType, func(_ asked, path catalog.Path) []compat.Check {
		replace := check(authz.Alter, path)
		replace.Unlogged = true
		replace.Passes = func(d *access.Decision) bool { return !d.Object.Registered() || d.Allowed() }
		return []compat.Check{check(authz.Create, path), replace}
	})
}

// giveAway is for owners, who are the ones that may drop.
func giveAway(objectType catalog.ObjectType) translation {
	return about(objectType, func(_ asked, path catalog.Path) []compat.Check {
		owning := check(authz.Drop, path)
		owning.Unlogged = true
		return []compat.Check{check(authz.Govern, path), owning}
	})
}

func rename(objectType catalog.ObjectType) translation {
	return func(a asked) (compat.Operation, error) {
		destination, err := a.target.path(objectType)
		if err != nil {
			return compat.Operation{}, catalog.At(err, "targetResource")
		}
		return about(objectType, func(_ asked, path catalog.Path) []compat.Check {
			one := check(authz.Rename, path)
			one.Destination = &destination
			return []compat.Check{one}
		})(a)
	}
}

var renameAnyColumn = about(catalog.Table, func(_ asked, path catalog.Path) []compat.Check {
	one := check(authz.Rename, path)
	one.AnyColumn = true
	return []compat.Check{one}
})

func runProcedure(a asked) (compat.Operation, error) {
	if a.Function.given().FunctionName == "" {
		return compat.Operation{}, compat.Malformed("the resource needs a function with functionName")
	}
	operation, known := procedures[strings.ToLower(a.Function.given().FunctionName)]
	if !known {
		return compat.Only(false), nil
	}
	return on(catalog.Table, operation)(a)
}
