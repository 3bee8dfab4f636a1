package executor

import (
	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator/core"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/graph/scalar"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/schema"
)

// removePrefix gives a valid document the plain names. Its aliases stay, so the response has the keys that were asked for.
func removePrefix(names *graph.Names, parsed *ast.QueryDocument) {
	prefix := names.Prefix
	if prefix == "" {
		return
	}
	for _, operation := range parsed.Operations {
		for _, variable := range operation.VariableDefinitions {
			schema.RenameType(variable.Type, prefix.PlainType)
		}
		removePrefixInside(prefix, operation.SelectionSet)
	}
	for _, fragment := range parsed.Fragments {
		fragment.TypeCondition = prefix.PlainType(fragment.TypeCondition)
		removePrefixInside(prefix, fragment.SelectionSet)
	}
}

func removePrefixInside(prefix schema.Prefix, set ast.SelectionSet) {
	for _, selection := range set {
		switch selected := selection.(type) {
		case *ast.Field:
			if schema.IsRoot(selected.ObjectDefinition.Name) {
				selected.Name = prefix.PlainRootField(selected.Name)
			}
			removePrefixInside(prefix, selected.SelectionSet)
		case *ast.InlineFragment:
			selected.TypeCondition = prefix.PlainType(selected.TypeCondition)
			removePrefixInside(prefix, selected.SelectionSet)
		}
	}
}

// bind ties a valid document to the schema on which it runs, and works out what no request should have to again.
// It refuses a value that is not of its custom scalar, which gqlgen would find only after earlier mutations had run.
func (d *documents) bind(parsed *ast.QueryDocument) (_ *document, refusal *gqlerror.Error) {
	bound := &document{QueryDocument: parsed, costs: map[*ast.OperationDefinition]*operationCost{}, conditions: map[variableUse]bool{}}
	var observers core.Events
	observers.OnDirective(func(walker *core.Walker, directive *ast.Directive) {
		for _, argument := range directive.Arguments {
			if argument.Value.Kind == ast.Variable {
				bound.conditions[variableUse{walker.CurrentOperation, argument.Value.Raw}] = true
			}
		}
	})
	observers.OnValue(func(_ *core.Walker, value *ast.Value) {
		if refusal == nil {
			refusal = checkLiteral(value)
		}
	})
	core.Walk(d.schema, parsed, &observers)
	for _, operation := range parsed.Operations {
		bound.costs[operation] = costOf(d.schema, operation)
	}
	return bound, refusal
}

func checkLiteral(value *ast.Value) *gqlerror.Error {
	if value.Definition == nil || value.Definition.Kind != ast.Scalar || value.Kind == ast.Variable || value.Kind == ast.NullValue {
		return nil
	}
	if value.Kind == ast.ListValue && value.ExpectedType.Elem != nil {
		return nil
	}
	// The validator has turned numbers into marked text. A list or an object has no text, and is refused as such.
	err := scalar.Check(value.Definition.Name, value.Raw)
	if err == nil {
		return nil
	}
	refusal := gqlerror.ErrorPosf(value.Position, "%s", err)
	errcode.Set(refusal, string(catalog.CodeOf(err)))
	return refusal
}
