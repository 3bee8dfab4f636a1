package executor

import (
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// checkMerging is the specification's rule that the fields under one response key agree. gqlparser's own compares
// every two of them, and a UI that is made of components selects the same field a thousand times.
// Agreeing is transitive, so this compares each with the first.
//
// The document must have passed the other rules. The work multiplies at each level where a field of an interface
// has selections, and no valid document has one, as the fields of our interfaces are leaves.
func checkMerging(schema *ast.Schema, document *ast.QueryDocument) gqlerror.List {
	for _, operation := range document.Operations {
		found := firstConflict(schema, operation.SelectionSet, true)
		if found != nil {
			return gqlerror.List{shortened(gqlerror.ErrorPosf(found.field.Position,
				"Fields %q conflict because %s. Use different aliases on the fields to fetch both if this was intentional.",
				found.field.Alias, found.reason))}
		}
	}
	return nil
}

type conflict struct {
	field  *ast.Field
	reason string
}

// firstConflict checks that fields of one key have results of one shape.
// If sameObject is set, those that can be asked of one object must also be the same field with the same arguments.
func firstConflict(schema *ast.Schema, set ast.SelectionSet, sameObject bool) *conflict {
	for _, fields := range groupFields(set, func(field *ast.Field) string { return field.Alias }) {
		together := byObjectType(fields)
		for _, group := range together {
			found := differentCall(group)
			if sameObject && found != nil {
				return found
			}
		}
		found := differentShape(schema, fields)
		if found == nil {
			found = firstConflict(schema, selectionsOf(fields), sameObject && len(together) == 1)
		}
		for i := 0; found == nil && sameObject && len(together) > 1 && i < len(together); i++ {
			found = firstConflict(schema, selectionsOf(together[i]), true)
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// groupFields returns the known fields of a selection set and of its fragments, whatever their conditions, grouped by a key.
func groupFields[K comparable](set ast.SelectionSet, key func(*ast.Field) K) (groups [][]*ast.Field) {
	places := map[K]int{}
	entered := map[string]bool{}
	var visit func(ast.SelectionSet)
	visit = func(set ast.SelectionSet) {
		for _, selection := range set {
			switch selected := selection.(type) {
			case *ast.Field:
				if selected.Definition == nil || selected.ObjectDefinition == nil {
					continue
				}
				place, known := places[key(selected)]
				if !known {
					place = len(groups)
					places[key(selected)] = place
					groups = append(groups, nil)
				}
				groups[place] = append(groups[place], selected)
			case *ast.InlineFragment:
				visit(selected.SelectionSet)
			case *ast.FragmentSpread:
				if selected.Definition != nil && !entered[selected.Name] {
					entered[selected.Name] = true
					visit(selected.Definition.SelectionSet)
				}
			}
		}
	}
	visit(set)
	return groups
}

func selectionsOf(fields []*ast.Field) (set ast.SelectionSet) {
	for _, field := range fields {
		set = append(set, field.SelectionSet...)
	}
	return set
}

// byObjectType returns the fields that can be asked of one object, for each type. A field of an interface is in every group.
func byObjectType(fields []*ast.Field) (groups [][]*ast.Field) {
	var ofAny []*ast.Field
	places := map[*ast.Definition]int{}
	for _, field := range fields {
		if field.ObjectDefinition.Kind != ast.Object {
			ofAny = append(ofAny, field)
			continue
		}
		place, known := places[field.ObjectDefinition]
		if !known {
			place = len(groups)
			places[field.ObjectDefinition] = place
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], field)
	}
	if groups == nil {
		return [][]*ast.Field{ofAny}
	}
	for i := range groups {
		groups[i] = append(groups[i], ofAny...)
	}
	return groups
}

func differentCall(fields []*ast.Field) *conflict {
	first := fields[0]
	for _, other := range fields[1:] {
		if other.Name != first.Name {
			return &conflict{other, fmt.Sprintf("%q and %q are different fields", first.Name, other.Name)}
		}
		if !sameValue(argumentsOf(first), argumentsOf(other)) {
			return &conflict{other, "they have differing arguments"}
		}
	}
	return nil
}

func argumentsOf(field *ast.Field) *ast.Value {
	object := &ast.Value{Kind: ast.ObjectValue}
	for _, argument := range field.Arguments {
		object.Children = append(object.Children, &ast.ChildValue{Name: argument.Name, Value: argument.Value})
	}
	return object
}

// sameValue takes the members of an object in any order.
func sameValue(a, b *ast.Value) bool {
	if b == nil || a.Kind != b.Kind || a.Raw != b.Raw || len(a.Children) != len(b.Children) {
		return false
	}
	members := map[string]*ast.Value{}
	for _, child := range b.Children {
		members[child.Name] = child.Value
	}
	for i, child := range a.Children {
		other := b.Children[i].Value
		if a.Kind == ast.ObjectValue {
			other = members[child.Name]
		}
		if !sameValue(child.Value, other) {
			return false
		}
	}
	return true
}

func differentShape(schema *ast.Schema, fields []*ast.Field) *conflict {
	first := fields[0].Definition.Type
	for _, other := range fields[1:] {
		if !sameShape(schema, first, other.Definition.Type) {
			return &conflict{other, fmt.Sprintf("they return conflicting types %q and %q", first, other.Definition.Type)}
		}
	}
	return nil
}

// sameShape leaves two objects to the comparison of their fields.
func sameShape(schema *ast.Schema, a, b *ast.Type) bool {
	switch {
	case a.NonNull != b.NonNull || (a.Elem == nil) != (b.Elem == nil):
		return false
	case a.Elem != nil:
		return sameShape(schema, a.Elem, b.Elem)
	}
	return a.NamedType == b.NamedType || !schema.Types[a.NamedType].IsLeafType() && !schema.Types[b.NamedType].IsLeafType()
}
