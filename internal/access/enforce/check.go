package enforce

import (
	"cmp"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// A rule is a part of an enforcing policy that may have a test and an expression.
type rule struct {
	list       string
	index      int
	test       *catalog.SubjectTest
	expression *string
	check      func(expression string) error
}

func rulesOf(content *catalog.PolicyContent) (rules []rule) {
	switch body := content.Body().(type) {
	case *catalog.RowFilterContent:
		for i, r := range body.Filters {
			rules = append(rules, rule{"filters", i, &catalog.SubjectTest{Condition: r.Audience.Condition}, r.Expression, sql.CheckFilter})
		}
	case *catalog.ColumnMaskContent:
		for i, r := range body.Masks {
			rules = append(rules, rule{"masks", i, &catalog.SubjectTest{Condition: r.Audience.Condition}, r.Expression, sql.CheckMask})
		}
	case *catalog.AccessControlContent:
		for i, r := range body.Requirements {
			rules = append(rules, rule{list: "requirements", index: i, test: &r.Test})
		}
		for i, r := range body.RowFilters {
			rules = append(rules, rule{"rowFilters", i, r.When, &r.Expression, sql.CheckFilter})
		}
	}
	return rules
}

// Check normalizes content, and refuses it if an expression or a condition in it is not sound.
// The first check of SQL loads the parser, which takes seconds, so call it outside a write.
func Check(content *catalog.PolicyContent) error {
	if err := content.Normalize(); err != nil {
		return err
	}
	for _, r := range rulesOf(content) {
		err := checkTest(r.test)
		if err == nil && r.expression != nil {
			err = r.check(*r.expression)
		}
		if err != nil {
			return catalog.At(err, "%s[%d]", r.list, r.index)
		}
	}
	return nil
}

func checkTest(t *catalog.SubjectTest) error {
	var compared, compiled error
	if t != nil && t.Attribute != nil {
		_, compared = comparison(t)
	}
	if t != nil && t.Condition != nil {
		_, compiled = program(*t.Condition)
	}
	return cmp.Or(compared, compiled)
}
