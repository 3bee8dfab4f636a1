package enforce

import (
	"slices"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// Mentions are the names on which a policy's conditions and expressions depend. Renaming something
// that a policy mentions could change its decisions, so in doubt a name counts as mentioned.
type Mentions struct {
	FullName  bool // a condition reads the object's name
	AnyColumn bool // a condition reads the names of the columns

	expressions string // all of its SQL, folded
}

// MentionsOf looks through the content of a policy of any type.
func MentionsOf(policy *catalog.Policy) Mentions {
	var m Mentions
	for _, rule := range rulesOf(&policy.Content) {
		if rule.expression != nil {
			m.expressions += catalog.Fold(*rule.expression) + "\n"
		}
		if rule.test != nil && rule.test.Condition != nil {
			m.FullName = m.FullName || mayRead(*rule.test.Condition, "object.fullName")
			m.AnyColumn = m.AnyColumn || mayRead(*rule.test.Condition, "columns")
		}
	}
	return m
}

// mayRead is true of any variable if the condition does not compile.
func mayRead(condition, variable string) bool {
	compiled, err := cachedCondition(condition)
	return err != nil || compiled.reads[variable]
}

// Column reports whether a column's name could matter. A word in a string literal counts too.
func (m Mentions) Column(name string) bool {
	return m.AnyColumn || sql.MayName(m.expressions, name)
}

// SomeColumn reports whether the name of some column could matter.
func (m Mentions) SomeColumn() bool { return m.AnyColumn || m.expressions != "" }

// ColumnsNamedBy returns the columns of its own table that a policy's SQL names. It needs the parser.
func ColumnsNamedBy(policy *catalog.Policy) []string {
	var names []string
	for _, rule := range rulesOf(&policy.Content) {
		if rule.expression != nil {
			names = append(names, sql.OwnColumns(*rule.expression)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// HasSubquery reports whether any SQL in some content could read another table.
func HasSubquery(content *catalog.PolicyContent) bool {
	return slices.ContainsFunc(rulesOf(content), func(rule policyRule) bool {
		return rule.expression != nil && sql.HasSubquery(*rule.expression)
	})
}
