package bundle

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/document"
)

// Decode checks the shape of a bundle and fills in its defaults. What has the wrong shape is
// left at its zero value, in its place, so that the rest can still be checked.
func Decode(given *document.Value, problems *Problems) (*Bundle, error) {
	decoded := &Bundle{}
	version := given.Get("version")
	if version != nil && version.Kind == document.Number && version.Text != strconv.Itoa(Version) {
		problems.addf("/version", "this release reads bundles of version %d, not %.20s; upgrade Precept, or correct the version",
			Version, version.Text)
		return decoded, nil
	}
	conformed := problems.conform(given, rootType, "")
	err := json.Unmarshal([]byte(conformed.JSON()), decoded)
	return decoded, err
}

var null = &document.Value{Kind: document.Null}

// conform returns a value as its type has it, or null after a problem.
func (p *Problems) conform(value *document.Value, wanted *ast.Type, at Pointer) *document.Value {
	input := shapeOf(wanted, ast.InputObject)
	switch {
	case value.Kind == document.Null:
		if wanted.NonNull {
			p.addf(at, "%s has no value; give it one", subject(at))
		}
	case wanted.Elem != nil:
		if p.expect(value, document.List, at) {
			list := &document.Value{Kind: document.List}
			for i, item := range value.Items {
				list.Items = append(list.Items, p.conform(item, wanted.Elem, at.Index(i)))
			}
			return list
		}
	case input != nil:
		if p.expect(value, document.Map, at) {
			return p.conformMembers(value, input, at)
		}
	default:
		return p.conformLeaf(value, wanted, at)
	}
	return null
}

func (p *Problems) conformMembers(value *document.Value, input *ast.Definition, at Pointer) *document.Value {
	for _, member := range value.Members {
		if input.Fields.ForName(member.Key) == nil {
			p.addf(at.Key(member.Key), "the key %.80q is unknown; here a bundle has %s", member.Key, strings.Join(fieldNames(input), ", "))
		}
	}
	conformed := &document.Value{Kind: document.Map}
	for _, field := range input.Fields {
		member := value.Get(field.Name)
		switch {
		case member == nil && field.DefaultValue != nil:
			member = defaultOf(field.DefaultValue)
		case member == nil && field.Type.NonNull:
			p.addf(at.Key(field.Name), "the key %s is missing", field.Name)
			continue
		case member == nil:
			continue
		case member.Kind == document.Null && tellsEmptyFromAbsent(input, field):
			// That is what remains of a list in YAML when its last item is deleted.
			member = &document.Value{Kind: document.List}
		}
		member = p.conform(member, field.Type, at.Key(field.Name))
		conformed.Members = append(conformed.Members, document.Member{Key: field.Name, Value: member})
	}
	return conformed
}

func (p *Problems) conformLeaf(value *document.Value, wanted *ast.Type, at Pointer) *document.Value {
	switch wanted.NamedType {
	case "JSON":
		return value
	case "Boolean":
		if !p.expect(value, document.Bool, at) {
			return null
		}
		return value
	case "Int":
		return p.wholeNumber(value, 32, at)
	case "BigInt":
		return p.wholeNumber(value, 64, at)
	}
	if !p.expect(value, document.String, at) {
		return null
	}
	if wanted.NamedType == "DateTime" {
		return p.expiry(value, at)
	}
	enum := shapeOf(wanted, ast.Enum)
	if enum != nil && slices.Contains(valueNames(enum), strings.ToUpper(value.Text)) {
		return &document.Value{Kind: document.String, Text: strings.ToUpper(value.Text), Line: value.Line}
	}
	if enum != nil {
		p.addf(at, "%s cannot be %.80q; use one of %s", subject(at), value.Text, strings.Join(valueNames(enum), ", "))
		return null
	}
	return value
}

// expiry returns the instant as it is stored, so that equal ones compare as equal.
func (p *Problems) expiry(value *document.Value, at Pointer) *document.Value {
	given, err := time.Parse(time.RFC3339, value.Text)
	if err != nil {
		p.addf(at, "%s must have a date, a time and a zone, like 2027-01-31T18:00:00Z, and not be %.40q", subject(at), value.Text)
		return null
	}
	instant, err := catalog.NewExpiry(given)
	if err != nil {
		p.Add(at, err)
		return null
	}
	return &document.Value{Kind: document.String, Text: catalog.FormatTime(instant)}
}

// wholeNumber takes a BigInt in quotes too, as the API does.
func (p *Problems) wholeNumber(value *document.Value, bits int, at Pointer) *document.Value {
	quotedBigInt := value.Kind == document.String && bits == 64
	if !quotedBigInt && !p.expect(value, document.Number, at) {
		return null
	}
	number, err := strconv.ParseInt(value.Text, 10, bits)
	if err != nil {
		p.addf(at, "%s must be a whole number of at most %d bits, not %.40q", subject(at), bits, value.Text)
		return null
	}
	return &document.Value{Kind: document.Number, Text: strconv.FormatInt(number, 10)}
}

func (p *Problems) expect(value *document.Value, kind document.Kind, at Pointer) bool {
	if value.Kind == kind {
		return true
	}
	advice := ""
	switch {
	case kind == document.String && value.Kind != document.List:
		advice = "; put it in quotes"
	case kind == document.List:
		advice = "; put it in [ ]"
	case value.Kind == document.String && kind != document.Map && json.Valid([]byte(value.Text)):
		advice = ", without quotes"
	}
	p.addf(at, "%s is %.40s, but must be %s%s", subject(at), value.JSON(), kind, advice)
	return false
}

// subject words the end of a pointer, whose keys are those of the shape.
func subject(at Pointer) string {
	steps := strings.Split(string(at), "/")
	last := steps[len(steps)-1]
	if _, err := strconv.Atoi(last); err == nil {
		return "an item of " + steps[len(steps)-2]
	}
	if last == "" {
		return "the bundle"
	}
	return last
}

func defaultOf(literal *ast.Value) *document.Value {
	plain, _ := literal.Value(nil) // the SDL's defaults are constants
	text, _ := catalog.NewJSON(plain)
	values, _ := document.ParseJSON([]byte(text))
	return values[0]
}

// Blanks finds the keys that have nothing after them, other than those of lists. JSON would have
// them as null, and a row filter whose expression is null lets every row through.
func Blanks(root *document.Value) []document.Remark { return blanks(root, rootType) }

func blanks(value *document.Value, shape *ast.Type) (found []document.Remark) {
	if shape.Elem != nil {
		for _, item := range value.Items {
			found = append(found, blanks(item, shape.Elem)...)
		}
		return found
	}
	input := shapeOf(shape, ast.InputObject)
	if input == nil {
		return nil
	}
	for _, member := range value.Members {
		field := input.Fields.ForName(member.Key)
		if field == nil {
			continue
		}
		if member.Value.Blank && !field.Type.NonNull && field.Type.Elem == nil {
			message := member.Key + " has nothing after it; give it a value, or remove the key"
			found = append(found, document.Remark{Line: member.Line, Message: message})
			continue
		}
		found = append(found, blanks(member.Value, field.Type)...)
	}
	return found
}
