package catalog

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Patterns match a folded name if any of them does. In each, * stands for any run of characters and ? for one.
type Patterns []pattern

// A pattern is kept with its plain ends apart, as they rule out most names at once.
type pattern struct{ head, middle, tail string }

// NewPatterns folds some patterns.
func NewPatterns(texts []string) Patterns {
	patterns := make(Patterns, len(texts))
	for i, text := range texts {
		text = Fold(text)
		patterns[i].head = text
		first := strings.IndexAny(text, "*?")
		if first >= 0 {
			last := strings.LastIndexAny(text, "*?") + 1
			patterns[i] = pattern{text[:first], text[first:last], text[last:]}
		}
	}
	return patterns
}

// Match reports whether a folded name matches.
func (p Patterns) Match(name string) bool {
	for i := range p {
		rest, ok := strings.CutPrefix(name, p[i].head)
		if !ok {
			continue
		}
		rest, ok = strings.CutSuffix(rest, p[i].tail)
		if ok && glob(p[i].middle, rest) {
			return true
		}
	}
	return false
}

// MatchAll reports whether one of the patterns is just *, so that names make no difference.
func (p Patterns) MatchAll() bool { return slices.Contains(p, pattern{middle: "*"}) }

// Pick reports whether a folded name matches, while others may not.
func (p Patterns) Pick(name string) bool { return !p.MatchAll() && p.Match(name) }

// PickNested reports whether a pattern could pick a schema that is nested in the one with this folded name.
func (p Patterns) PickNested(schema string) bool {
	return !p.MatchAll() && slices.ContainsFunc(p, func(one pattern) bool {
		if strings.HasPrefix(one.head, schema+":") {
			return true
		}
		return one.middle != "" && strings.HasPrefix(schema+":", one.head) && strings.Contains(one.middle+one.tail, ":")
	})
}

// glob goes back only to the last star, so it takes at most the product of the lengths.
func glob(pattern, name string) bool {
	starred := false
	var afterStar, retry string // the pattern after the last star, and where in the name it was last tried
	for name != "" {
		_, size := utf8.DecodeRuneInString(name)
		switch {
		case strings.HasPrefix(pattern, "*"):
			pattern = pattern[1:]
			if pattern == "" {
				return true
			}
			starred = true
			afterStar = pattern
			retry = name
		case strings.HasPrefix(pattern, "?"):
			pattern = pattern[1:]
			name = name[size:]
		case strings.HasPrefix(pattern, name[:size]):
			pattern = pattern[size:]
			name = name[size:]
		case starred:
			_, size = utf8.DecodeRuneInString(retry)
			retry = retry[size:]
			pattern = afterStar
			name = retry
		default:
			return false
		}
	}
	return strings.Trim(pattern, "*") == ""
}

// A Selector narrows a policy to some of the tables and columns that it reaches.
type Selector struct{ Schemas, Tables, Columns Patterns }

var everything = Patterns{{middle: "*"}}

// SelectsTable reports whether the schema and the name of a table match.
func (s Selector) SelectsTable(table *Node) bool {
	return s.Tables.Match(Fold(table.Name)) && (s.Schemas.MatchAll() || s.Schemas.Match(table.Parent.SchemaName()))
}

// SchemaName returns a schema's name as patterns see it: its levels folded, and joined with colons.
func (n *Node) SchemaName() string {
	if n.Parent.Type == Catalog {
		return Fold(n.Name)
	}
	return n.Parent.SchemaName() + ":" + Fold(n.Name)
}

// normalizePatterns gives a list that was left out the pattern for all.
func normalizePatterns(what string, texts *[]string) error {
	switch {
	case *texts == nil:
		*texts = []string{"*"}
	case len(*texts) == 0:
		return Errorf(BadInput, `%s is empty, so the policy would never apply; give patterns, or "*" for all`, what)
	}
	return At(CheckNames("pattern's", *texts), "%s", what)
}
