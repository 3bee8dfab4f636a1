package enforce

import (
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// Check normalizes content, and refuses it if an expression or a condition in it is not sound.
// The first check of SQL loads the parser, which takes seconds, so call it outside a write.
func Check(content *catalog.PolicyContent) error {
	if err := content.Normalize(); err != nil {
		return err
	}
	for _, r := range rulesOf(content) {
		if err := r.check(); err != nil {
			return catalog.At(err, "%s[%d]", r.list, r.index)
		}
	}
	return nil
}

// A policyRule is a rule of any type of enforcing policy, reduced to the parts that hold CEL or SQL.
type policyRule struct {
	list       string // with index, where the rule is in the content
	index      int
	test       *catalog.SubjectTest // may be nil
	expression *string              // may be nil
	isMask     bool
}

func rulesOf(content *catalog.PolicyContent) []policyRule {
	var rules []policyRule
	switch body := content.Body().(type) {
	case *catalog.RowFilterContent:
		for i, r := range body.Filters {
			test := &catalog.SubjectTest{Condition: r.Audience.Condition}
			rules = append(rules, policyRule{list: "filters", index: i, test: test, expression: r.Expression})
		}
	case *catalog.ColumnMaskContent:
		for i, r := range body.Masks {
			test := &catalog.SubjectTest{Condition: r.Audience.Condition}
			rules = append(rules, policyRule{list: "masks", index: i, test: test, expression: r.Expression, isMask: true})
		}
	case *catalog.AccessControlContent:
		for i, r := range body.Requirements {
			rules = append(rules, policyRule{list: "requirements", index: i, test: &r.Test})
		}
		for i, r := range body.RowFilters {
			rules = append(rules, policyRule{list: "rowFilters", index: i, test: r.When, expression: &r.Expression})
		}
	}
	return rules
}

func (r policyRule) check() error {
	if err := checkTest(r.test); err != nil {
		return err
	}
	if r.expression == nil {
		return nil
	}
	if r.isMask {
		return sql.CheckMask(*r.expression)
	}
	return sql.CheckFilter(*r.expression)
}

func checkTest(test *catalog.SubjectTest) error {
	if test == nil {
		return nil
	}
	if test.Attribute != nil {
		if _, err := valueMatcher(test); err != nil {
			return err
		}
	}
	if test.Condition == nil {
		return nil
	}
	_, err := cachedCondition(*test.Condition)
	return err
}
