package enforce

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/catalog"
)

// Mentions are the names on which a policy's conditions and expressions depend.
type Mentions struct {
	FullName  bool // a condition reads the object's name
	AnyColumn bool // a condition reads the names of the columns
	sql       string
}

// MentionsOf looks through the content of a policy of any type.
func MentionsOf(policy *catalog.Policy) Mentions {
	var m Mentions
	for _, rule := range rulesOf(&policy.Content) {
		if rule.expression != nil {
			m.sql += catalog.Fold(*rule.expression) + "\n"
		}
		if rule.test != nil && rule.test.Condition != nil {
			compiled, err := program(*rule.test.Condition)
			m.FullName = m.FullName || err != nil || compiled.reads["object.fullName"]
			m.AnyColumn = m.AnyColumn || err != nil || compiled.reads["columns"]
		}
	}
	return m
}

// Column reports whether a column's name could matter. A word in a string literal counts too.
func (m Mentions) Column(name string) bool {
	inWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	name = strings.ReplaceAll(catalog.Fold(name), `"`, `""`)
	for at := 0; !m.AnyColumn; at++ {
		found := strings.Index(m.sql[at:], name)
		if found < 0 {
			return false
		}
		at += found
		before, _ := utf8.DecodeLastRuneInString(m.sql[:at])
		if after, _ := utf8.DecodeRuneInString(m.sql[at+len(name):]); !inWord(before) && !inWord(after) {
			break
		}
	}
	return true
}

// SomeColumn reports whether the name of some column could matter.
func (m Mentions) SomeColumn() bool { return m.AnyColumn || m.sql != "" }
