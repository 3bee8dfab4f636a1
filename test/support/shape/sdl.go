package shape

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// traitText is the text of a type's interface, key or union member.
const traitText = "a trait"

// OfSDL returns the types, fields, arguments, enum values and traits of a GraphQL schema.
func OfSDL(t testing.TB, sdl string) Set {
	t.Helper()
	document, err := parser.ParseSchema(&ast.Source{Input: sdl})
	if err != nil {
		t.Fatal(err)
	}
	set := Set{}
	for _, d := range document.Definitions {
		set[d.Name] = Shape{Text: string(d.Kind)}
	}
	for _, d := range slices.Concat(document.Definitions, document.Extensions) {
		set.addTraits(d)
		for _, value := range d.EnumValues {
			set[d.Name+"."+value.Name] = Shape{Text: "an enum value", Parent: d.Name}
		}
		for _, field := range d.Fields {
			name := d.Name + "." + field.Name
			if d.Kind == ast.InputObject {
				set[name] = input(d.Name, field.Type, field.DefaultValue)
			} else {
				set[name] = output(d.Name, field.Type)
			}
			for _, argument := range field.Arguments {
				set[name+"("+argument.Name+":)"] = input(name, argument.Type, argument.DefaultValue)
			}
		}
	}
	return set
}

func (s Set) addTraits(d *ast.Definition) {
	trait := Shape{Text: traitText, Parent: d.Name}
	for _, name := range d.Interfaces {
		s[d.Name+" implements "+name] = trait
	}
	for _, name := range d.Types {
		s[d.Name+" includes "+name] = trait
	}
	for _, key := range d.Directives.ForNames("key") {
		s[fmt.Sprintf("%s @key(%s)", d.Name, key.Arguments.ForName("fields").Value.Raw)] = trait
	}
	if d.Directives.ForName("oneOf") != nil {
		trait.Required = true
		s[d.Name+" @oneOf"] = trait
	}
}

// output may stop being null.
func output(parent string, typ *ast.Type) Shape {
	return Shape{Text: typ.String(), Parent: parent, Replaces: []string{strings.TrimSuffix(typ.String(), "!")}}
}

// input may stop being required.
func input(parent string, typ *ast.Type, byDefault *ast.Value) Shape {
	required := strings.TrimSuffix(typ.String(), "!") + "!"
	s := Shape{Text: typ.String(), Parent: parent, Required: typ.NonNull && byDefault == nil, Replaces: []string{required}}
	if byDefault != nil {
		s.Text += " = " + byDefault.String()
		s.Replaces = append(s.Replaces, required+" = "+byDefault.String())
	}
	return s
}
