// Package document reads YAML and JSON into one kind of tree, which knows the line of
// every value and keeps the digits of every number.
package document

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Kind is one of JSON's types, worded for a message.
type Kind string

// The kinds of value.
const (
	Null   Kind = "null"
	Bool   Kind = "true or false"
	Number Kind = "a number"
	String Kind = "text"
	List   Kind = "a list"
	Map    Kind = "a mapping"
)

// A Value is a node of the tree: a scalar, a list or a mapping, as Kind says. It is the same whether
// the file was YAML or JSON, and its Line lets a message point at it. One that YAML aliases is
// shared, so treat it as read-only.
type Value struct {
	Kind    Kind
	Line    int
	Text    string // of a String; a Number or Bool as JSON spells it
	Blank   bool   // a Null where YAML has nothing at all
	Items   []*Value
	Members []Member // in the order of the file, each key once
}

// A Member is a key of a Map, with its value.
type Member struct {
	Key   string
	Line  int
	Value *Value
}

// A Remark says something about a line: what is wrong with it, or what to know of it.
type Remark struct {
	Line    int
	Message string
}

// Parse returns the documents in UTF-8 text, and all that is wrong with it. After a fault
// of syntax it returns no documents.
func Parse(text []byte) ([]*Value, []Remark) {
	if startsAsJSON.Match(text) {
		return ParseJSON(text)
	}
	return parseYAML(text)
}

// Faulty JSON is often sound YAML with another meaning, so the start alone decides which it is.
var startsAsJSON = regexp.MustCompile(`^[\s\[]*(\{\s*["}]|\]|$)`)

// Get returns the value of a key, and nil if v is nil, is no Map or lacks the key.
func (v *Value) Get(key string) *Value {
	if v == nil {
		return nil
	}
	for _, member := range v.Members {
		if member.Key == key {
			return member.Value
		}
	}
	return nil
}

// JSON returns the value as compact JSON with sorted keys.
func (v *Value) JSON() catalog.JSON {
	text, _ := catalog.NewJSON(v.plain()) // the parsers let in only what encodes
	return text
}

func (v *Value) plain() any {
	switch v.Kind {
	case Bool, Number:
		return json.RawMessage(v.Text)
	case String:
		return v.Text
	case List:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = item.plain()
		}
		return items
	case Map:
		members := make(map[string]any, len(v.Members))
		for _, member := range v.Members {
			members[member.Key] = member.Value.plain()
		}
		return members
	}
	return nil
}

// remarks collect what a parser finds.
type remarks []Remark

func (r *remarks) add(line int, format string, args ...any) {
	*r = append(*r, Remark{line, fmt.Sprintf(format, args...)})
}

// addMember adds a member to a Map, unless lines shows that it has the key.
func (r *remarks) addMember(to *Value, lines map[string]int, member Member) {
	if first, repeated := lines[member.Key]; repeated {
		r.add(member.Line, "the key %.80q is repeated from line %d; keep one", member.Key, first)
		return
	}
	lines[member.Key] = member.Line
	to.Members = append(to.Members, member)
}

var errTooDeep = fmt.Errorf("values are nested more than %d deep, which is the limit", catalog.MaxDocumentDepth)
