package executor

import (
	"cmp"
	"encoding/json"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/internal/catalog"
)

// The terms of the formula in docs/limits.md. Any other field costs 1 each time that it is resolved.
const (
	itemCost      = 10     // an item of a page or a batch, which has to be read
	expensiveCost = 100    // an expensive field, each time that it is resolved
	mentionCost   = 10_000 // an expensive field, each time that it is selected
	assumedItems  = 5      // in a list without pages
	bytesPerPoint = 16     // of the text in an argument
)

// expensive are the fields that may look at much more than they return. So is every mutation.
var expensive = map[string]bool{
	"totalCount": true, "attachmentCount": true, "affectedColumnCount": true, "policyBundle": true,
	"simulatePolicyChange": true, "affected": true, "accessChanges": true,
	"dataAccess": true, "groupedAccess": true, "accessDecisions": true, "rewriteQuery": true, "icebergEncryptionCheck": true,
	"metadataObjects": true, "Query.policies": true, "accessLog": true, "accessReview": true, "findings": true,
	"ApplyPolicyBundlePayload.warnings": true, "_service": true,
}

// batches are the fields that answer once for each item of an argument, or of its member.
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

func (c *operationCost) check(variables map[string]any) *gqlerror.Error {
	given := &inputs{values: variables}
	schema := c.schema.with(given)
	if schema > catalog.MaxSchemaCost {
		return limitError("the operation's introspection has a cost of %.0f; the limit is %d, so ask for the schema once",
			schema, catalog.MaxSchemaCost)
	}
	total := schema + c.data.with(given)
	if total > catalog.MaxCost {
		return limitError(
			"the operation has a cost of %.0f; the limit is %d, so ask for smaller pages, or use fewer nested lists and aliases",
			total, catalog.MaxCost)
	}
	return nil
}

// A costEstimator works out the cost of a valid operation, which checkShape has found small enough to write out.
type costEstimator struct {
	schema   *ast.Schema
	mentions int // of expensive fields
}

func costOf(schema *ast.Schema, operation *ast.OperationDefinition) *operationCost {
	whole := new(operationCost)
	eachField(operation.SelectionSet, func(field *ast.Field) {
		into := &whole.data
		e := &costEstimator{schema: schema}
		if introspects(field) || field.Name == "_service" {
			into = &whole.schema
		}
		e.field(into, field, nil)
		into.fixed += float64(e.mentions * mentionCost)
	})
	return whole
}

// eachField visits the fields of a selection set and of its fragments, whatever their conditions.
func eachField(set ast.SelectionSet, visit func(*ast.Field)) {
	for _, selection := range set {
		switch selected := selection.(type) {
		case *ast.Field:
			visit(selected)
		case *ast.InlineFragment:
			eachField(selected.SelectionSet, visit)
		case *ast.FragmentSpread:
			eachField(selected.Definition.SelectionSet, visit)
		}
	}
}

// field adds the cost of resolving a field once. page is the size of its parent, if that is a connection.
func (e *costEstimator) field(into *cost, field *ast.Field, page *amount) {
	parent := field.ObjectDefinition
	if expensive[field.Name] || expensive[parent.Name+"."+field.Name] || parent == e.schema.Mutation {
		e.mentions++
		into.fixed += expensiveCost
	} else {
		into.fixed++
	}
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
	case page != nil:
		times = *page
	case parent.Name == "__Schema" && field.Name == "types":
		times.known = float64(len(e.schema.Types))
	default:
		times.known = assumedItems
	}
	into.add(times, e.selections(field, pageBelow))
}

// selections returns the cost of what is selected of one value. That has one type, so only the costliest type's fields count.
func (e *costEstimator) selections(field *ast.Field, page *amount) (all cost) {
	byType := map[string]*cost{}
	eachField(field.SelectionSet, func(child *ast.Field) {
		into := &all
		owner := child.ObjectDefinition
		if !owner.IsAbstractType() {
			into = cmp.Or(byType[owner.Name], new(cost))
			byType[owner.Name] = into
		}
		e.field(into, child, page)
	})
	costliest := 0.0
	for _, one := range byType {
		costliest = max(costliest, one.fixed)
		all.terms = append(all.terms, one.terms...)
	}
	all.fixed += costliest
	return all
}

// sizeOf returns how many items a field is asked for, or nil if it has no say. A number past
// its own limit counts as none, so that the field gets to refuse it with that limit's name.
func sizeOf(field *ast.Field) *amount {
	if batch, ok := batches[field.Name]; ok {
		list := field.Arguments.ForName(batch.argument).Value
		return amountOf(list, batch.limit, func(value any) int {
			if members, isObject := value.(map[string]any); isObject && batch.member != "" {
				value = members[batch.member]
			}
			if items, isList := value.([]any); isList {
				return len(items)
			}
			return 1
		})
	}
	definition := field.Definition.Arguments.ForName("first")
	if definition == nil {
		return nil
	}
	first := definition.DefaultValue
	usual, _ := first.Value(nil)
	given := field.Arguments.ForName("first")
	if given != nil {
		first = given.Value
	}
	return amountOf(first, catalog.MaxPageSize, func(value any) int {
		number, isGiven := value.(int64)
		if !isGiven {
			number, _ = usual.(int64)
		}
		return int(number)
	})
}

func amountOf(value *ast.Value, limit int, count func(any) int) *amount {
	of := func(given *inputs) float64 {
		resolved, _ := value.Value(given.values) // the validator has read every literal
		n := count(resolved)
		if n > 0 && n <= limit {
			return float64(n)
		}
		return 0
	}
	if value.Kind == ast.Variable || len(value.Children) > 0 {
		return &amount{of: of}
	}
	return &amount{known: of(new(inputs))}
}

// addValue adds the size of an argument, which is read anew each time that its field is resolved.
func addValue(into *cost, value *ast.Value) {
	if value.Kind == ast.Variable {
		into.add(amount{of: func(given *inputs) float64 { return given.size(value.Raw) }}, cost{fixed: 1})
		return
	}
	into.fixed += float64(1 + len(value.Raw)/bytesPerPoint)
	for _, child := range value.Children {
		addValue(into, child.Value)
	}
}

func (in *inputs) size(variable string) float64 {
	size, known := in.sizes[variable]
	if !known {
		if in.sizes == nil {
			in.sizes = map[string]float64{}
		}
		size = float64(valueSize(in.values[variable]))
		in.sizes[variable] = size
	}
	return size
}

func valueSize(value any) int {
	size := 1
	switch typed := value.(type) {
	case string:
		size += len(typed) / bytesPerPoint
	case json.Number:
		size += len(typed) / bytesPerPoint
	case []any:
		for _, item := range typed {
			size += valueSize(item)
		}
	case map[string]any:
		for name, member := range typed {
			size += len(name)/bytesPerPoint + valueSize(member)
		}
	}
	return size
}
