package enforce

import (
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/traits"
)

// A Basis is what a decision rests on beside the revision, for whoever keeps it longer than a moment.
// It counts only what a condition really read: `'staff' in user.groups || context.ok` reads no context for the staff.
type Basis struct {
	Context bool
	Until   time.Time // the next time that a condition compares the clock with; zero for none
	Clock   bool      // a condition reads the clock in another way
}

// Add makes a basis cover another one too.
func (b *Basis) Add(other Basis) {
	b.Context = b.Context || other.Context
	b.Clock = b.Clock || other.Clock
	if b.Until.IsZero() || !other.Until.IsZero() && other.Until.Before(b.Until) {
		b.Until = other.Until
	}
}

// watchedVariables gives one condition its variables, and adds to the basis when it reads the clock or the context.
type watchedVariables struct {
	*evaluation
	condition *compiledCondition
}

func (w watchedVariables) Parent() cel.Activation { return nil }

func (w watchedVariables) ResolveName(name string) (any, bool) {
	switch name {
	case "context":
		w.basis.Context = true
		w.unknown = true
	case "now":
		w.basis.Add(w.condition.clock.basisAt(w.Now))
		w.unknown = w.unknown || w.condition.clock.otherwise
	case "user.name", "user.groups", "user.roles":
		w.unknown = w.unknown || w.Subject.Anonymous
	case "user.attributes":
		if w.Guess != NoGuess {
			attributes := types.DefaultTypeAdapter.NativeToValue(w.variables[name])
			return watchedAttributes{attributes.(traits.Mapper), &w.unknown}, true
		}
	}
	value, known := w.variables[name]
	return value, known
}

// A clockUse is how a condition reads the clock.
type clockUse struct {
	moments   []time.Time // that it is compared with
	otherwise bool
}

func (c clockUse) basisAt(now time.Time) Basis {
	basis := Basis{Clock: c.otherwise}
	for _, moment := range c.moments {
		if !moment.Before(now) {
			basis.Add(Basis{Until: moment})
		}
	}
	return basis
}

func clockUseOf(condition *ast.AST) (use clockUse) {
	isClock := func(e ast.NavigableExpr) bool {
		return e.Kind() == ast.IdentKind && (e.AsIdent() == "now" || e.AsIdent() == ".now")
	}
	for _, clock := range ast.MatchDescendants(ast.NavigateAST(condition), isClock) {
		moment, compared := comparedMoment(clock)
		if compared {
			use.moments = append(use.moments, moment)
		} else {
			use.otherwise = true
		}
	}
	return use
}

// comparedMoment finds T in a comparison such as now < timestamp('T').
func comparedMoment(clock ast.NavigableExpr) (_ time.Time, found bool) {
	parent, hasParent := clock.Parent()
	if !hasParent {
		return time.Time{}, false
	}
	switch parent.AsCall().FunctionName() {
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
	default:
		return time.Time{}, false
	}
	for _, side := range parent.AsCall().Args() {
		call := side.AsCall()
		if call.FunctionName() == overloads.TypeConvertTimestamp && call.Args()[0].Kind() == ast.LiteralKind {
			text, _ := call.Args()[0].AsLiteral().Value().(string)
			moment, err := time.Parse(time.RFC3339, text)
			return moment, err == nil
		}
	}
	return time.Time{}, false
}
