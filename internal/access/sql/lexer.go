package sql

import (
	"cmp"
	"fmt"
	"regexp"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/catalog"
)

type tokenKind uint8

const (
	word        tokenKind = iota + 1 // a keyword or a bare name
	quotedName                       // "name"
	stringValue                      // 'text'
	number
	symbol    // one character
	attribute // ${user.name}, alone or as a whole string
	ownColumn // {col}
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

// isText is true of what is, or will be, in single quotes.
func (t token) isText() bool { return t.kind == stringValue || t.kind == attribute }

// An origin says who wrote a text, and so what it may hold.
type origin uint8

const (
	fromCaller   origin = iota // a query
	fromAuthor                 // an expression with placeholders
	fromExpander               // an expression in which strings may be E'…'
)

const (
	columnPlaceholder = "{col}"
	attributePrefix   = "${user."
	symbols           = "()[],.;:+-*/%^<>=~!@#&|?"
)

var numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)

// A source is a text and its tokens, whose brackets match.
type source struct {
	text   string
	origin origin
	tokens []token
}

func lex(text string, from origin) (*source, error) {
	s := &source{text: text, origin: from}
	if len(text) > catalog.MaxSQLBytes {
		return nil, catalog.Errorf(catalog.LimitExceeded, "the SQL has %d bytes; the limit is %d", len(text), catalog.MaxSQLBytes)
	}
	for at, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[at:], string(utf8.RuneError)) {
			return nil, s.refuse(at, "SQL must be UTF-8 without NUL")
		}
	}
	for at := 0; at < len(text); {
		if strings.IndexByte(" \t\r\n", text[at]) >= 0 {
			at++
			continue
		}
		next, err := s.scan(at)
		if err := cmp.Or(s.checkJoint(s.at(len(s.tokens)-1), next), err); err != nil {
			return nil, err
		}
		if len(s.tokens) == catalog.MaxSQLTokens {
			return nil, catalog.Errorf(catalog.LimitExceeded, "the SQL has more than %d tokens", catalog.MaxSQLTokens)
		}
		s.tokens, at = append(s.tokens, next), next.end
	}
	return s, s.checkBrackets()
}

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

func (s *source) scan(at int) (token, error) {
	rest := s.text[at:]
	plain := func(kind tokenKind, length int) (token, error) {
		return token{kind, at, at + length, rest[:length]}, nil
	}
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "/*"):
		return token{}, s.refuse(at, "comments are not allowed, as engines disagree on where they end")
	case first == '\'':
		return s.scanQuoted(at, stringValue)
	case first == '"':
		return s.scanQuoted(at, quotedName)
	case s.origin == fromExpander && strings.HasPrefix(rest, "E'"):
		t, err := s.scanQuoted(at+1, stringValue)
		t.start, t.value = at, strings.ReplaceAll(t.value, `\\`, `\`)
		return t, err
	case s.origin == fromAuthor && strings.HasPrefix(rest, columnPlaceholder):
		return plain(ownColumn, len(columnPlaceholder))
	case s.origin == fromAuthor && strings.HasPrefix(rest, "${"):
		name, length := attributeAt(rest)
		if length == 0 {
			return token{}, s.refuse(at, "a placeholder is written ${user.name}, ${user.groups}, ${user.roles} or ${user.<attribute>}")
		}
		return token{attribute, at, at + length, name}, nil
	case first == '_' || unicode.IsLetter(first):
		return plain(word, len(rest)-len(strings.TrimLeftFunc(rest, inWord)))
	case isDigit(first), first == '.' && len(rest) > 1 && isDigit(rune(rest[1])):
		return plain(number, len(numberPattern.FindString(rest)))
	case strings.ContainsRune(symbols, first):
		return plain(symbol, 1)
	case first == '$':
		return token{}, s.refuse(at, "parameters and dollar quotes are not allowed; write a string in single quotes")
	}
	return token{}, s.refuse(at, "the character %q is not allowed outside quotes", first)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func inWord(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// attributeAt reads the placeholder that text starts with. The length is 0 if there is none.
func attributeAt(text string) (name string, length int) {
	rest, isUser := strings.CutPrefix(text, attributePrefix)
	end := strings.IndexAny(rest, "{}$'\"\r\n")
	if !isUser || end < 1 || rest[end] != '}' || strings.TrimSpace(rest[:end]) != rest[:end] {
		return "", 0
	}
	return rest[:end], len(attributePrefix) + end + 1
}

func (s *source) scanQuoted(at int, kind tokenKind) (token, error) {
	quote, end := s.text[at:at+1], at
	for strings.HasPrefix(s.text[end:], quote) {
		length := strings.Index(s.text[end+1:], quote)
		if length < 0 {
			return token{kind: kind, start: at}, s.refuse(at, "this quote is never closed")
		}
		end += length + 2
	}
	inside := s.text[at+1 : end-1]
	if s.origin == fromAuthor {
		if name, length := attributeAt(inside); kind == stringValue && length > 0 && length == len(inside) {
			return token{attribute, at, end, name}, nil
		}
		for _, opening := range []string{"${", columnPlaceholder} {
			if found := strings.Index(inside, opening); found >= 0 {
				return token{}, s.refuse(at+1+found, "a placeholder cannot be part of quoted text; put it outside the quotes and join with ||")
			}
		}
	}
	return token{kind, at, end, strings.ReplaceAll(inside, quote+quote, quote)}, nil
}

// checkJoint refuses neighbours that an engine could read as one token.
func (s *source) checkJoint(left, right token) error {
	if left.isText() && right.isText() {
		return s.refuse(right.start, "two strings or placeholders follow each other; put a comma or || between them")
	}
	if left.kind == 0 || left.end != right.start {
		return nil
	}
	quoted := right.isText() || right.kind == quotedName || right.kind == ownColumn
	switch {
	case quoted && (left.kind == word || left.is("&")):
		return s.refuse(left.start, "prefixed quotes such as E'…' and U&'…' are not allowed; put a space before the quote if no prefix is meant")
	case left.kind != symbol && right.kind != symbol:
		return s.refuse(right.start, "a space is missing before this")
	}
	return nil
}

func (s *source) checkBrackets() error {
	var open []token
	for _, t := range s.tokens {
		switch last := len(open) - 1; {
		case t.is("("), t.is("["):
			open = append(open, t)
		case last >= 0 && (t.is(")") && open[last].is("(") || t.is("]") && open[last].is("[")):
			open = open[:last]
		case t.is(")"), t.is("]"):
			return s.refuse(t.start, "this %s closes nothing", t.value)
		}
	}
	if len(open) > 0 {
		return s.refuse(open[len(open)-1].start, "this %s is never closed", open[len(open)-1].value)
	}
	return nil
}

// refuse reports a fault at a byte offset, as a line and a column in characters.
func (s *source) refuse(at int, format string, args ...any) error {
	before := s.text[:min(max(at, 0), len(s.text))]
	line, column := 1+strings.Count(before, "\n"), 1+utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return catalog.Errorf(catalog.BadInput, "line %d, column %d: %s", line, column, fmt.Sprintf(format, args...))
}
