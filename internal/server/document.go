package server

import (
	"math"
	"strconv"

	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/core"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/precept-gql/precept/graph/scalar"
)

const (
	// cachedDocumentBytes bounds the text of the documents that are kept parsed.
	cachedDocumentBytes = 1 << 20

	maxTokens = 200_000
)

// documents parses and validates GraphQL documents, and remembers the valid ones.
type documents struct {
	schema *ast.Schema
	rules  *rules.Rules
	valid  *otter.Cache[string, *document]
}

// A document is parsed and valid.
type document struct {
	*ast.QueryDocument

	// neverNull has the variables that an operation uses where null is not allowed. Their own
	// type may allow it, if that place has a default.
	neverNull map[variableUse]bool
}

type variableUse struct {
	operation *ast.OperationDefinition
	name      string
}

func newDocuments(schema *ast.Schema, introspection bool) *documents {
	d := &documents{schema: schema, rules: rules.NewDefaultRules(), valid: otter.Must(&otter.Options[string, *document]{
		MaximumWeight: cachedDocumentBytes,
		Weigher:       func(text string, _ *document) uint32 { return uint32(len(text)) },
	})}
	d.rules.AddRule("ExactNumbers", exactNumbers)
	if !introspection {
		d.rules.AddRule("NoIntrospection", noIntrospection)
	}
	return d
}

func (d *documents) get(text string) (*document, gqlerror.List) {
	if known, ok := d.valid.GetIfPresent(text); ok {
		return known, nil
	}
	parsed, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxTokens)
	if err != nil {
		return nil, coded(errcode.ParseFailed, gqlerror.WrapIfUnwrapped(err))
	}
	if errs := validator.ValidateWithRules(d.schema, parsed, d.rules); len(errs) > 0 {
		return nil, coded(errcode.ValidationFailed, errs...)
	}
	valid := &document{parsed, map[variableUse]bool{}}
	var observers core.Events
	observers.OnValue(func(walker *core.Walker, value *ast.Value) {
		if value.Kind == ast.Variable && value.ExpectedType != nil && value.ExpectedType.NonNull {
			valid.neverNull[variableUse{walker.CurrentOperation, value.Raw}] = true
		}
	})
	core.Walk(d.schema, parsed, &observers)
	d.valid.Set(text, valid)
	return valid, nil
}

func noIntrospection(observers *core.Events, addError core.AddErrFunc) {
	observers.OnField(func(_ *core.Walker, field *ast.Field) {
		if field.Name == "__schema" || field.Name == "__type" {
			addError(core.Message("introspection is switched off; `{ _service { sdl } }` gives the schema"), core.At(field.Position))
		}
	})
}

// exactNumbers refuses an Int of more than 32 bits, and marks the numbers inside custom
// scalars so that they keep their digits. A value is visited before what holds it,
// so no other rule gets to parse them.
func exactNumbers(observers *core.Events, addError core.AddErrFunc) {
	observers.OnValue(func(_ *core.Walker, value *ast.Value) {
		switch {
		case value.Definition == nil:
		case value.Definition.OneOf("JSON", "BigInt", "_Any"):
			markNumbers(value)
		case value.Definition.Name == "Int" && value.Kind == ast.IntValue:
			if number, err := strconv.ParseInt(value.Raw, 10, 64); err == nil && (number < math.MinInt32 || number > math.MaxInt32) {
				addError(core.Message("Int cannot represent %s, which has more than 32 bits", value.Raw), core.At(value.Position))
			}
		}
	})
}

func markNumbers(value *ast.Value) {
	if value.Kind == ast.IntValue || value.Kind == ast.FloatValue {
		value.Kind, value.Raw = ast.StringValue, scalar.NumberMark+value.Raw
	}
	for _, child := range value.Children {
		markNumbers(child.Value)
	}
}
