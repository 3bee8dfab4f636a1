package enforce

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	_ "time/tzdata" // conditions name time zones, which a minimal system lacks

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

// environment declares the variables that conditionVariables gives values to.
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

// A compiledCondition is a CEL program, and the names of the variables that it reads.
type compiledCondition struct {
	program cel.Program
	reads   map[string]bool
	clock   clockUse
}

var cachedCondition = cached(compileCondition)

func compileCondition(condition string) (*compiledCondition, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(condition)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		line := max(first.Location.Line(), 1)
		column := max(first.Location.Column(), 0) + 1
		return nil, catalog.Errorf(catalog.BadInput, "line %d, column %d of the condition: %.300s", line, column, first.Message)
	}
	result := checked.OutputType()
	if !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return nil, catalog.Errorf(catalog.BadInput, "line 1, column 1 of the condition: it gives a %s, but must be true or false", result)
	}
	program, err := env.Program(checked, cel.CostLimit(catalog.MaxConditionCost))
	if err != nil {
		return nil, err
	}
	reads := map[string]bool{}
	for _, reference := range checked.NativeRep().ReferenceMap() {
		reads[strings.TrimPrefix(reference.Name, ".")] = true
	}
	return &compiledCondition{program: program, reads: reads, clock: clockUseOf(checked.NativeRep())}, nil
}

// conditionHolds evaluates a condition. A nil one holds.
func (e *evaluation) conditionHolds(condition *string) (bool, error) {
	if condition == nil {
		return true, nil
	}
	compiled, err := cachedCondition(*condition)
	if err != nil {
		return false, err
	}
	if compiled.reads["columns"] {
		e.decision.OnColumnNames = true
	}
	if e.variables == nil {
		e.variables = e.conditionVariables()
	}
	result, _, err := compiled.program.Eval(watchedVariables{e, compiled})
	if err != nil {
		return false, fmt.Errorf("%.200s", err.Error())
	}
	holds, isBool := result.Value().(bool)
	if !isBool {
		return false, errors.New("it is neither true nor false")
	}
	return holds, nil
}

// conditionVariables are the values that CEL reads, by name.
type conditionVariables = map[string]any

// conditionVariables has the names of objects and columns folded, so that no spelling gets round a condition.
func (r *Request) conditionVariables() conditionVariables {
	variables := conditionVariables{
		"user.name":       r.Subject.Name,
		"user.groups":     r.Subject.Groups,
		"user.roles":      r.Subject.Roles,
		"user.attributes": map[string][]string(r.Subject.Attributes),
		"object.type":     string(r.Object.Type),
		"object.fullName": catalog.Fold(r.Object.Path().FullName()),
		"operation":       string(r.Operation),
		"context":         map[string]any(r.Context),
		"now":             r.Now,
	}
	// Touching columns that are not known is not touching none, so a condition on them then fails.
	if names, known := r.touchedColumnNames(); known {
		variables["columns"] = names
	}
	return variables
}

func (r *Request) touchedColumnNames() (folded []string, known bool) {
	touched := r.Columns
	readsOrWrites := r.Operation == authz.Read || r.Operation == authz.Write
	if touched == nil && readsOrWrites && r.Object.Type.HasColumns() {
		return nil, false
	}
	folded = make([]string, len(touched))
	for i, column := range touched {
		folded[i] = catalog.Fold(column.Name)
	}
	return folded, true
}
