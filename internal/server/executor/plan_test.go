package executor

import (
	"bytes"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/resolvers"
)

type thing struct{ rights rights.Rights }

func (t *thing) Rights() rights.Rights { return t.rights }

func (t *thing) String() string { return "a thing" }

func TestPlannedWriterChecksTheRuleOfEachSelectedField(t *testing.T) {
	authorizer, err := authz.New(authz.Rules)
	if err != nil {
		t.Fatal(err)
	}
	guard, err := resolvers.NewGuard(gqlparser.MustLoadSchema(&ast.Source{Input: `
		directive @rule(needs: String!) on FIELD_DEFINITION
		type Thing {
			open: String @rule(needs: "nothing")
			strict: String @rule(needs: "metalake CREATE")
			personal: String @rule(needs: "token")
		}`}), authorizer)
	if err != nil {
		t.Fatal(err)
	}
	writes := func(admin bool, names ...string) bool {
		var selections ast.SelectionSet
		for _, name := range names {
			selections = append(selections, &ast.Field{Alias: name, Name: name})
		}
		p := &planner{ctx: t.Context(), operation: &graphql.OperationContext{}, guard: guard}
		write := plan(p, "Thing", selections, func(graphql.CollectedField) writer[*thing] { return text((*thing).String) })
		return write != nil && write(new(bytes.Buffer), &thing{rights.OnNewMetalake(authorizer, &catalog.Caller{IsServiceAdmin: admin})})
	}
	if !writes(false, "open") || !writes(true, "open", "strict") {
		t.Error("a permitted selection was not written")
	}
	if writes(false, "open", "strict") || writes(true, "open", "unruled") {
		t.Error("a field was written that its rule refuses, or that has none")
	}
	if writes(true, "personal") {
		t.Error("a field was written whose rule is not about its parent")
	}
}
