package executor

import (
	"encoding/json"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/precept-gql/precept/internal/catalog"
)

// sizeOf returns how many items a field is asked for, or nil if it has no say. A number past
// its own limit counts as none, so that the field gets to refuse it with that limit's name.
func sizeOf(field *ast.Field) *amount {
	batch, isBatch := batches[field.Name]
	if isBatch {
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
	slicing := directiveValue(field, "listSize", "slicingArguments")
	if slicing == nil {
		return nil
	}
	definition := field.Definition.Arguments.ForName(slicing.Children[0].Value.Raw)
	first := definition.DefaultValue
	usual, _ := first.Value(nil)
	given := field.Arguments.ForName(definition.Name)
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
