package bundle

import (
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Schema is a JSON Schema, of draft 2020-12.
type Schema struct {
	Dialect              string             `json:"$schema,omitempty"`
	Ref                  string             `json:"$ref,omitempty"`
	Description          string             `json:"description,omitempty"`
	Type                 []string           `json:"type,omitempty"`
	Const                int                `json:"const,omitempty"`
	Enum                 []string           `json:"enum,omitempty"`
	Default              catalog.JSON       `json:"default,omitempty"`
	AnyOf                []*Schema          `json:"anyOf,omitempty"`
	Items                *Schema            `json:"items,omitempty"`
	Required             []string           `json:"required,omitempty"`
	Properties           map[string]*Schema `json:"properties,omitempty"`
	AdditionalProperties *bool              `json:"additionalProperties,omitempty"`
	Definitions          map[string]*Schema `json:"$defs,omitempty"`
}

var scalarTypes = map[string][]string{
	"String": {"string"}, "Boolean": {"boolean"}, "Int": {"integer"}, "BigInt": {"integer", "string"}, "JSON": {"object"},
	"DateTime": {"string"},
}

// JSONSchema returns the shape of a bundle, for editors.
func JSONSchema() *Schema {
	all := definitions{}
	root := all.define(shapes()[rootType.NamedType])
	root.Dialect = "https://json-schema.org/draft/2020-12/schema"
	root.Definitions = all
	root.Properties["version"].Const = Version
	return root
}

type definitions map[string]*Schema

func (all definitions) define(named *ast.Definition) *Schema {
	if named.Kind == ast.Enum {
		return &Schema{Description: oneLine(named.Description), Enum: valueNames(named)}
	}
	defined := &Schema{
		Description:          oneLine(named.Description),
		Type:                 []string{"object"},
		Properties:           map[string]*Schema{},
		AdditionalProperties: new(false),
	}
	for _, field := range named.Fields {
		property := all.of(field.Type)
		property.Description = oneLine(field.Description)
		defined.Properties[field.Name] = property
		if field.DefaultValue != nil {
			property.Default = defaultOf(field.DefaultValue).JSON()
		} else if field.Type.NonNull {
			defined.Required = append(defined.Required, field.Name)
		}
	}
	return defined
}

func (all definitions) of(shape *ast.Type) *Schema {
	described := &Schema{Type: scalarTypes[shape.NamedType]}
	if shape.Elem != nil {
		described = &Schema{Type: []string{"array"}, Items: all.of(shape.Elem)}
	} else if described.Type == nil {
		if all[shape.NamedType] == nil {
			all[shape.NamedType] = all.define(shapes()[shape.NamedType])
		}
		described.Ref = "#/$defs/" + shape.NamedType
	}
	if shape.NonNull {
		return described
	}
	return &Schema{AnyOf: []*Schema{described, {Type: []string{"null"}}}}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
