package sql

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/catalog"
)

// A source is a text that the lexer has accepted, and its tokens, whose brackets match. SQL is never
// printed from a syntax tree. It is the source with some tokens replaced, so the rest keeps its spelling.
type source struct {
	text    string // with spaces in place of comments
	written string // as it came, with every token at the same offset
	origin  origin
	lexicon lexicon
	tokens  []token
}

type tokenKind uint8

const (
	noToken     tokenKind = iota // beyond either end of a source
	word                         // a keyword or a bare name
	quotedName                   // "name"
	stringValue                  // 'text'
	number
	symbol    // one character
	attribute // ${user.name}, alone or as a whole string
	ownColumn // {col}
	parameter // $1 or ?
)

// A token's value is a string or a name without its quotes, an attribute's name, or else its text.
type token struct {
	kind       tokenKind
	start, end int
	value      string
}

func (t token) is(keyword string) bool {
	return (t.kind == word || t.kind == symbol) && len(t.value) == len(keyword) && strings.EqualFold(t.value, keyword)
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

func (t token) opens() bool { return t.is("(") || t.is("[") }

func (t token) closes() bool { return t.is(")") || t.is("]") }

// isText is true of what is, or will be, in single quotes.
func (t token) isText() bool { return t.kind == stringValue || t.kind == attribute }

// An origin says who wrote a text, and so what it may hold.
type origin uint8

const (
	fromCaller   origin = iota // a query
	fromAuthor                 // an expression with placeholders
	fromExpander               // an expression in which strings may be E'…'
)

// at returns the zero token beyond either end.
func (s *source) at(index int) token {
	if index < 0 || index >= len(s.tokens) {
		return token{}
	}
	return s.tokens[index]
}

// indexAt returns the index of the token that holds a byte offset, or else of the next one.
func (s *source) indexAt(offset int) int {
	return sort.Search(len(s.tokens), func(i int) bool { return s.tokens[i].end > offset })
}

// refuse reports a fault at a byte offset, as a line and a column in characters.
func (s *source) refuse(at int, format string, args ...any) error {
	before := s.written[:min(max(at, 0), len(s.written))]
	line := 1 + strings.Count(before, "\n")
	column := 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return catalog.Errorf(catalog.BadInput, "line %d, column %d: %s", line, column, fmt.Sprintf(format, args...))
}
