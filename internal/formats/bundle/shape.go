package bundle

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/precept-gql/precept/schema"
)

//go:embed shape.graphql
var shapeSDL string

// shapes are the types that a bundle is made of, by name. The built-in scalars are not among them.
var shapes = sync.OnceValue(func() map[string]*ast.Definition {
	sdl, err := schema.SDL()
	if err != nil {
		panic(err) // it is embedded
	}
	parsed, err := parser.ParseSchema(&ast.Source{Input: sdl + shapeSDL})
	if err != nil {
		panic(err)
	}
	definitions := map[string]*ast.Definition{}
	for _, definition := range parsed.Definitions {
		definitions[definition.Name] = definition
	}
	return definitions
})

var rootType = ast.NonNullNamedType("Bundle", nil)

// shapeOf returns the definition of a named type if it is of this kind.
func shapeOf(named *ast.Type, kind ast.DefinitionKind) *ast.Definition {
	definition := shapes()[named.NamedType]
	if definition != nil && definition.Kind == kind {
		return definition
	}
	return nil
}

// tellsEmptyFromAbsent reports whether a field is one of the lists that stay as they are when left out.
func tellsEmptyFromAbsent(parent *ast.Definition, field *ast.FieldDefinition) bool {
	return field.Type.Elem != nil && strings.HasPrefix(parent.Name, rootType.NamedType)
}

func fieldNames(definition *ast.Definition) (names []string) {
	for _, field := range definition.Fields {
		names = append(names, field.Name)
	}
	return names
}

func valueNames(enum *ast.Definition) (names []string) {
	for _, value := range enum.EnumValues {
		names = append(names, value.Name)
	}
	return names
}
