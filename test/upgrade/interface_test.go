package upgrade

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/shape"
)

// The commands and their flags are checked in cmd/precept, as no other package can see their types.

func TestTheSchemaOnlyGrows(t *testing.T) {
	t.Parallel()
	sdl := harness.Start(t).Caller(t, "", "anyone").Query("{ _service { sdl } }", nil).Get("sdl").String()
	shape.Released(t, "schema").Check(t, shape.OfSDL(t, sdl))
}

func TestTheBundleFormatOnlyGrows(t *testing.T) {
	t.Parallel()
	shape.Released(t, "bundle").Check(t, bundleShapes(bundle.JSONSchema()))
}

func bundleShapes(root *bundle.Schema) shape.Set {
	set := shape.Set{}
	add := func(parent string, defined *bundle.Schema) {
		set[parent] = shape.Shape{Text: "a definition"}
		for _, value := range defined.Enum {
			set[parent+"."+value] = shape.Shape{Text: "an enum value", Parent: parent}
		}
		for name, property := range defined.Properties {
			s := shape.Shape{Text: accepted(property), Parent: parent, Required: slices.Contains(defined.Required, name)}
			s.Replaces = []string{strings.TrimSuffix(s.Text, " or null") + ", required"}
			if s.Required {
				s.Text += ", required"
			} else if property.Default != "" {
				s.Text += " = " + string(property.Default)
			}
			s.Replaces = append(s.Replaces, narrowerForms(root, s.Text)...)
			set[parent+"."+name] = s
		}
	}
	add("bundle", root)
	for name, defined := range root.Definitions {
		add(name, defined)
	}
	return set
}

// accepted describes the values of a property.
func accepted(property *bundle.Schema) string {
	switch {
	case property.Ref != "":
		return strings.TrimPrefix(property.Ref, "#/$defs/")
	case property.Items != nil:
		return "[" + accepted(property.Items) + "]"
	case property.Const != 0:
		return fmt.Sprint(property.Const)
	}
	choices := slices.Clone(property.Type)
	for _, choice := range property.AnyOf {
		choices = append(choices, accepted(choice))
	}
	return strings.Join(choices, " or ")
}

func TestBreaksOfTheBundleFormatAreSeen(t *testing.T) {
	t.Parallel()
	for want, edit := range map[string]func(*bundle.Schema){
		"bundle.roles is gone": func(s *bundle.Schema) { delete(s.Properties, "roles") },
		"bundle.version was 1": func(s *bundle.Schema) { s.Properties["version"].Const = 2 },
		"bundle.tags was":      func(s *bundle.Schema) { s.Required = append(s.Required, "tags") },
		"bundle.policies was":  func(s *bundle.Schema) { s.Properties["policies"] = &bundle.Schema{Type: []string{"string"}} },
		"MetadataObjectType.CATALOG is gone": func(s *bundle.Schema) {
			s.Definitions["MetadataObjectType"].Enum = nil
		},
		"bundle.owner is new and required": func(s *bundle.Schema) {
			s.Properties["owner"], s.Required = &bundle.Schema{Type: []string{"string"}}, append(s.Required, "owner")
		},
	} {
		edited := bundle.JSONSchema()
		edit(edited)
		harness.Holds(t, strings.Join(shape.Compare(bundleShapes(bundle.JSONSchema()), bundleShapes(edited)).Breaks, "\n"), want)
	}
}

// narrowerForms returns a text with its definition replaced by each other one that it only adds optional members to.
// A file does not name definitions, so whatever fitted the other still fits.
func narrowerForms(root *bundle.Schema, text string) (forms []string) {
	name := regexp.MustCompile(`[A-Z]\w+`).FindString(text)
	wider := root.Definitions[name]
	if wider == nil {
		return nil
	}
	for other, defined := range root.Definitions {
		fits := len(defined.Properties) > 0 && slices.Equal(defined.Required, wider.Required)
		for member, property := range defined.Properties {
			same := wider.Properties[member]
			fits = fits && same != nil && accepted(same) == accepted(property) && same.Default == property.Default
		}
		if fits {
			forms = append(forms, strings.Replace(text, name, other, 1))
		}
	}
	return forms
}
