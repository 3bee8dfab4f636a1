package enforce

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	_ "time/tzdata" // conditions name time zones, which a minimal system lacks

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"
	"github.com/maypok86/otter/v2"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

const (
	cachedPrograms = 4096
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	names := cel.ListType(cel.StringType)
	return cel.NewEnv(
		cel.Variable("user.name", cel.StringType),
		cel.Variable("user.groups", names),
		cel.Variable("user.roles", names),
		cel.Variable("user.attributes", cel.MapType(cel.StringType, names)),
		cel.Variable("object.type", cel.StringType),
		cel.Variable("object.fullName", cel.StringType),
		cel.Variable("operation", cel.StringType),
		cel.Variable("columns", names),
		cel.Variable("context", cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable("now", cel.TimestampType),
		cel.CrossTypeNumericComparisons(true),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
		ext.Strings(),
	)
})

// memoized returns a function that remembers what compile made of recent texts.
func memoized[T any](compile func(string) (T, error)) func(string) (T, error) {
	cache := sync.OnceValue(func() *otter.Cache[string, T] {
		return otter.Must(&otter.Options[string, T]{MaximumSize: cachedPrograms})
	})
	return func(text string) (T, error) {
		if known, ok := cache().GetIfPresent(text); ok {
			return known, nil
		}
		compiled, err := compile(text)
		if err == nil {
			cache().Set(text, compiled)
		}
		return compiled, err
	}
}

// A compiledCondition knows which variables it reads.
type compiledCondition struct {
	cel.Program
	reads map[string]bool
}

var program = memoized(func(condition string) (*compiledCondition, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(condition)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, catalog.Errorf(catalog.BadInput, "line %d, column %d of the condition: %.300s", max(first.Location.Line(), 1), max(first.Location.Column(), 0)+1, first.Message)
	}
	if result := checked.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return nil, catalog.Errorf(catalog.BadInput, "line 1, column 1 of the condition: it gives a %s, but must be true or false", result)
	}
	compiled := &compiledCondition{reads: map[string]bool{}}
	for _, reference := range checked.NativeRep().ReferenceMap() {
		compiled.reads[strings.TrimPrefix(reference.Name, ".")] = true
	}
	compiled.Program, err = env.Program(checked, cel.CostLimit(catalog.MaxConditionCost))
	return compiled, err
})

// A conditionInput gives CEL its variables.
type conditionInput = map[string]any

// holds evaluates a condition, which may be nil.
func (e *evaluation) holds(condition *string) (bool, error) {
	if condition == nil {
		return true, nil
	}
	compiled, err := program(*condition)
	if err != nil {
		return false, err
	}
	if e.OnColumnNames = e.OnColumnNames || compiled.reads["columns"]; e.input == nil {
		e.input = e.variables()
	}
	result, _, err := compiled.Eval(e.input)
	if err != nil {
		return false, fmt.Errorf("%.200s", err.Error())
	}
	holds, isBool := result.Value().(bool)
	if !isBool {
		return false, errors.New("it is neither true nor false")
	}
	return holds, nil
}

// variables has the names of objects and columns folded, so that no spelling gets round a condition.
func (e *evaluation) variables() conditionInput {
	touched := e.Columns
	if touched == nil && e.Operation == authz.Write {
		touched = e.Registered
	}
	columns := make([]string, len(touched))
	for i, column := range touched {
		columns[i] = catalog.Fold(column.Name)
	}
	variables := conditionInput{
		"user.name": e.Subject.Name, "user.groups": e.Subject.Groups, "user.roles": e.Subject.Roles,
		"user.attributes": map[string][]string(e.Subject.Attributes),
		"object.type":     string(e.Object.Type), "object.fullName": catalog.Fold(e.Object.Path().FullName()),
		"operation": string(e.Operation), "context": map[string]any(e.Context), "now": e.Now,
	}
	// Touching columns that are not known is not touching none, so a condition on them then fails.
	if touched != nil || !e.Object.Type.HasColumns() || e.Operation != authz.Read && e.Operation != authz.Write {
		variables["columns"] = columns
	}
	return variables
}
