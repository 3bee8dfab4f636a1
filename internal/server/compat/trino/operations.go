package trino

import (
	"context"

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
	"ImpersonateUser":           impersonate,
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
	"TruncateTable":                   truncate,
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

	"CreateView":                       createOrReplace(catalog.View),
	"CreateMaterializedView":           createOrReplace(catalog.View),
	"SetViewComment":                   on(catalog.View, authz.Alter),
	"SetMaterializedViewComment":       on(catalog.View, authz.Alter),
	"SetMaterializedViewProperties":    on(catalog.View, authz.Alter),
	"RefreshMaterializedView":          on(catalog.View, authz.Write),
	"RenameView":                       rename(catalog.View),
	"RenameMaterializedView":           rename(catalog.View),
	"DropView":                         on(catalog.View, authz.Drop),
	"DropMaterializedView":             on(catalog.View, authz.Drop),
	"SetViewAuthorization":             giveAway(catalog.View),
	"SetMaterializedViewAuthorization": giveAway(catalog.View),

	"FilterFunctions":               on(catalog.Function, authz.Describe),
	"ShowCreateFunction":            on(catalog.Function, authz.Describe),
	"ExecuteFunction":               callFunction,
	"CreateViewWithExecuteFunction": callFunction,
	"ExecuteProcedure":              callProcedure,
	"CreateFunction":                createOrReplace(catalog.Function),
	"DropFunction":                  on(catalog.Function, authz.Drop),
}

// asked is one resource of a request.
type asked struct {
	Settings
	engine *query.Engine
	resource
	target resource
}

// A translation returns what to ask about a resource, or why it is malformed.
type translation func(context.Context, asked) (compat.Operation, error)

func anyone(context.Context, asked) (compat.Operation, error) { return compat.Only(true), nil }

func administrator(_ context.Context, a asked) (compat.Operation, error) {
	return compat.Only(a.engine.Administers()), nil
}

func oneself(_ context.Context, a asked) (compat.Operation, error) {
	if a.User.User == "" {
		return compat.Operation{}, compat.Malformed("the resource needs a user with user")
	}
	return compat.Only(a.User.User == a.engine.User()), nil
}

func impersonate(ctx context.Context, a asked) (compat.Operation, error) {
	operation, err := oneself(ctx, a)
	if err != nil || !operation.Denied {
		return operation, err
	}
	allowed, err := a.engine.MayImpersonate(ctx, a.User.User)
	return compat.Only(allowed), err
}

func check(operation authz.Action, path catalog.Path) compat.Check {
	return compat.Check{Request: access.Request{Operation: operation, Path: path, FlatSchema: true}}
}

// about makes a translation of a function that returns the checks for the object that a resource names.
func about(objectType catalog.ObjectType, checks func(asked, catalog.Path) []compat.Check) translation {
	return func(_ context.Context, a asked) (compat.Operation, error) {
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

// createOrReplace allows for Trino asking the same about both.
func createOrReplace(objectType catalog.ObjectType) translation {
	return about(objectType, func(a asked, path catalog.Path) []compat.Check {
		mayExist := func(d *access.Decision) bool { return a.StrictCreate || d.Object.Registered() }
		replace := check(authz.Alter, path)
		replace.Unlogged = true
		replace.Passes = func(d *access.Decision) bool { return !mayExist(d) || d.Allowed() }
		checks := []compat.Check{check(authz.Create, path), replace}
		if objectType == catalog.Table {
			spare := seesEveryRow(path)
			spare.Passes = func(d *access.Decision) bool { return !mayExist(d) || unfiltered(d) }
			checks = append(checks, spare)
		}
		return checks
	})
}

var truncate = about(catalog.Table, func(_ asked, path catalog.Path) []compat.Check {
	return []compat.Check{check(authz.Write, path), seesEveryRow(path)}
})

// seesEveryRow is for what destroys all rows at once. Trino keeps only a DELETE to those that pass the filter.
func seesEveryRow(path catalog.Path) compat.Check {
	request := wholeTable(path)
	request.PoliciesOnly = true
	return compat.Check{Request: request, Passes: unfiltered}
}

func unfiltered(d *access.Decision) bool { return d.Terms.RowFilter == "" }

// giveAway is for owners, who are the ones that may drop.
func giveAway(objectType catalog.ObjectType) translation {
	return about(objectType, func(_ asked, path catalog.Path) []compat.Check {
		owning := check(authz.Drop, path)
		owning.Unlogged = true
		return []compat.Check{check(authz.Govern, path), owning}
	})
}

func rename(objectType catalog.ObjectType) translation {
	return func(ctx context.Context, a asked) (compat.Operation, error) {
		destination, err := a.target.path(objectType)
		if err != nil {
			return compat.Operation{}, catalog.At(err, "targetResource")
		}
		return about(objectType, func(_ asked, path catalog.Path) []compat.Check {
			one := check(authz.Rename, path)
			one.Destination = &destination
			return []compat.Check{one}
		})(ctx, a)
	}
}

var renameAnyColumn = about(catalog.Table, func(_ asked, path catalog.Path) []compat.Check {
	one := check(authz.Rename, path)
	one.AnyColumn = true
	return []compat.Check{one}
})
