package sql

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/catalog"
)

const (
	columnPlaceholder = "{col}"
	attributePrefix   = "${user."
	symbols           = "()[],.;:+-*/%^<>=~!@#&|?"
)

var numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)

// lex splits a text into tokens. It refuses whatever two engines could split differently.
func lex(text string, from origin) (*source, error) { return lexWith(text, from, lexicon{}) }

// lexWith also takes what a query may hold in one dialect.
func lexWith(text string, from origin, more lexicon) (*source, error) {
	s := &source{text: text, written: text, origin: from, lexicon: more}
	if len(text) > catalog.MaxSQLBytes {
		return nil, catalog.Errorf(catalog.LimitExceeded, "the SQL has %d bytes; the limit is %d", len(text), catalog.MaxSQLBytes)
	}
	for at, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[at:], string(utf8.RuneError)) {
			return nil, s.refuse(at, "SQL must be UTF-8 without NUL")
		}
	}
	var comments []edit
	for at := 0; at < len(text); {
		if strings.IndexByte(" \t\r\n", text[at]) >= 0 {
			at++
			continue
		}
		if from == fromCaller && startsComment(text[at:]) {
			comment, err := s.scanComment(at)
			if err != nil {
				return nil, err
			}
			comments = append(comments, comment)
			at = comment.end
			continue
		}
		next, scanErr := s.scan(at)
		// A prefix such as E explains why a quote seems never to close, so the joint is reported first.
		if err := s.checkJoint(s.at(len(s.tokens)-1), next); err != nil {
			return nil, err
		}
		if scanErr != nil {
			return nil, scanErr
		}
		if len(s.tokens) == catalog.MaxSQLTokens {
			return nil, catalog.Errorf(catalog.LimitExceeded, "the SQL has more than %d tokens", catalog.MaxSQLTokens)
		}
		s.tokens = append(s.tokens, next)
		at = next.end
	}
	if err := s.checkBrackets(); err != nil {
		return nil, err
	}
	s.text = s.splice(comments)
	return s, nil
}

// scan reads the token at a byte offset.
func (s *source) scan(at int) (token, error) {
	rest := s.text[at:]
	plain := func(kind tokenKind, length int) (token, error) {
		return token{kind: kind, start: at, end: at + length, value: rest[:length]}, nil
	}
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case startsComment(rest):
		return token{}, s.refuse(at, "comments are not allowed, as engines disagree on where they end")
	case first == '\'':
		return s.scanQuoted(at, stringValue)
	case first == '"':
		return s.scanQuoted(at, quotedName)
	case (s.origin == fromExpander || s.lexicon.escapeStrings) && strings.HasPrefix(rest, "E'"):
		return s.scanEscapeString(at)
	case s.lexicon.parameterAt(rest) > 0:
		return plain(parameter, s.lexicon.parameterAt(rest))
	case s.origin == fromAuthor && strings.HasPrefix(rest, columnPlaceholder):
		return plain(ownColumn, len(columnPlaceholder))
	case s.origin == fromAuthor && strings.HasPrefix(rest, "${"):
		name, length := attributeAt(rest)
		if length == 0 {
			return token{}, s.refuse(at, "a placeholder is written ${user.name}, ${user.groups}, ${user.roles} or ${user.<attribute>}")
		}
		return token{kind: attribute, start: at, end: at + length, value: name}, nil
	case first == '_' || unicode.IsLetter(first):
		return plain(word, len(rest)-len(strings.TrimLeftFunc(rest, inWord)))
	case isDigit(first), first == '.' && len(rest) > 1 && isDigit(rune(rest[1])):
		return plain(number, len(numberPattern.FindString(rest)))
	case strings.ContainsRune(symbols, first):
		return plain(symbol, 1)
	case first == '$':
		return token{}, s.refuse(at, "this is no parameter here, and dollar quotes are not allowed; write a string in single quotes")
	}
	return token{}, s.refuse(at, "the character %q is not allowed outside quotes", first)
}

// scanEscapeString reads an E'…' whose only escape is a doubled backslash, which is how drivers write one.
func (s *source) scanEscapeString(at int) (token, error) {
	t, err := s.scanQuoted(at+1, stringValue)
	t.start = at
	if err != nil || strings.Contains(strings.ReplaceAll(t.value, `\\`, ""), `\`) {
		return t, s.refuse(at, `prefixed quotes such as E'…' must be closed, and may hold no escape but \\`)
	}
	t.value = strings.ReplaceAll(t.value, `\\`, `\`)
	return t, nil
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

// scanQuoted reads a string or a quoted name. If it is never closed, the token still has its kind and its start.
func (s *source) scanQuoted(at int, kind tokenKind) (token, error) {
	quote := s.text[at : at+1]
	end := at
	for strings.HasPrefix(s.text[end:], quote) {
		length := strings.Index(s.text[end+1:], quote)
		if length < 0 {
			return token{kind: kind, start: at}, s.refuse(at, "this quote is never closed")
		}
		end += length + 2
	}
	inside := s.text[at+1 : end-1]
	if s.origin == fromAuthor {
		name, length := attributeAt(inside)
		if kind == stringValue && length > 0 && length == len(inside) {
			return token{kind: attribute, start: at, end: end, value: name}, nil
		}
		for _, opening := range []string{"${", columnPlaceholder} {
			found := strings.Index(inside, opening)
			if found >= 0 {
				return token{}, s.refuse(at+1+found,
					"a placeholder cannot be part of quoted text; put it outside the quotes and join with ||")
			}
		}
	}
	return token{kind: kind, start: at, end: end, value: strings.ReplaceAll(inside, quote+quote, quote)}, nil
}

// checkJoint refuses neighbours that an engine could read as one token.
func (s *source) checkJoint(left, right token) error {
	if left.isText() && right.isText() {
		return s.refuse(right.start, "two strings or placeholders follow each other; put a comma or || between them")
	}
	if left.kind == noToken || left.end != right.start {
		return nil
	}
	quoted := right.isText() || right.kind == quotedName || right.kind == ownColumn
	switch {
	case quoted && (left.kind == word || left.is("&")):
		return s.refuse(left.start,
			"prefixed quotes such as E'…' and U&'…' are not allowed; put a space before the quote if no prefix is meant")
	case left.kind != symbol && right.kind != symbol:
		return s.refuse(right.start, "a space is missing before this")
	}
	return nil
}

func (s *source) checkBrackets() error {
	var open []token
	for _, t := range s.tokens {
		if t.opens() {
			open = append(open, t)
		}
		if !t.closes() {
			continue
		}
		last := len(open) - 1
		if last < 0 || open[last].is("(") != t.is(")") {
			return s.refuse(t.start, "this %s closes nothing", t.value)
		}
		open = open[:last]
	}
	if len(open) > 0 {
		innermost := open[len(open)-1]
		return s.refuse(innermost.start, "this %s is never closed", innermost.value)
	}
	return nil
}
