package sql

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/wasilibs/go-pgquery/parser"
)

// maxParsers bounds the instances of the parser, none of which is ever freed.
const maxParsers = 2

var (
	parsers = make(chan struct{}, maxParsers)
	loaded  atomic.Bool
)

// ParserLoaded reports whether this process has paid the time and memory that the parser takes to load.
func ParserLoaded() bool { return loaded.Load() }

// parse returns the statements of prefix + s + suffix. Their locations count the prefix.
func (s *source) parse(g *grammar, prefix, suffix string) ([]node, error) {
	if err := s.checkDepth(); err != nil {
		return nil, err
	}
	text := prefix + s.respellForParser(g) + suffix
	tree, err := runParser(text)
	if syntax, ok := errors.AsType[*parser.Error](err); ok {
		return nil, s.refuseSyntax(byteOffset(text, syntax.Cursorpos-1)-len(prefix), syntax.Message)
	}
	if err != nil {
		return nil, err
	}
	return tree.list("stmts"), nil
}

// refuseSyntax quotes the source's own token, where the parser's message would quote the respelled one.
func (s *source) refuseSyntax(at int, message string) error {
	if at >= len(s.text) {
		return s.refuse(at, "the SQL ends too soon")
	}
	cause, _, quotesToken := strings.Cut(message, " at or near ")
	if !quotesToken {
		return s.refuse(at, "%s", cause)
	}
	t := s.at(s.indexAt(at))
	return s.refuse(at, "%s at %.40q", cause, s.text[t.start:t.end])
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

// respellForParser replaces what PostgreSQL's grammar lacks, and leaves every token at its offset.
func (s *source) respellForParser(g *grammar) string {
	var edits []edit
	for i, t := range s.tokens {
		switch {
		case t.kind == attribute:
			edits = append(edits, t.replacedBy("'"+strings.Repeat(" ", t.end-t.start-2)+"'"))
		case t.kind == parameter && t.value == "?":
			edits = append(edits, t.replacedBy("0"))
		case t.kind == ownColumn:
			edits = append(edits, t.replacedBy(`"col"`))
		case g.hasTryCast && t.is("try_cast") && s.at(i+1).is("("):
			edits = append(edits, t.replacedBy("CAST    "))
		}
	}
	return s.splice(edits)
}
