package trino

import (
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/compat"
)

// procedures are those of ALTER TABLE … EXECUTE. Any other is denied.
var procedures = map[string]authz.Action{
	"optimize":             authz.Compact,
	"expire_snapshots":     authz.ExpireSnapshots,
	"remove_orphan_files":  authz.RemoveOrphanFiles,
	"optimize_manifests":   authz.RewriteManifests,
	"drop_extended_stats":  authz.Alter,
	"rollback_to_snapshot": authz.Write,
}

func runProcedure(ctx context.Context, a asked) (compat.Operation, error) {
	if a.Function.given().FunctionName == "" {
		return compat.Operation{}, compat.Malformed("the resource needs a function with functionName")
	}
	operation, known := procedures[strings.ToLower(a.Function.given().FunctionName)]
	if !known {
		return compat.Only(false), nil
	}
	return on(catalog.Table, operation)(ctx, a)
}

// callProcedure is for CALL. Trino checks nothing about the tables that a procedure changes, but for the query that kill_query ends.
var callProcedure = about(catalog.Function, func(_ asked, path catalog.Path) []compat.Check {
	if slices.Equal(path.Parts, []string{"system", "runtime", "kill_query"}) {
		return nil
	}
	return []compat.Check{mayCall(path)}
})

// harmless are the functions in a connector's schema system that read no table, or are checked as a read of it.
var harmless = []string{"bucket", "table_changes"}

// callFunction takes any other one there, such as query, for a procedure: it can pass a text on to another database.
var callFunction = about(catalog.Function, func(_ asked, path catalog.Path) []compat.Check {
	switch {
	case builtIn(path):
		return nil
	case path.Parts[1] == "system" && !slices.Contains(harmless, path.Parts[2]):
		return []compat.Check{mayCall(path)}
	}
	return []compat.Check{check(authz.Read, path)}
})

func mayCall(path catalog.Path) compat.Check {
	one := check(authz.Read, path)
	one.Passes = func(d *access.Decision) bool { return d.Allowed() && d.Subject.OnObject(d.Object).May(authz.Call) }
	return one
}
