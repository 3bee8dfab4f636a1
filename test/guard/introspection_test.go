// Package guard checks what must hold for the whole schema and the whole rule table, however they grow.
package guard

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

const introspection = `{ __schema { types {
	kind name description
	fields(includeDeprecated: true) { name description type { ...Type } args(includeDeprecated: true) { ...Input } }
	inputFields(includeDeprecated: true) { ...Input }
	enumValues(includeDeprecated: true) { name description }
	possibleTypes { name }
} } }
fragment Input on __InputValue { name description defaultValue type { ...Type } }
fragment Type on __Type { kind name ofType { kind name ofType { kind name ofType { kind name ofType { kind name ofType { kind name } } } } } }`

type definition struct {
	Kind, Name, Description         string
	Fields, InputFields, EnumValues []member
	PossibleTypes                   []typeRef
}

// A member is a field, an argument or an enum value.
type member struct {
	Name, Description string
	Type              typeRef
	Args              []member
	DefaultValue      *string
}

type typeRef struct {
	Kind, Name string
	OfType     *typeRef
}

// named returns the name of the type inside any lists.
func (r typeRef) named() string {
	if r.OfType != nil {
		return r.OfType.named()
	}
	return r.Name
}

func (r typeRef) String() string {
	switch r.Kind {
	case "NON_NULL":
		return r.OfType.String() + "!"
	case "LIST":
		return "[" + r.OfType.String() + "]"
	}
	return r.Name
}

// types are those that a server tells of, by name, without the ones that introspection itself uses.
type types map[string]definition

func introspect(t *testing.T) types {
	t.Helper()
	var definitions []definition
	answer := harness.Start(t).Caller(t, "", "anyone").Query(introspection, nil)
	if err := json.Unmarshal([]byte(answer.Get("types").Raw), &definitions); err != nil {
		t.Fatal(err)
	}
	served := types{}
	for _, d := range definitions {
		if !strings.HasPrefix(d.Name, "__") {
			served[d.Name] = d
		}
	}
	if served["Query"].Fields == nil || served["Mutation"].Fields == nil {
		t.Fatalf("introspection tells of no queries or no mutations: %s", answer.Raw)
	}
	return served
}

func TestEverythingInTheSchemaHasADescription(t *testing.T) {
	t.Parallel()
	check := func(name, description string) {
		if strings.TrimSpace(description) == "" {
			t.Errorf("%s has no description", name)
		}
	}
	for _, d := range introspect(t) {
		check(d.Name, d.Description)
		for _, m := range slices.Concat(d.Fields, d.InputFields, d.EnumValues) {
			check(d.Name+"."+m.Name, m.Description)
			for _, argument := range m.Args {
				check(d.Name+"."+m.Name+"("+argument.Name+":)", argument.Description)
			}
		}
	}
}
