package bundle

import (
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/document"
)

// JSON returns the bundle without the members that say nothing.
func (b *Bundle) JSON() (catalog.JSON, error) {
	text, err := catalog.NewJSON(b)
	if err != nil {
		return "", err
	}
	arranged, err := Arrange(text)
	if err != nil {
		return "", err
	}
	return arranged.JSON(), nil
}

// Arrange puts the keys of a bundle in the order in which people read them, and leaves out
// those that are null or empty and mean the same when absent.
func Arrange(text catalog.JSON) (*document.Value, error) {
	values, faults := document.ParseJSON([]byte(text))
	if len(values) != 1 {
		return nil, fmt.Errorf("reading a bundle: %v", faults)
	}
	return arrange(values[0], rootType), nil
}

func arrange(value *document.Value, shape *ast.Type) *document.Value {
	arranged := &document.Value{Kind: value.Kind}
	input := shapeOf(shape, ast.InputObject)
	switch {
	case shape.Elem != nil:
		for _, item := range value.Items {
			arranged.Items = append(arranged.Items, arrange(item, shape.Elem))
		}
	case input != nil:
		for _, field := range input.Fields {
			member := value.Get(field.Name)
			if member != nil && !canBeLeftOut(member, input, field) {
				arranged.Members = append(arranged.Members, document.Member{Key: field.Name, Value: arrange(member, field.Type)})
			}
		}
		// A newer server's keys are kept.
		for _, member := range value.Members {
			if input.Fields.ForName(member.Key) == nil {
				arranged.Members = append(arranged.Members, member)
			}
		}
	default:
		return value
	}
	return arranged
}

func canBeLeftOut(value *document.Value, parent *ast.Definition, field *ast.FieldDefinition) bool {
	emptyList := value.Kind == document.List && value.Items == nil && !tellsEmptyFromAbsent(parent, field)
	emptyJSON := value.Kind == document.Map && value.Members == nil && field.Type.NamedType == "JSON"
	return !field.Type.NonNull && (value.Kind == document.Null || emptyList || emptyJSON)
}
