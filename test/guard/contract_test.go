package guard

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/precept-gql/precept/test/harness"
)

// A shape is what a client relies on about one type, field, argument or enum value.
type shape struct {
	text     string
	parent   string
	required bool // a client must send it
}

func shapesOf(t *testing.T, sdl string) map[string]shape {
	t.Helper()
	document, err := parser.ParseSchema(&ast.Source{Input: sdl})
	if err != nil {
		t.Fatal(err)
	}
	shapes := map[string]shape{}
	add := func(parent, name string, typ *ast.Type, byDefault *ast.Value, isInput bool) {
		s := shape{typ.String(), parent, isInput && typ.NonNull && byDefault == nil}
		if byDefault != nil {
			s.text += " = " + byDefault.String()
		}
		shapes[parent+name] = s
	}
	for _, d := range document.Definitions {
		shapes[d.Name] = shape{text: fmt.Sprintf("%s implementing %q with keys %q", d.Kind, d.Interfaces, keys(d))}
	}
	for _, d := range slices.Concat(document.Definitions, document.Extensions) {
		for _, value := range d.EnumValues {
			shapes[d.Name+"."+value.Name] = shape{text: "an enum value", parent: d.Name}
		}
		for _, field := range d.Fields {
			add(d.Name, "."+field.Name, field.Type, field.DefaultValue, d.Kind == ast.InputObject)
			for _, argument := range field.Arguments {
				add(d.Name+"."+field.Name, "("+argument.Name+":)", argument.Type, argument.DefaultValue, true)
			}
		}
	}
	return shapes
}

// The schema has all of the contract, and may add to it as long as a request written for the contract stays valid.
func TestServedSchemaKeepsToTheContract(t *testing.T) {
	text, err := os.ReadFile(harness.OutsideData(t, filepath.Join("..", "design", "api.graphql")))
	if err != nil {
		t.Fatal(err)
	}
	contract := shapesOf(t, string(text))
	served := shapesOf(t, harness.Start(t).Caller(t, "", "anyone").Query("{ _service { sdl } }", nil).Get("sdl").String())

	var added []string
	for _, name := range slices.Sorted(maps.Keys(served)) {
		got := served[name]
		want, promised := contract[name]
		_, parentPromised := contract[got.parent]
		switch {
		case promised && got.text != want.text:
			t.Errorf("%s is %s, and the contract has %s", name, got.text, want.text)
		case !promised && parentPromised && got.required:
			t.Errorf("%s is required, and the contract does not have it", name)
		case !promised:
			added = append(added, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(contract)) {
		if _, isServed := served[name]; !isServed {
			t.Errorf("the contract has %s, which is not served", name)
		}
	}
	t.Logf("served beyond the contract's %d names: %s", len(contract), strings.Join(added, " "))
}
