package executor

import (
	"bytes"
	"context"
	"io"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/resolvers"
)

// bytesPerObject is a guess that spares most lists a growing buffer.
const bytesPerObject = 256

// withShortcut returns the guard's middleware, but it writes a list of objects itself when it knows
// every field that is selected of them. gqlgen spends a goroutine and hundreds of
// allocations on each, which is most of the time that a page of tables takes.
//
// The fields are those of package query, under the same rules. On any refusal or
// failure the list goes to gqlgen after all, which reports it in its place.
func withShortcut(guard *resolvers.Guard, meter *meter) graphql.FieldMiddleware {
	return func(ctx context.Context, next graphql.Resolver) (any, error) {
		result, err := guard.AroundField(ctx, next)
		if err != nil {
			return result, err
		}
		objects, isList := objectsIn(result)
		if !isList {
			return result, nil
		}
		return shortcut(ctx, guard, meter, objects, result)
	}
}

// shortcut returns the objects written out, or else the result that holds them.
func shortcut(ctx context.Context, guard *resolvers.Guard, meter *meter, objects []*query.Object, result any) (any, error) {
	p := &planner{ctx: ctx, operation: graphql.GetOperationContext(ctx), guard: guard, meter: meter}
	write := listOf(p.object(graphql.GetFieldContext(ctx).Field.Selections))
	if write == nil {
		return result, nil
	}
	out := bytes.NewBuffer(make([]byte, 0, bytesPerObject*len(objects)))
	if !write(out, objects) {
		meter.add(-p.metered, 0)
		return result, ctx.Err()
	}
	meter.add(out.Len()-p.metered, 0)
	return graphql.WriterFunc(func(w io.Writer) { _, _ = w.Write(out.Bytes()) }), nil
}

// objectsIn returns a result that is a list of objects and nulls, and not empty.
func objectsIn(result any) (objects []*query.Object, ok bool) {
	switch list := result.(type) {
	case []*query.Object:
		objects = list
	case []query.Guarded:
		objects = make([]*query.Object, len(list))
		for i, entity := range list {
			object, isObject := entity.(*query.Object)
			if !isObject && entity != nil {
				return nil, false
			}
			objects[i] = object
		}
	}
	return objects, len(objects) > 0
}

func (p *planner) object(selections ast.SelectionSet) writer[*query.Object] {
	return plan(p, "MetadataObject", selections, func(f graphql.CollectedField) writer[*query.Object] {
		switch f.Name {
		case "id":
			return text((*query.Object).ID)
		case "metalake":
			return text((*query.Object).Metalake)
		case "type", "kind":
			return text((*query.Object).Kind)
		case "fullName":
			return text((*query.Object).FullName)
		case "name":
			return text((*query.Object).Name)
		case "path":
			return member((*query.Object).Path, listOf(writeText))
		case "registered":
			return member((*query.Object).Registered, writeBool)
		case "comment":
			return member((*query.Object).Comment, optional(writeText))
		case "dataType":
			return member((*query.Object).DataType, optional(writeText))
		case "effectivePolicies":
			details := f.ArgumentMap(p.operation.Variables)["details"] == true
			load := func(o *query.Object) ([]*query.EffectivePolicy, error) { return o.EffectivePolicies(p.ctx, details) }
			return loaded(load, listOf(p.effectivePolicy(f.Selections)))
		}
		return nil
	})
}

func (p *planner) effectivePolicy(selections ast.SelectionSet) writer[*query.EffectivePolicy] {
	return plan(p, "EffectivePolicy", selections, func(f graphql.CollectedField) writer[*query.EffectivePolicy] {
		switch f.Name {
		case "name":
			return text((*query.EffectivePolicy).Name)
		case "inherited":
			return member((*query.EffectivePolicy).Inherited, optional(writeBool))
		case "sources":
			return member((*query.EffectivePolicy).Sources, listOf(p.source(f.Selections)))
		case "policy":
			return member((*query.EffectivePolicy).Policy, p.policy(f.Selections))
		}
		return nil
	})
}

func (p *planner) source(selections ast.SelectionSet) writer[*query.PolicySource] {
	return plan(p, "PolicySource", selections, func(f graphql.CollectedField) writer[*query.PolicySource] {
		switch f.Name {
		case "kind":
			return text(func(s *query.PolicySource) catalog.SourceKind { return s.Kind })
		case "object":
			return member(func(s *query.PolicySource) *query.Object { return s.Object }, p.object(f.Selections))
		case "tag":
			return member(func(s *query.PolicySource) *query.Tag { return s.Tag }, p.tag(f.Selections))
		}
		return nil
	})
}

func (p *planner) tag(selections ast.SelectionSet) writer[*query.Tag] {
	return plan(p, "MetadataTag", selections, func(f graphql.CollectedField) writer[*query.Tag] {
		switch f.Name {
		case "id":
			return text(func(t *query.Tag) catalog.ID { return t.ID })
		case "name":
			return text(func(t *query.Tag) string { return t.Name })
		}
		return nil
	})
}

func (p *planner) policy(selections ast.SelectionSet) writer[*query.Policy] {
	return plan(p, "Policy", selections, func(f graphql.CollectedField) writer[*query.Policy] {
		switch f.Name {
		case "id":
			return text((*query.Policy).ID)
		case "name":
			return text(func(policy *query.Policy) string { return policy.Name })
		case "policyType":
			return text((*query.Policy).PolicyType)
		case "comment":
			return member(func(policy *query.Policy) *string { return policy.Comment }, optional(writeText))
		case "enabled":
			return member(func(policy *query.Policy) bool { return policy.Enabled }, writeBool)
		case "priority":
			return member(func(policy *query.Policy) int { return policy.Priority }, writeInt)
		}
		return nil
	})
}
