package enforce

import (
	"cmp"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/sqlguard"
)

// Check normalizes content, and refuses it if an expression or a condition in it is not sound.
// The first check of SQL loads the parser, which takes seconds, so call it outside a write.
func Check(content *catalog.PolicyContent) error {
	if err := content.Normalize(); err != nil {
		return err
	}
	var errs []error
	switch body := content.Body().(type) {
	case *catalog.RowFilterContent:
		for i, rule := range body.Filters {
			errs = append(errs, catalog.At(cmp.Or(checkCondition(rule.Audience.Condition), checkSQL(rule.Expression, sqlguard.CheckFilter)), "filters[%d]", i))
		}
	case *catalog.ColumnMaskContent:
		for i, rule := range body.Masks {
			errs = append(errs, catalog.At(cmp.Or(checkCondition(rule.Audience.Condition), checkSQL(rule.Expression, sqlguard.CheckMask)), "masks[%d]", i))
		}
	case *catalog.AccessControlContent:
		for i, rule := range body.Requirements {
			errs = append(errs, catalog.At(checkTest(&rule.Test), "requirements[%d]", i))
		}
		for i, rule := range body.RowFilters {
			errs = append(errs, catalog.At(cmp.Or(checkTest(rule.When), sqlguard.CheckFilter(rule.Expression)), "rowFilters[%d]", i))
		}
	}
	return cmp.Or(errs...)
}

func checkSQL(expression *string, check func(string) error) error {
	if expression == nil {
		return nil
	}
	return check(*expression)
}

func checkCondition(condition *string) (err error) {
	if condition != nil {
		_, err = program(*condition)
	}
	return err
}

func checkTest(t *catalog.SubjectTest) error {
	if t == nil {
		return nil
	}
	if t.Attribute != nil {
		if _, err := comparison(t); err != nil {
			return err
		}
	}
	return checkCondition(t.Condition)
}
