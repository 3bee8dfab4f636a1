package foreign_test

import (
	"fmt"
	"testing"
)

func secured(members string) string {
	return "{name: p, policyType: ACCESS_CONTROL, " + members + "}"
}

func rule(parameters string) string {
	return secured("scopeType: GLOBAL, rules: [{name: r, ruleType: ATTRIBUTE_MATCH, parameters: {" + parameters + "}}]")
}

func TestScopesBecomeAttachments(t *testing.T) {
	for scope, want := range map[string]string{
		"TABLE, scopeEntities: [a.b.c, A.B.C]":      "[false, [{type: TABLE, fullName: a.b.c}], []]",
		"schema, scopeEntities: [a.b]":              "[false, [{type: SCHEMA, fullName: a.b}], []]",
		"DATABASE, scopeEntities: [a]":              "[false, [{type: CATALOG, fullName: a}], []]",
		"TAG, scopeEntities: [pii]":                 "[false, [], [{tag: pii}]]",
		"CLASSIFICATION, scopeEntities: [PII, pii]": "[false, [], [{tag: classification, value: PII}, {tag: classification, value: pii}]]",
		"GLOBAL": "[true, [], []]",
	} {
		is(t, converted(t, secured("rules: [], scopeType: "+scope)).Get("0.[global,attachedObjects,attachedTags]"), want)
	}
}

func TestRulesBecomeFiltersOrRequirements(t *testing.T) {
	const test = "{attribute: dept, operator: %s, value: %q, condition: null}"
	for parameters, want := range map[string][2]string{
		`attribute: region, value: "${user.region}"`:                             {`"region" IN (${user.region})`, "null"},
		`attribute: region, column: 'a") OR ("b'`:                                {`"a"") OR (""b" IN (${user.region})`, "null"},
		`column: owner, value: "${user.name}"`:                                   {`"owner" IN (${user.name})`, "null"},
		`attribute: dept, column: unit, value: "') OR ('"`:                       {`"unit" IN (''') OR (''')`, fmt.Sprintf(test, "EQUALS", "') OR ('")},
		`filterExpression: a > 1, attribute: dept, operator: contains, value: 7`: {"a > 1", fmt.Sprintf(test, "CONTAINS", "7")},
		`filterExpression: "a = ${user.b}", attribute: b, value: "${user.b}"`:    {"a = ${user.b}", "null"},
	} {
		is(t, converted(t, rule(parameters)).Get("0.content.accessControl.[requirements,rowFilters]"),
			fmt.Sprintf("[[], [{name: r, enabled: true, expression: %q, when: %s}]]", want[0], want[1]))
	}
	is(t, converted(t, rule(`attribute: dept, operator: regex, value: "h.*"`)).Get("0.content.accessControl.[rowFilters,requirements]"),
		"[[], [{name: r, enabled: true, test: "+fmt.Sprintf(test, "REGEX", "h.*")+"}]]")
}

func TestRulesAndActionsAreSortedByOrder(t *testing.T) {
	policy := converted(t, secured(`scopeType: GLOBAL, enforcementMode: MONITOR, priority: 5, enabled: false,
 rules: [{parameters: {filterExpression: c}}, {order: 10, enabled: false, parameters: {filterExpression: b}}, {order: 2, parameters: {filterExpression: a}}],
 enforcementActions: [{actionType: NOTIFY, order: 2, parameters: {message: Hidden, recipients: [ann]}}, {actionType: MASK, order: 1, parameters: {columns: [ssn]}}]`),
		`3: policy "p": the action parameter "recipients" has no use`).Get("0")
	is(t, policy.Get("[priority,enabled,content.accessControl.enforcementMode]"), "[5, false, MONITOR]")
	is(t, policy.Get("content.accessControl.rowFilters.#.[name,expression,enabled]"), "[[rule 1, a, true], [rule 2, b, false], [rule 3, c, true]]")
	is(t, policy.Get("content.accessControl.enforcementActions"), "[{actionType: MASK, columns: [ssn], message: null}, {actionType: NOTIFY, columns: null, message: Hidden}]")
}

func TestRowSecurityThatHasNoCounterpartIsRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		rule(`attribute: a, value: b, operator: starts_with`):    `operator "starts_with" has no counterpart`,
		rule(`attribute: a, column: b, operator: regex`):         "only be compared with equals",
		rule(`attribute: a, value: "eu-${user.a}"`):              "one whole placeholder",
		rule(`attribute: a, value: "${user.a}) OR (${user.a}"`):  "one whole placeholder",
		rule(`attribute: "a}) OR (1 = ${user.a", column: b`):     "cannot be a placeholder",
		rule(`attribute: a, value: b, negate: true`):             `"negate" is unknown`,
		rule(`attribute: a`):                                     "it needs an attribute with a value",
		rule(`column: a`):                                        "attribute is missing",
		rule(`filterExpression: b, value: a`):                    "the value is compared with nothing",
		rule(`filterExpression: b, attribute: a`):                `"a" is compared with nothing`,
		secured(`scopeType: GLOBAL`):                             "rules is missing",
		secured(`rules: [], scopeType: TABLE`):                   "scopeEntities names nothing",
		secured(`rules: [], scopeType: GLOBAL, validUntil: May`): `"validUntil" is unknown`,

		secured(`rules: [], scopeType: GLOBAL, scopeEntities: [a]`):                                "takes no scopeEntities",
		secured(`rules: [], scopeType: TABLE, scopeEntities: [id-17]`):                             `"id-17" has 1 parts`,
		secured(`rules: [], scopeType: GLOBAL, enforcementMode: WARN`):                             `enforcementMode "WARN"`,
		secured(`rules: [], scopeType: GLOBAL, enforcementActions: [{actionType: WORKFLOW}]`):      `actionType "WORKFLOW"`,
		secured(`scopeType: GLOBAL, rules: [{ruleType: ROLE_REQUIRED, parameters: {roles: [a]}}]`): `ruleType "ROLE_REQUIRED"`,
		`{name: p, policyType: RETENTION, scopeType: GLOBAL, rules: []}`:                           `policyType "RETENTION"`,
	} {
		t.Run(want, func(t *testing.T) { remarked(t, convert(t, text).Problems, want) })
	}
}
