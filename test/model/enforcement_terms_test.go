package model

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

// terms are a DataAccess in a form that does not depend on the order of lists, or on the SQL of the built-in masks,
// which test/engines runs. Both the model's decision and the server's answer are brought into it.
type terms struct {
	allowed bool
	filters []string
	masks   []string
	maxRows int
	notices []string
}

func (t terms) String() string {
	return fmt.Sprintf("allowed %t, filters %q, masks %q, maxRows %d, notices %q",
		t.allowed, sorted(t.filters), sorted(t.masks), t.maxRows, sorted(t.notices))
}

func sorted(items []string) []string { return slices.Sorted(slices.Values(items)) }

func (d decision) terms() terms {
	if d.denied {
		return terms{filters: []string{noRows}, notices: d.notices}
	}
	filters := each(d.filters, func(filter string) string { return "(" + filter + ")" })
	if slices.Contains(d.filters, noRows) {
		filters = []string{noRows}
	}
	masks := each(d.masks, func(m appliedMask) string {
		return describeMask(m.column, string(m.maskType), m.policy.name, strings.Join(m.sql, " "), m.raw)
	})
	return terms{true, filters, masks, d.maxRows, d.notices}
}

const termsSelection = "allowed rowFilter masks { column maskType expression policy { name } } maxRows notices"

func termsOf(answer gjson.Result) terms {
	masks := each(answer.Get("masks").Array(), func(m gjson.Result) string {
		name := m.Get("column").String()
		sql := m.Get("expression").String()
		// NULLIFY is spelled as a CASE too, which never picks the value.
		raw := m.Get("maskType").String() == string(customMask) && strings.Contains(sql, `THEN "`+name+`" END`)
		return describeMask(name, m.Get("maskType").String(), m.Get("policy.name").String(), sql, raw)
	})
	return terms{
		allowed: answer.Get("allowed").Bool(),
		filters: conjuncts(answer.Get("rowFilter").String()),
		masks:   masks,
		maxRows: int(answer.Get("maxRows").Int()),
		notices: harness.Strings(answer.Get("notices")),
	}
}

// conjuncts splits a filter at each AND, which no drawn expression holds, and drops the brackets around groups of parts.
func conjuncts(filter string) []string {
	if filter == "" {
		return nil
	}
	return each(strings.Split(filter, " AND "), func(part string) string {
		unclosed := strings.Count(part, "(") - strings.Count(part, ")")
		if unclosed > 0 {
			return part[unclosed:]
		}
		return part[:len(part)+unclosed]
	})
}

var expressionNumber = regexp.MustCompile(`\d{4}`)

// describeMask tells the drawn expressions in a mask's SQL by their numbers.
func describeMask(column, maskType, policy, sql string, raw bool) string {
	numbers := slices.Compact(sorted(expressionNumber.FindAllString(sql, -1)))
	description := fmt.Sprintf("%s: %s by %s with the expressions %v", column, maskType, policy, numbers)
	if raw {
		return description + " over the raw value"
	}
	return description
}
