package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/precept-gql/precept/schema"
)

// Names are the schema as one endpoint shows it. The generated code runs on the plain names at every endpoint.
type Names struct {
	Prefix schema.Prefix
	SDL    string      // for gateways
	Schema *ast.Schema // for validation and introspection
}

// NewNames returns the schema with a prefix, which may be empty.
func NewNames(prefix schema.Prefix) (*Names, error) {
	sdl, err := prefix.SDL()
	if err != nil {
		return nil, err
	}
	document, err := parser.ParseSchemas(append([]*ast.Source{validator.Prelude}, sources...)...)
	if err != nil {
		return nil, err
	}
	prefix.Apply(document)
	shown, err := validator.ValidateSchemaDocument(document)
	if err != nil {
		return nil, err
	}
	// Responses come in one piece, so a client must not be told that it can defer parts.
	delete(shown.Directives, "defer")
	return &Names{Prefix: prefix, SDL: sdl, Schema: shown}, nil
}

type namesKey struct{}

// WithNames returns the context in which an operation is executed.
func WithNames(ctx context.Context, names *Names) context.Context {
	return context.WithValue(ctx, namesKey{}, names)
}

// NamesOf returns the names of the endpoint that executes an operation.
func NamesOf(ctx context.Context) *Names { return ctx.Value(namesKey{}).(*Names) }

// marshalTypename gives the value of `__typename` in the generated code; see generate/main.go.
func marshalTypename(ctx context.Context, plain string) graphql.Marshaler {
	return graphql.MarshalString(NamesOf(ctx).Prefix.Type(plain))
}
