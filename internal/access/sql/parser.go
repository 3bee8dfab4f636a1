package sql

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/wasilibs/go-pgquery/parser"
)

var (
	parsers = make(chan struct{}, maxParsers)
	loaded  atomic.Bool
)

// ParserLoaded reports whether this process has paid the time and memory that the parser takes to load.
func ParserLoaded() bool { return loaded.Load() }

// parse returns the statements of prefix + s + suffix. Their locations count the prefix.
func (s *source) parse(d Dialect, prefix, suffix string) ([]node, error) {
	if err := s.checkDepth(); err != nil {
		return nil, err
	}
	text := prefix + s.standIn(d) + suffix
	tree, err := runParser(text)
	syntax, isSyntax := errors.AsType[*parser.Error](err)
	if !isSyntax {
		return tree.list("stmts"), err
	}
	at := byteOffset(text, syntax.Cursorpos-1) - len(prefix)
	if at >= len(s.text) {
		return nil, s.refuse(at, "the SQL ends too soon")
	}
	cause, _, quotes := strings.Cut(syntax.Message, " at or near ")
	if t := s.at(s.indexAt(at)); quotes {
		cause += fmt.Sprintf(" at %.40q", s.text[t.start:t.end])
	}
	return nil, s.refuse(at, "%s", cause)
}

func runParser(text string) (tree node, err error) {
	parsers <- struct{}{}
	defer func() {
		<-parsers
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the SQL parser failed: %v", fault)
		}
	}()
	loaded.Store(true)
	encoded, err := parser.ParseToJSON(text)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal([]byte(encoded), &tree)
	return tree, err
}

func byteOffset(text string, characters int) int {
	for at := range text {
		if characters <= 0 {
			return at
		}
		characters--
	}
	return len(text)
}

// standIn respells what PostgreSQL's grammar lacks, and leaves every token at its offset.
func (s *source) standIn(d Dialect) string {
	var edits []edit
	for i, t := range s.tokens {
		switch {
		case t.kind == attribute:
			edits = append(edits, edit{t.start, t.end, "'" + strings.Repeat(" ", t.end-t.start-2) + "'"})
		case t.kind == ownColumn:
			edits = append(edits, edit{t.start, t.end, `"col"`})
		case d != PostgreSQL && t.is("try_cast") && s.at(i+1).is("("):
			edits = append(edits, edit{t.start, t.end, "CAST    "})
		}
	}
	return s.splice(edits)
}
