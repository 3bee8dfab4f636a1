package executor

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator/core"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/graph/scalar"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
)

const (
	// cachedDocumentBytes bounds the text of the documents that are kept parsed, which makes them some forty times as large.
	cachedDocumentBytes = 1 << 20
	cachedDocuments     = 1000

	// maxMessageBytes cuts short a validation error, which may quote a whole value.
	maxMessageBytes = 1000

	// costlyMessageBytes ends a validation, as more errors could quote the same value again.
	costlyMessageBytes = 64 << 10
)

// documents parses and validates GraphQL documents, and remembers the valid ones.
type documents struct {
	schema *ast.Schema  // on which documents run
	names  *graph.Names // in which they are written
	rules  map[string]core.RuleFunc
	valid  *otter.Cache[string, *document]
}

// A document is parsed, valid, and within the limits that do not depend on variables.
type document struct {
	*ast.QueryDocument
	costs      map[*ast.OperationDefinition]*operationCost
	selections int // with the fragments written out

	// conditions has the variables that an operation gives to @skip or @include. Their own type may allow null, if they have a default.
	conditions map[variableUse]bool
}

type variableUse struct {
	operation *ast.OperationDefinition
	name      string
}

func newDocuments(plain *ast.Schema, names *graph.Names, introspection bool) *documents {
	d := &documents{schema: plain, names: names, rules: rules.NewDefaultRules().GetInner(), valid: otter.Must(&otter.Options[string, *document]{
		MaximumWeight: cachedDocumentBytes,
		Weigher: func(text string, d *document) uint32 {
			return uint32(max(len(text)+d.selections, cachedDocumentBytes/cachedDocuments))
		},
	})}
	d.rules["ExactNumbers"] = d.exactNumbers
	delete(d.rules, rules.OverlappingFieldsCanBeMergedRule.Name)
	if !introspection {
		d.rules["NoIntrospection"] = noIntrospection
	}
	return d
}

// parsedBytes is the most that a document of this length takes once it is parsed, as a token has two bytes or more.
func parsedBytes(length int) int {
	const tokenBytes = 200
	return tokenBytes * min(length/2, catalog.MaxQueryTokens)
}

// get does not remember the document of an anonymous caller, who could otherwise crowd out the others'.
func (d *documents) get(ctx context.Context, text string, anonymous bool, batch *Batch) (*document, gqlerror.List) {
	known, isKnown := d.valid.GetIfPresent(text)
	if isKnown {
		return known, nil
	}
	if batch.selections > catalog.MaxSelections {
		return nil, gqlerror.List{limitError("the batch's earlier documents have more selections than the limit of %d; send this one by itself",
			catalog.MaxSelections)}
	}
	text = strings.Clone(text) // it may be a slice of a long URL, which the cache would keep alive
	longStrings, refusal := scanTokens(text)
	if refusal != nil {
		return nil, gqlerror.List{refusal}
	}
	if err := memory.Charge(ctx, parsedBytes(len(text))); err != nil {
		return nil, gqlerror.List{PresentError(ctx, err)}
	}
	parsed, err := parser.ParseQuery(&ast.Source{Input: text})
	if err != nil {
		return nil, withCode(errcode.ParseFailed, shortened(gqlerror.WrapIfUnwrapped(err)))
	}
	selections, refusal := checkShape(parsed)
	batch.selections += selections
	if refusal != nil {
		return nil, gqlerror.List{refusal}
	}
	errs := d.validate(parsed, longStrings)
	if len(errs) > 0 {
		return nil, withCode(errcode.ValidationFailed, errs...)
	}
	removePrefix(d.names, parsed)
	valid, refusal := d.bind(parsed)
	if refusal != nil {
		return nil, gqlerror.List{shortened(refusal)}
	}
	valid.selections = selections
	if !anonymous {
		d.valid.Set(text, valid)
	}
	return valid, nil
}

// enoughErrors is the panic that ends a validation, which gqlparser has no other way to stop.
type enoughErrors struct{}

// validate returns the first errors of a document. A suggestion compares a wrong value with
// every right one, so a document with long strings gets none for its values.
func (d *documents) validate(parsed *ast.QueryDocument, longStrings bool) (errs gqlerror.List) {
	defer func() {
		if value := recover(); value != nil && value != (enoughErrors{}) {
			panic(value)
		}
	}()
	var observers core.Events
	for _, name := range slices.Sorted(maps.Keys(d.rules)) {
		rule := d.rules[name]
		if longStrings && name == rules.ValuesOfCorrectTypeRule.Name {
			rule = rules.ValuesOfCorrectTypeRuleWithoutSuggestions.RuleFunc
		}
		rule(&observers, func(options ...core.ErrorOption) {
			err := &gqlerror.Error{Rule: name}
			for _, option := range options {
				option(err)
			}
			costly := len(err.Message) > costlyMessageBytes
			errs = append(errs, shortened(err))
			if len(errs) == catalog.MaxValidationErrors || costly {
				panic(enoughErrors{})
			}
		})
	}
	core.Walk(d.names.Schema, parsed, &observers)
	if len(errs) > 0 {
		return errs
	}
	return checkMerging(d.names.Schema, parsed)
}

func shortened(err *gqlerror.Error) *gqlerror.Error {
	if len(err.Message) > maxMessageBytes {
		err.Message = strings.ToValidUTF8(err.Message[:maxMessageBytes], "") + "…"
	}
	return err
}

func noIntrospection(observers *core.Events, addError core.AddErrFunc) {
	observers.OnField(func(_ *core.Walker, field *ast.Field) {
		if introspects(field) {
			addError(core.Message("introspection is switched off; `{ _service { sdl } }` gives the schema"), core.At(field.Position))
		}
	})
}

// exactNumbers refuses an Int of more than 32 bits, and marks the numbers inside custom
// scalars so that they keep their digits. A value is visited before what holds it,
// so no other rule gets to parse them.
func (d *documents) exactNumbers(observers *core.Events, addError core.AddErrFunc) {
	observers.OnValue(func(_ *core.Walker, value *ast.Value) {
		if value.Definition == nil {
			return
		}
		switch {
		case value.Definition.OneOf(d.names.Prefix.Type("JSON"), d.names.Prefix.Type("BigInt"), "_Any"):
			markNumbers(value)
		case value.Definition.Name == "Int" && value.Kind == ast.IntValue:
			number, err := strconv.ParseInt(value.Raw, 10, 64)
			if err == nil && (number < math.MinInt32 || number > math.MaxInt32) {
				addError(core.Message("Int cannot represent %s, which has more than 32 bits", value.Raw), core.At(value.Position))
			}
		}
	})
}

func markNumbers(value *ast.Value) {
	if value.Kind == ast.IntValue || value.Kind == ast.FloatValue {
		value.Kind = ast.StringValue
		value.Raw = scalar.NumberMark + value.Raw
	}
	for _, child := range value.Children {
		markNumbers(child.Value)
	}
}
