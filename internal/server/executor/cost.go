package executor

import (
	"cmp"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/internal/catalog"
)

// The terms of the formula in docs/limits.md that the schema's @cost and @listSize do not give.
const (
	itemCost      = 10     // an item of a page or a batch, which has to be read
	mentionCost   = 40_000 // a field with a @cost, each time that it is selected
	assumedItems  = 5      // in a list without a @listSize, which is one of scalars or of introspection
	bytesPerPoint = 16     // of the text in an argument
)

// batches are the fields that answer once for each item of an argument, or of its member. @listSize cannot say that.
var batches = map[string]struct {
	argument, member string
	limit            int
}{
	"_entities":       {"representations", "", catalog.MaxRepresentations},
	"accessDecisions": {"input", "requests", catalog.MaxBatch},
}

// A cost is worked out as far as it can be without the variables. It is a float, as products of page sizes overflow an integer.
type cost struct {
	fixed float64
	terms []term
}

type term struct {
	times amount
	each  cost
}

// An amount is a number, or else a way to take one from the variables.
type amount struct {
	known float64
	of    func(*inputs) float64
}

// inputs are the coerced variables of one request.
type inputs struct {
	values map[string]any
	sizes  map[string]float64
}

func (c *cost) add(times amount, each cost) {
	if times.of == nil && each.terms == nil {
		c.fixed += times.known * each.fixed
	} else {
		c.terms = append(c.terms, term{times, each})
	}
}

func (c *cost) with(given *inputs) float64 {
	total := c.fixed
	for _, t := range c.terms {
		times := t.times.known
		if t.times.of != nil {
			times = t.times.of(given)
		}
		if times > 0 {
			total += times * t.each.with(given)
		}
	}
	return total
}

var once = amount{known: 1}

// An operationCost keeps apart the fields that describe the schema, which anyone may ask for.
type operationCost struct{ data, schema cost }

func (c *operationCost) check(variables map[string]any, batch *Batch) *gqlerror.Error {
	given := &inputs{values: variables}
	own := c.schema.with(given)
	schema := batch.schemaCost + own
	if schema > catalog.MaxSchemaCost {
		return limitError("the operation's introspection has a cost of %.0f; the limit is %d, so ask for the schema once",
			schema, catalog.MaxSchemaCost)
	}
	total := batch.cost + own + c.data.with(given)
	if total > catalog.MaxCost {
		return limitError(
			"the operation has a cost of %.0f; the limit is %d, so ask for smaller pages, or use fewer nested lists and aliases",
			total, catalog.MaxCost)
	}
	batch.cost = total
	batch.schemaCost = schema
	return nil
}

// A costEstimator works out the cost of a valid operation, which checkShape has found small enough to write out.
type costEstimator struct {
	schema   *ast.Schema
	mentions int // of expensive fields
}

func costOf(schema *ast.Schema, operation *ast.OperationDefinition) *operationCost {
	whole := new(operationCost)
	for _, field := range mergeFields(operation.SelectionSet) {
		into := &whole.data
		e := &costEstimator{schema: schema}
		if introspects(field) || field.Name == "_service" {
			into = &whole.schema
		}
		e.field(into, field, nil)
		into.fixed += float64(e.mentions * mentionCost)
	}
	return whole
}

// mergeFields returns a field for each key of the response and each type, with all that is selected of it.
func mergeFields(set ast.SelectionSet) (fields []*ast.Field) {
	type key struct{ typename, alias string }
	for _, group := range groupFields(set, func(field *ast.Field) key { return key{field.ObjectDefinition.Name, field.Alias} }) {
		merged := *group[0]
		merged.SelectionSet = selectionsOf(group)
		fields = append(fields, &merged)
	}
	return fields
}

// directiveNumber returns an argument of one of the directives on a field's definition, or 0 if it has none.
func directiveNumber(field *ast.Field, directive, argument string) float64 {
	given := directiveValue(field, directive, argument)
	if given == nil {
		return 0
	}
	number, _ := strconv.ParseFloat(given.Raw, 64) // the schema has been validated
	return number
}

func directiveValue(field *ast.Field, directive, argument string) *ast.Value {
	found := field.Definition.Directives.ForName(directive)
	if found == nil || found.Arguments.ForName(argument) == nil {
		return nil
	}
	return found.Arguments.ForName(argument).Value
}

// field adds the cost of resolving a field once. page is the size of its parent, if that is a connection.
func (e *costEstimator) field(into *cost, field *ast.Field, page *amount) {
	parent := field.ObjectDefinition
	weight := directiveNumber(field, "cost", "weight")
	if weight > 0 {
		e.mentions++
	}
	into.fixed += max(weight, 1)
	for _, argument := range field.Arguments {
		addValue(into, argument.Value)
	}
	size := sizeOf(field)
	if size != nil {
		into.add(*size, cost{fixed: itemCost})
	}
	times := once
	var pageBelow *amount
	switch {
	case field.Definition.Type.Elem == nil:
		pageBelow = size
	case size != nil:
		times = *size
	case page != nil && directiveValue(field, "listSize", "assumedSize") == nil:
		times = *page
	case parent.Name == "__Schema" && field.Name == "types":
		times.known = float64(len(e.schema.Types))
	default:
		times.known = cmp.Or(directiveNumber(field, "listSize", "assumedSize"), assumedItems)
	}
	into.add(times, e.selections(field, pageBelow))
}

// selections returns the cost of what is selected of one value. That has one type, so only the costliest type's fields count.
func (e *costEstimator) selections(field *ast.Field, page *amount) (all cost) {
	byType := map[string]*cost{}
	for _, child := range mergeFields(field.SelectionSet) {
		into := &all
		owner := child.ObjectDefinition
		if !owner.IsAbstractType() {
			into = cmp.Or(byType[owner.Name], new(cost))
			byType[owner.Name] = into
		}
		e.field(into, child, page)
	}
	costliest := 0.0
	for _, one := range byType {
		costliest = max(costliest, one.fixed)
		all.terms = append(all.terms, one.terms...)
	}
	all.fixed += costliest
	return all
}
