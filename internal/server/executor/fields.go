package executor

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/telemetry"
	"github.com/precept-gql/precept/internal/store"
)

// An execution is what the fields of one operation pass through, whether gqlgen or a direct writer resolves them.
type execution struct {
	*Executor
	meter     *meter
	variables map[string]any
}

// resolve is the middleware that checks a field's arguments and its rule.
func (x *execution) resolve(ctx context.Context, next graphql.Resolver) (any, error) {
	field := graphql.GetFieldContext(ctx)
	if err := refuseNullArguments(field.Field.Field, x.variables); err != nil {
		return nil, err
	}
	if field.Object == "__Type" && !hasMember(field.Parent.Result, field.Field.Name) {
		return nil, nil
	}
	return x.guard.AroundField(ctx, next)
}

// resolveAndWrite is resolve, and then offers the result to the direct writers.
func (x *execution) resolveAndWrite(ctx context.Context, next graphql.Resolver) (any, error) {
	result, err := x.resolve(ctx, next)
	if err != nil {
		return result, err
	}
	written, tried := graph.WriteDirectly(ctx, x.executable, x, result)
	if !tried {
		return result, nil
	}
	telemetry.RequestOf(ctx).Completed(written != nil)
	if written == nil {
		return result, ctx.Err()
	}
	return written, nil
}

// Admit implements direct.Host.
func (x *execution) Admit(typename string, fields []graphql.CollectedField) func(any) bool {
	for _, field := range fields {
		if refuseNullArguments(field.Field, x.variables) != nil {
			return nil
		}
	}
	return x.guard.Selection(typename, fields)
}

// Count implements direct.Host.
func (x *execution) Count(bytes int) bool { return x.meter.add(bytes, 0) }

// CountTrips implements direct.Host.
func (*execution) CountTrips(ctx context.Context) (context.Context, *atomic.Int64) {
	return store.CountTrips(ctx)
}

// Typename implements direct.Host.
func (x *execution) Typename(plain string) string { return x.names.Prefix.Type(plain) }

// refuseNullArguments finds a null variable in a place that allows none. Validation lets a
// variable that can be null into such a place if either has a default, and gqlgen would read the null as zero.
func refuseNullArguments(field *ast.Field, variables map[string]any) error {
	for _, argument := range field.Arguments {
		name := nullVariable(argument.Value, variables)
		if name != "" {
			return catalog.Errorf(catalog.BadInput, "variable $%s %s", name, nullNotAllowed)
		}
	}
	return nil
}

func nullVariable(value *ast.Value, variables map[string]any) (name string) {
	if value.Kind == ast.Variable && value.ExpectedType != nil && value.ExpectedType.NonNull {
		given, present := variables[value.Raw]
		if present && given == nil {
			return value.Raw
		}
	}
	for _, child := range value.Children {
		name := nullVariable(child.Value, variables)
		if name != "" {
			return name
		}
	}
	return ""
}

// kindsWith has the kinds of type that have each member of `__Type`. For other kinds
// the specification asks for null, where gqlgen gives an empty list or false.
var kindsWith = map[string][]ast.DefinitionKind{
	"fields":        {ast.Object, ast.Interface},
	"interfaces":    {ast.Object, ast.Interface},
	"possibleTypes": {ast.Interface, ast.Union},
	"enumValues":    {ast.Enum},
	"inputFields":   {ast.InputObject},
	"isOneOf":       {ast.InputObject},
}

func hasMember(described any, member string) bool {
	kinds, dependsOnKind := kindsWith[member]
	return !dependsOnKind || slices.Contains(kinds, ast.DefinitionKind(described.(*introspection.Type).Kind()))
}
