package sql

import (
	"strings"
	"unicode"
)

// A dottedName is a name such as schema.table. Its parts are folded as the dialect does.
type dottedName struct {
	first int // the index of its first token
	parts []string
}

// tokenOf returns the index of a part's token. Every other token is a dot.
func (d dottedName) tokenOf(part int) int { return d.first + 2*part }

func (d dottedName) lastToken() int { return d.tokenOf(len(d.parts) - 1) }

func (d dottedName) lastPart() string { return d.parts[len(d.parts)-1] }

// readName takes the parts from the tokens, since the tree folds and shortens them as PostgreSQL would.
func (w *walker) readName(n node, length int) dottedName {
	name := dottedName{first: w.indexAt(w.offsetOf(n))}
	for i := range length {
		t := w.at(name.tokenOf(i))
		part := t.value
		if t.kind == word || !w.grammar.caseSensitiveNames {
			part = lowerASCII(part)
		}
		name.parts = append(name.parts, part)
	}
	return name
}

// relationName reads and checks the name of a table or a CTE.
func (w *walker) relationName(n node, length int) (dottedName, error) {
	name := w.readName(n, length)
	for i, part := range name.parts {
		t := w.at(name.tokenOf(i))
		lacksDot := i > 0 && !w.at(name.tokenOf(i)-1).is(".")
		if !t.isName() || lacksDot {
			return dottedName{}, w.refuse(t.start, "this cannot be the name of a table")
		}
		if !w.grammar.caseSensitiveNames && part != strings.ToLower(part) {
			return dottedName{}, w.refuse(t.start, "write %q in lower case, as engines fold such letters differently", t.value)
		}
	}
	return name, nil
}

func lowerASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, name)
}
