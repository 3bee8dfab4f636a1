package sql

import (
	"regexp"
	"strings"
)

// A lexicon is what a query may hold beyond the tokens that all engines split alike.
type lexicon struct {
	parameter      *regexp.Regexp // nil for none
	escapeStrings  bool
	nestedComments bool
}

// parameterAt returns the length of the parameter that a text starts with, or 0.
func (l lexicon) parameterAt(text string) int {
	if l.parameter == nil || text[0] != '$' && text[0] != '?' {
		return 0
	}
	return len(l.parameter.FindString(text))
}

func startsComment(text string) bool {
	return strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*")
}

// scanComment returns the edit that blanks a comment. No engine is shown one, so none can find another end for it.
func (s *source) scanComment(at int) (edit, error) {
	blankUntil := func(end int) (edit, error) { return edit{start: at, end: end, text: strings.Repeat(" ", end-at)}, nil }
	if s.text[at] == '-' {
		length := strings.IndexAny(s.text[at:], "\r\n")
		if length < 0 {
			return blankUntil(len(s.text))
		}
		return blankUntil(at + length)
	}
	depth := 1
	for next := at + 2; next < len(s.text); {
		switch {
		case strings.HasPrefix(s.text[next:], "*/"):
			depth--
			next += 2
		case s.lexicon.nestedComments && strings.HasPrefix(s.text[next:], "/*"):
			depth++
			next += 2
		default:
			next++
		}
		if depth == 0 {
			return blankUntil(next)
		}
	}
	return edit{}, s.refuse(at, "this comment is never closed")
}
