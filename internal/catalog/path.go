package catalog

import (
	"slices"
	"strings"
)

// A Ref names an object as users write it.
type Ref struct {
	Type     ObjectType `json:"type"`
	FullName string     `json:"fullName"`
}

// A Path names an object by its bare parts, one a level: the catalog, each level of
// the schema, and so on down. Those made by NewPath and Ref.Path are well formed.
type Path struct {
	Type  ObjectType
	Parts []string
}

// NewPath checks that parts can name an object of the type.
func NewPath(objectType ObjectType, parts []string) (Path, error) {
	if objectType.Namespace() == "" {
		return Path{}, Errorf(BadInput, "%.40q is not a type of object; use one of %v", objectType, ObjectTypes())
	}
	path := Path{objectType, parts}
	least := objectType.parts()
	if len(parts) < least || objectType == Catalog && len(parts) > 1 {
		return Path{}, Errorf(BadInput, "the path of a %s lists the parts of %s, but this one has %d",
			objectType.Noun(), objectType.row().form, len(parts))
	}
	levels := len(parts) - least + 1
	if levels > MaxSchemaLevels {
		return Path{}, Errorf(LimitExceeded, "a schema has %d levels; the limit is %d", levels, MaxSchemaLevels)
	}
	for level, part := range parts {
		if CheckName("", part) != nil {
			return Path{}, CheckName(path.TypeAt(level).Noun(), part)
		}
	}
	return path, nil
}

// TypeAt returns the type of the object that the first level+1 parts name. What
// holds a column is taken to be a table, which shares its namespace with views.
func (p Path) TypeAt(level int) ObjectType {
	last := len(p.Parts) - 1
	switch {
	case level == last:
		return p.Type
	case level == 0:
		return Catalog
	case level == last-1 && p.Type == Column:
		return Table
	}
	return Schema
}

// FullName joins the parts, and quotes only those that need it.
func (p Path) FullName() string {
	var name strings.Builder
	for level, part := range p.Parts {
		special := `."`
		inSchema := p.TypeAt(level) == Schema
		if inSchema {
			special = `.":`
		}
		switch {
		case inSchema && level > 1:
			name.WriteByte(':')
		case level > 0:
			name.WriteByte('.')
		}
		if strings.ContainsAny(part, special) {
			part = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
		}
		name.WriteString(part)
	}
	return name.String()
}

// Beside reports whether two paths name the same parent.
func (p Path) Beside(other Path) bool {
	sameName := func(a, b string) bool { return Fold(a) == Fold(b) }
	return slices.EqualFunc(p.Parts[:len(p.Parts)-1], other.Parts[:len(other.Parts)-1], sameName)
}

// CheckCarrier refuses a path at which no policy can be attached.
func (p Path) CheckCarrier() error {
	if p.Type == Column {
		return Errorf(BadInput, "%s cannot carry a policy; attach it to the table, whose columns inherit it, or to a tag", p)
	}
	return nil
}

// Ref returns the path as users write it.
func (p Path) Ref() Ref { return Ref{p.Type, p.FullName()} }

// String returns the type and full name, for messages.
func (p Path) String() string { return p.Type.Noun() + " " + p.FullName() }

// Path parses the full name.
func (r Ref) Path() (Path, error) {
	var parts []string
	dotted := 1
	for rest := r.FullName; ; rest = rest[1:] {
		separators := "."
		if dotted == 2 {
			separators = ".:"
		}
		part, after, problem := cutPart(rest, separators)
		if problem != "" {
			return Path{}, Errorf(BadInput,
				`the full name %.300q %s; quote a whole part and double the quotes in it, as in "say ""hi"""`, r.FullName, problem)
		}
		parts = append(parts, part)
		rest = after
		if rest == "" {
			break
		}
		if rest[0] == '.' {
			dotted++
		}
	}
	form := r.Type.row().form
	if form != "" && dotted != r.Type.parts() {
		return Path{}, Errorf(BadInput,
			`the full name of a %s is %s, but %.300q has %d parts; quote a part that holds a dot, as in kafka.main."orders.v1"`,
			r.Type.Noun(), form, r.FullName, dotted)
	}
	return NewPath(r.Type, parts)
}

// cutPart reads the part that text starts with. The rest is empty, or starts with a separator.
func cutPart(text, separators string) (part, rest, problem string) {
	if !strings.HasPrefix(text, `"`) {
		end := strings.IndexAny(text, separators)
		if end < 0 {
			end = len(text)
		}
		if strings.Contains(text[:end], `"`) {
			return "", "", "has a quote inside a part"
		}
		return text[:end], text[end:], ""
	}
	for end := 1; end < len(text); end++ {
		if text[end] != '"' {
			continue
		}
		rest = text[end+1:]
		switch {
		case strings.HasPrefix(rest, `"`):
			end++
		case rest == "" || strings.Contains(separators, rest[:1]):
			return strings.ReplaceAll(text[1:end], `""`, `"`), rest, ""
		default:
			return "", "", "goes on after a closing quote"
		}
	}
	return "", "", "lacks a closing quote"
}
