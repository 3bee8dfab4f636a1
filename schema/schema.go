// Package schema holds the subgraph's SDL, one file a topic, and prints it for gateways and client tools.
package schema

import (
	"embed"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"
)

//go:embed *.graphqls
var files embed.FS

// SDL returns the subgraph's schema, as `_service` serves it at /graphql.
func SDL() (string, error) { return Prefix("").SDL() }

// SDL returns the subgraph's schema with the prefix on its names.
func (p Prefix) SDL() (string, error) {
	document, err := parse()
	if err != nil {
		return "", err
	}
	p.Apply(document)
	return format(document), nil
}

// API returns the schema as clients see it, with no directive that GraphQL itself does not define.
func (p Prefix) API() (string, error) {
	document, err := parse()
	if err != nil {
		return "", err
	}
	p.Apply(document)
	document.SchemaExtension = nil
	document.Directives = nil
	for _, definition := range document.Definitions {
		definition.Directives = standard(definition.Directives)
		for _, field := range definition.Fields {
			field.Directives = standard(field.Directives)
		}
	}
	return format(document), nil
}

func standard(directives ast.DirectiveList) ast.DirectiveList {
	return slices.DeleteFunc(directives, func(directive *ast.Directive) bool {
		return !slices.Contains([]string{"deprecated", "oneOf", "specifiedBy"}, directive.Name)
	})
}

// parse folds each `extend type` into its type, as many tools lose or refuse extensions.
func parse() (*ast.SchemaDocument, error) {
	entries, err := files.ReadDir(".")
	if err != nil {
		return nil, err
	}
	var sources []*ast.Source
	for _, entry := range entries {
		text, err := files.ReadFile(entry.Name())
		if err != nil {
			return nil, err
		}
		sources = append(sources, &ast.Source{Name: entry.Name(), Input: string(text)})
	}
	document, err := parser.ParseSchemas(sources...)
	if err != nil {
		return nil, err
	}
	for _, extension := range document.Extensions {
		extended := document.Definitions.ForName(extension.Name)
		extended.Directives = append(extended.Directives, extension.Directives...)
		extended.Fields = append(extended.Fields, extension.Fields...)
	}
	document.Extensions = nil
	return document, nil
}

func format(document *ast.SchemaDocument) string {
	var text strings.Builder
	formatter.NewFormatter(&text, formatter.WithIndent("  ")).FormatSchemaDocument(document)
	return text.String()
}
