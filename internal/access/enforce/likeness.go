package enforce

import (
	"maps"
	"slices"
	"strconv"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// A Likeness is all that one policy can learn about a subject. The evaluator gives the same terms to
// two subjects who look alike to every policy in the scope, so it needs to be asked about only one.
// Whatever else the evaluator comes to read of a subject must be added here.
type Likeness struct {
	audiences     []*catalog.Audience
	placeholders  []string // as in ${user.NAME}
	attributes    []string
	allAttributes bool
	conditional   bool
}

// LikenessOf looks through the content of a policy of any type.
func LikenessOf(policy *catalog.Policy) Likeness {
	l := Likeness{audiences: policy.Content.Audiences()}
	note := func(name string) []string {
		l.placeholders = append(l.placeholders, name)
		return []string{name}
	}
	for _, rule := range rulesOf(&policy.Content) {
		if rule.expression != nil {
			sql.Expand(*rule.expression, sql.PostgreSQL, note, "column")
		}
		if rule.test != nil && rule.test.Attribute != nil {
			l.attributes = append(l.attributes, *rule.test.Attribute)
		}
		if rule.test == nil || rule.test.Condition == nil {
			continue
		}
		l.conditional = true
		for _, name := range []string{"name", "groups", "roles"} {
			if mayRead(*rule.test.Condition, "user."+name) {
				note(name)
			}
		}
		l.allAttributes = l.allAttributes || mayRead(*rule.test.Condition, "user.attributes")
	}
	l.placeholders = slices.Compact(slices.Sorted(slices.Values(l.placeholders)))
	return l
}

// CanGuess reports whether a Guess could make a difference to the policy.
func (l Likeness) CanGuess() bool {
	return l.conditional || len(l.placeholders)+len(l.attributes) > 0
}

// Key is the same for the subjects who look alike.
func (l Likeness) Key(subject *Subject) string {
	key := strconv.AppendBool(nil, subject.Anonymous && l.CanGuess())
	add := func(values []string) {
		for _, value := range values {
			key = strconv.AppendQuote(key, value)
		}
		key = append(key, ';')
	}
	for _, audience := range l.audiences {
		key = strconv.AppendBool(key, subject.namedBy(audience))
	}
	for _, name := range l.placeholders {
		add(subject.placeholderValues(name))
	}
	attributes := l.attributes
	if l.allAttributes {
		attributes = slices.Sorted(maps.Keys(subject.Attributes))
		add(attributes)
	}
	for _, name := range attributes {
		add(subject.Attributes[name])
	}
	return string(key)
}
