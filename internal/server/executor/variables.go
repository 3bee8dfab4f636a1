package executor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/graph/scalar"
	"github.com/precept-gql/precept/internal/catalog"
)

// coerceVariables checks the variables against their types, as the GraphQL specification
// asks. gqlparser's own check lets through an enum in the wrong letter case, a number for
// a string and a string for a number, none of which resolvers expect.
func coerceVariables(
	schema *ast.Schema, source *document, operation *ast.OperationDefinition, given map[string]any,
) (map[string]any, *gqlerror.Error) {
	variables := make(map[string]any, len(operation.VariableDefinitions))
	for _, definition := range operation.VariableDefinitions {
		value, present := given[definition.Variable]
		var wrong *mismatch
		switch {
		case present || definition.DefaultValue == nil && definition.Type.NonNull:
			value, wrong = coerce(schema, definition.Type, value)
		case definition.DefaultValue != nil:
			var err error
			value, err = definition.DefaultValue.Value(nil)
			if err != nil {
				wrong = &mismatch{problem: "has a default that cannot be read"}
			}
		default:
			continue
		}
		if wrong == nil && value == nil && source.conditions[variableUse{operation, definition.Variable}] {
			wrong = &mismatch{problem: nullNotAllowed}
		}
		if wrong != nil {
			err := gqlerror.ErrorPosf(definition.Position, "variable $%s%s %s", definition.Variable, wrong.path, wrong.problem)
			errcode.Set(err, cmp.Or(wrong.code, errcode.ValidationFailed))
			return nil, err
		}
		variables[definition.Variable] = value
	}
	return variables, nil
}

// A mismatch says what is wrong, and where inside a value.
type mismatch struct {
	path, problem string
	code          string // of the error, unless that is a failed validation
}

const nullNotAllowed = "is null, but is used where null is not allowed; leave it out to get the default"

func (m *mismatch) within(step string) *mismatch { return &mismatch{step + m.path, m.problem, m.code} }

// coerce returns a decoded JSON value as its type has it. It may change the value in place.
func coerce(schema *ast.Schema, wanted *ast.Type, value any) (any, *mismatch) {
	switch {
	case value == nil && wanted.NonNull:
		return nil, &mismatch{problem: fmt.Sprintf("is missing or null, but its type is %s", wanted)}
	case value == nil:
		return nil, nil
	case wanted.Elem != nil:
		return coerceList(schema, wanted.Elem, value)
	}
	definition := schema.Types[wanted.NamedType]
	members, isObject := value.(map[string]any)
	if isObject && definition.Kind == ast.InputObject {
		return members, coerceMembers(schema, definition, members)
	}
	if err := scalar.Check(definition.Name, value); err != nil {
		return nil, &mismatch{problem: "is wrong: " + err.Error(), code: string(catalog.CodeOf(err))}
	}
	coerced, fits := coerceLeaf(definition, value)
	if fits {
		return coerced, nil
	}
	text, _ := json.Marshal(value)
	problem := fmt.Sprintf("is %.60s, which is not a valid %s", text, definition.Name)
	if definition.Kind == ast.Enum {
		problem += "; use one of " + joinNames(definition.EnumValues, func(v *ast.EnumValueDefinition) string { return v.Name })
	}
	return nil, &mismatch{problem: problem}
}

func coerceList(schema *ast.Schema, wanted *ast.Type, value any) (any, *mismatch) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for i, item := range items {
		var wrong *mismatch
		items[i], wrong = coerce(schema, wanted, item)
		if wrong != nil {
			return nil, wrong.within(fmt.Sprintf("[%d]", i))
		}
	}
	return items, nil
}

func coerceMembers(schema *ast.Schema, definition *ast.Definition, members map[string]any) *mismatch {
	for name := range members {
		if definition.Fields.ForName(name) == nil {
			known := joinNames(definition.Fields, func(f *ast.FieldDefinition) string { return f.Name })
			return &mismatch{problem: fmt.Sprintf("has the unknown member %.80q; %s has %s", name, definition.Name, known)}
		}
	}
	for _, field := range definition.Fields {
		value, present := members[field.Name]
		if !present && (field.DefaultValue != nil || !field.Type.NonNull) {
			continue
		}
		var wrong *mismatch
		members[field.Name], wrong = coerce(schema, field.Type, value)
		if wrong != nil {
			return wrong.within("." + field.Name)
		}
	}
	return nil
}

func coerceLeaf(definition *ast.Definition, value any) (any, bool) {
	text, isText := value.(string)
	number, isNumber := value.(json.Number)
	switch definition.Name {
	case "String":
		return value, isText
	case "ID":
		_, err := number.Int64()
		return text + string(number), isText || err == nil
	case "Boolean":
		_, ok := value.(bool)
		return value, ok
	case "Float":
		float, err := number.Float64()
		return float, isNumber && err == nil
	case "Int":
		float, err := number.Float64()
		fits := float == math.Trunc(float) && float >= math.MinInt32 && float <= math.MaxInt32
		return int64(float), isNumber && err == nil && fits
	}
	return value, definition.Kind == ast.Scalar || definition.EnumValues.ForName(text) != nil
}

func joinNames[T any](items []T, name func(T) string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return strings.Join(names, ", ")
}
