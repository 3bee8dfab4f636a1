package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/precept-gql/precept/graph/direct"
)

// WriteDirectly returns the JSON of the result of the field that ctx is about, with all that is selected of it.
// It returns nil if gqlgen must complete the result instead, and reports whether the result has a writer at all.
func WriteDirectly(ctx context.Context, executable graphql.ExecutableSchema, host direct.Host, result any) (_ graphql.Marshaler, tried bool) {
	resolved := graphql.GetFieldContext(ctx)
	write := resultWriter(resolved.Object, resolved.Field.Name)
	if write == nil {
		return nil, false
	}
	operation := graphql.GetOperationContext(ctx)
	execution := newExecutionContext(operation, executable.(*executableSchema), nil)
	return direct.Write(ctx, host, resolved.Field.Selections, func(out *direct.Output, selection *direct.Selection) bool {
		return write(execution, out, selection, result)
	}), true
}
