package enforce

import (
	"regexp"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// wholeMatch compiles a regular expression so that it must match all of a value.
var wholeMatch = memoized(func(expression string) (*regexp.Regexp, error) {
	// Alone first, or one such as `a)|(b` would escape the anchors.
	_, err := regexp.Compile(expression)
	var anchored *regexp.Regexp
	if err == nil {
		anchored, err = regexp.Compile(`\A(?:` + expression + `)\z`)
	}
	if err != nil {
		return nil, catalog.Errorf(catalog.BadInput, "the value is not a regular expression: %.300s", err)
	}
	return anchored, nil
})

// test reports whether the subject passes a test, which may be nil.
func (e *evaluation) test(t *catalog.SubjectTest) (bool, error) {
	if t == nil {
		return true, nil
	}
	if t.Attribute != nil {
		passes, err := comparison(t)
		if err != nil || !slices.ContainsFunc(e.Subject.Attributes[*t.Attribute], passes) {
			return false, err
		}
	}
	return e.holds(t.Condition)
}

func comparison(t *catalog.SubjectTest) (func(string) bool, error) {
	switch t.Operator {
	case catalog.Contains:
		return func(value string) bool { return strings.Contains(value, *t.Value) }, nil
	case catalog.Regex:
		compiled, err := wholeMatch(*t.Value)
		return compiled.MatchString, err
	}
	return func(value string) bool { return value == *t.Value }, nil
}
