package resolvers

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
)

// A Guard enforces the @rule of every field, before the field is resolved.
//
// It checks a rule against the field's parent, however that was reached, so `_entities`
// is no way round it. Package query already returns only what is visible; the guard is
// the second lock.
type Guard struct {
	rules map[field]rule
}

type field struct{ object, name string }

type rule struct {
	token  bool
	kinds  []authz.Kind // of the parent, if the rule is about it
	action authz.Action
}

// NewGuard reads the rules of a schema. It fails if a field has none, or one that the rule table does not know.
func NewGuard(schema *ast.Schema, authorizer *authz.Authorizer) (*Guard, error) {
	guard := &Guard{rules: map[field]rule{}}
	var errs []error
	for _, object := range schema.Types {
		if object.Kind != ast.Object {
			continue
		}
		for _, definition := range object.Fields {
			parsed, err := ruleOf(schema, object, definition, authorizer)
			if err != nil {
				errs = append(errs, fmt.Errorf("field %s.%s: %w", object.Name, definition.Name, err))
			}
			guard.rules[field{object.Name, definition.Name}] = parsed
		}
	}
	return guard, errors.Join(errs...)
}

func ruleOf(schema *ast.Schema, object *ast.Definition, definition *ast.FieldDefinition, authorizer *authz.Authorizer) (rule, error) {
	if strings.HasPrefix(object.Name, "__") || strings.HasPrefix(definition.Name, "__") {
		return rule{}, nil
	}
	directive := slices.Concat(definition.Directives, object.Directives).ForName("rule")
	if directive == nil {
		return rule{}, errors.New("neither it nor its type has a @rule")
	}
	needs := directive.Arguments.ForName("needs").Value.Raw
	switch {
	case object == schema.Mutation:
		return mutationRule(needs, authorizer)
	case needs == "nothing":
		return rule{}, nil
	case needs == "token":
		return rule{token: true}, nil
	case object == schema.Query || object == schema.Subscription:
		return rule{}, fmt.Errorf("the rule %q is about a parent, which a root field lacks", needs)
	case needs == "parent":
		return rule{}, nil
	}
	return parseRight(needs, authorizer)
}

// mutationRule makes sure that a mutation declares its rights. The guard itself asks only for a token:
// the mutation checks them inside its transaction, against the revision that it replaces.
func mutationRule(needs string, authorizer *authz.Authorizer) (rule, error) {
	for right := range strings.SplitSeq(needs, ", ") {
		if _, err := parseRight(right, authorizer); err != nil {
			return rule{}, fmt.Errorf("a mutation must name its rights, such as \"policy CREATE\": %w", err)
		}
	}
	return rule{token: true}, nil
}

// parseRight reads a kind and an action.
func parseRight(right string, authorizer *authz.Authorizer) (rule, error) {
	kind, action, _ := strings.Cut(right, " ")
	parsed := rule{kinds: authz.Kinds(kind), action: authz.Action(action)}
	if !slices.ContainsFunc(parsed.kinds, func(kind authz.Kind) bool { return authorizer.Knows(kind, parsed.action) }) {
		return rule{}, fmt.Errorf("the rule table has no row for %q", right)
	}
	return parsed, nil
}

// AroundField is the middleware that checks a field's rule.
func (g *Guard) AroundField(ctx context.Context, next graphql.Resolver) (any, error) {
	if err := g.check(ctx, graphql.GetFieldContext(ctx)); err != nil {
		return nil, err
	}
	return next(ctx)
}

func (g *Guard) check(ctx context.Context, fc *graphql.FieldContext) error {
	needs, known := g.rules[field{fc.Object, fc.Field.Name}]
	switch {
	case !known:
		return fmt.Errorf("field %s.%s has no rule", fc.Object, fc.Field.Name)
	case needs.token && caller(ctx) == nil:
		return catalog.Errorf(catalog.Unauthenticated,
			"%s needs a token; send it in the header `Authorization: Bearer TOKEN`", fc.Field.Name)
	case needs.kinds == nil:
		return nil
	}
	return needs.checkParent(fc.Parent.Result)
}

// checkParent checks a rule that is about the value of which a field is selected, and passes any other.
func (r rule) checkParent(value any) error {
	if r.kinds == nil {
		return nil
	}
	parent := guarded(value)
	if parent == nil || !slices.Contains(r.kinds, parent.Rights().Kind()) {
		return fmt.Errorf("a rule about %v does not fit the parent of its field, a %T", r.kinds, value)
	}
	return query.Require(parent, r.action)
}

func (r rule) equals(other rule) bool {
	return r.token == other.token && r.action == other.action && slices.Equal(r.kinds, other.kinds)
}

// guarded returns the value that a field resolved to. For an item of a list, gqlgen keeps a pointer to it.
func guarded(result any) query.Guarded {
	if value, ok := result.(query.Guarded); ok {
		return value
	}
	pointer := reflect.ValueOf(result)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return nil
	}
	value, _ := reflect.TypeAssert[query.Guarded](pointer.Elem())
	return value
}
