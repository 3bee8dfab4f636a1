package sql

import (
	"strings"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/catalog"
)

// MayName reports whether folded SQL of any dialect could name a column. A word in a string counts too.
func MayName(folded, column string) bool {
	name := catalog.Fold(column)
	return containsWord(folded, strings.ReplaceAll(name, `"`, `""`)) ||
		strings.ContainsAny(name, "\"`") && containsWord(folded, strings.ReplaceAll(name, "`", "``"))
}

// containsWord reports whether word is in text, other than as a part of a longer one.
func containsWord(text, word string) bool {
	from := 0
	for {
		offset := strings.Index(text[from:], word)
		if offset < 0 {
			return false
		}
		start := from + offset
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[start+len(word):])
		if !inWord(before) && !inWord(after) {
			return true
		}
		from = start + 1
	}
}
