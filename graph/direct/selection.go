package direct

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// A Selection is what is asked of the values at one place of a response. Its fields are worked out
// when the first value of a type comes, so what no data reaches costs nothing.
type Selection struct {
	set   ast.SelectionSet
	plans []*plan
}

// A plan is a selection for one type.
type plan struct {
	typename string
	fields   []*Field
	admits   func(value any) bool // nil if gqlgen must resolve the fields
}

// A Field is one that is selected.
type Field struct {
	Name     string
	Typename string // of its parent, as it is served
	Below    Selection

	key       string // with the punctuation around it
	selected  *ast.Field
	arguments *graphql.FieldContext
}

// Open starts an object, once it has passed the rules of the fields that it returns.
// satisfies has the object's type, and then the interfaces and unions of that.
func (o *Output) Open(selection *Selection, satisfies []string, value any) (_ []*Field, ok bool) {
	planned := o.planFor(selection, satisfies)
	o.text.WriteByte('{')
	return planned.fields, planned.admits != nil && planned.admits(value)
}

// Key starts a field.
func (o *Output) Key(field *Field) { o.text.WriteString(field.key) }

// Close ends an object.
func (o *Output) Close() bool {
	o.text.WriteByte('}')
	return true
}

func (o *Output) planFor(selection *Selection, satisfies []string) *plan {
	typename := satisfies[0]
	for _, known := range selection.plans {
		if known.typename == typename {
			return known
		}
	}
	collected := graphql.CollectFields(graphql.GetOperationContext(o.Context), selection.set, satisfies)
	planned := &plan{typename: typename, admits: o.host.Admit(typename, collected), fields: make([]*Field, len(collected))}
	served := o.host.Typename(typename)
	fields := make([]Field, len(collected))
	comma := ""
	for i, field := range collected {
		fields[i] = Field{
			Name:     field.Name,
			Typename: served,
			Below:    Selection{set: field.Selections},
			key:      comma + `"` + field.Alias + `":`,
			selected: field.Field,
		}
		planned.fields[i] = &fields[i]
		comma = ","
	}
	selection.plans = append(selection.plans, planned)
	return planned
}

// An ArgumentReader is gqlgen's function for the arguments of one field.
type ArgumentReader func(ctx context.Context, given map[string]any) (map[string]any, error)

// Arguments returns the field's arguments where gqlgen's bindings look for them, or nil if one is bad.
// They are read once for all values, so a binding must not change them.
func (f *Field) Arguments(ctx context.Context, variables map[string]any, read ArgumentReader) *graphql.FieldContext {
	if f.arguments == nil {
		arguments, err := read(ctx, f.selected.ArgumentMap(variables))
		if err != nil {
			return nil
		}
		f.arguments = &graphql.FieldContext{Args: arguments}
	}
	return f.arguments
}
