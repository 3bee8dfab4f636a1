package guard

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/resolvers"
	"github.com/precept-gql/precept/schema"
	"github.com/precept-gql/precept/test/support/harness"
)

// load returns the served schema with an addition. Unlike introspection, it has the directives.
func load(t *testing.T, addition string) *ast.Schema {
	t.Helper()
	sdl, err := schema.SDL()
	if err != nil {
		t.Fatal(err)
	}
	federation, err := os.ReadFile(filepath.Join(harness.Root(t), "graph", "federation.graphqls"))
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := gqlparser.LoadSchema(&ast.Source{Input: sdl}, &ast.Source{Input: string(federation)}, &ast.Source{Input: addition})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// keys returns the fields of each @key of a type.
func keys(definition *ast.Definition) []string {
	var fields []string
	for _, key := range definition.Directives.ForNames("key") {
		fields = append(fields, key.Arguments.ForName("fields").Value.Raw)
	}
	return fields
}

func TestGuardAcceptsFieldsThatHaveARule(t *testing.T) {
	t.Parallel()
	addition := `extend type Query { added: Added @rule(needs: "token") }
		type Added @rule(needs: "policy READ") { byItsType: Int, byItself: Int @rule(needs: "policy ALTER") }`
	if _, err := resolvers.NewGuard(load(t, addition), authorizer(t, authz.Rules)); err != nil {
		t.Fatal(err)
	}
}

func TestGuardRefusesAFieldWithoutASoundRule(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ addition, field, cause string }{
		"a query":                    {`extend type Query { added: Int }`, "Query.added", "@rule"},
		"a mutation":                 {`extend type Mutation { added: Int }`, "Mutation.added", "@rule"},
		"a mutation without a right": {`extend type Mutation { added: Int @rule(needs: "token") }`, "Mutation.added", "must name its rights"},
		"a field of a new type":      {`type Added { ruled: Int @rule(needs: "parent"), bare: Int }`, "Added.bare", "@rule"},
		"a root that has no parent":  {`extend type Query { added: Int @rule(needs: "parent") }`, "Query.added", "root field"},
		"an unknown kind":            {`extend type Policy { added: Int @rule(needs: "ledger READ") }`, "Policy.added", "ledger READ"},
		"an action without a row":    {`extend type Policy { added: Int @rule(needs: "policy COMPACT") }`, "Policy.added", "policy COMPACT"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := resolvers.NewGuard(load(t, c.addition), authorizer(t, authz.Rules))
			if err == nil {
				t.Fatal("the schema was accepted")
			}
			harness.Holds(t, err.Error(), c.field, c.cause)
		})
	}
}
