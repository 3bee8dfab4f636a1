package enforce

import (
	"regexp"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// subjectPasses reports whether the subject passes a test. Everyone passes a nil one.
func (e *evaluation) subjectPasses(test *catalog.SubjectTest) (bool, error) {
	if test == nil {
		return true, nil
	}
	if test.Attribute != nil {
		matches, err := valueMatcher(test)
		if err != nil {
			return false, err
		}
		values := e.Subject.Attributes[*test.Attribute]
		if !slices.ContainsFunc(values, matches) {
			e.unknown = len(values) == 0
			return false, nil
		}
	}
	return e.conditionHolds(test.Condition)
}

// valueMatcher returns the function that compares one value of an attribute as a test says.
func valueMatcher(test *catalog.SubjectTest) (func(string) bool, error) {
	switch test.Operator {
	case catalog.Contains:
		return func(value string) bool { return strings.Contains(value, *test.Value) }, nil
	case catalog.Regex:
		compiled, err := cachedRegexp(*test.Value)
		if err != nil {
			return nil, catalog.Errorf(catalog.BadInput, "the value is not a regular expression: %.300s", err)
		}
		return compiled.MatchString, nil
	}
	return func(value string) bool { return value == *test.Value }, nil
}

var cachedRegexp = cached(compileAnchored)

// compileAnchored compiles a regular expression so that it must match all of a value.
func compileAnchored(expression string) (*regexp.Regexp, error) {
	// It must compile alone too, or one such as `a)|(b` would escape the anchors.
	if _, err := regexp.Compile(expression); err != nil {
		return nil, err
	}
	return regexp.Compile(`\A(?:` + expression + `)\z`)
}
