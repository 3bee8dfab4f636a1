package foreign_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/formats/foreign"
)

const (
	onColumn = `database: {values: [hr]}, table: {values: ["emp*"]}, column: {values: [ssn]}`
	forAnn   = `accesses: [{type: select, isAllowed: true}], users: [ann]`
)

// mask returns a policy with one item, and with further members for the policy and for that item.
func mask(inPolicy, inItem, info string) string {
	return fmt.Sprintf("{name: p, policyType: 1, resources: {%s}, dataMaskPolicyItems: [{%s, dataMaskInfo: {%s}, %s}], %s}", onColumn, forAnn, info, inItem, inPolicy)
}

func hashWith(old, replacement string) string {
	return strings.Replace(mask("", "", "dataMaskType: MASK_HASH"), old, replacement, 1)
}

func custom(expression string) string {
	return mask("", "", fmt.Sprintf("dataMaskType: CUSTOM, valueExpr: %q", expression))
}

func TestRangerMaskIsAttachedToTheCatalogWithItsResourcesAsPatterns(t *testing.T) {
	unused := `id: 4, guid: a, conditions: [], validitySchedules: [], zoneName: "", options: {}, policyItems: [], isDenyAllElse: false, `
	is(t, converted(t, mask(unused+"policyPriority: 1, isEnabled: false, description: Hide", "groups: [hr], roles: [audit], conditions: []", "dataMaskType: MASK"), `the role "audit" is not carried over`).Get("0"),
		`{Line: 1, name: p, comment: Hide, enabled: false, priority: 1, global: false, attachedObjects: [{type: CATALOG, fullName: lake}], attachedTags: [],
 content: {columnMask: {schemas: [hr], tables: ["emp*"], columns: [ssn],
 masks: [{audience: {users: [ann], groups: [hr], roles: [audit], condition: null}, maskType: REDACT, expression: null}]}}}`)
}

func TestRangerMaskTypesHaveTheirCounterpartOrBecomeNullify(t *testing.T) {
	const path = "0.content.columnMask.masks.0.maskType"
	for theirs, ours := range map[string]string{
		"MASK_SHOW_FIRST_4": "SHOW_FIRST_4", "MASK_SHOW_LAST_4": "SHOW_LAST_4", "MASK_HASH": "HASH", "MASK_DATE_SHOW_YEAR": "DATE_SHOW_YEAR",
		"MASK_NULL": "NULLIFY", "MASK_NONE": "NONE", "CUSTOM": "NULLIFY",
	} {
		is(t, converted(t, hashWith("MASK_HASH", theirs)).Get(path), ours)
	}
	is(t, converted(t, hashWith("MASK_HASH", "SHUFFLE"), `"SHUFFLE" is unknown here, and becomes NULLIFY`).Get(path), "NULLIFY")
}

func TestHivesShowFunctionsBecomeSQLThatOtherEnginesRun(t *testing.T) {
	const path = "0.content.columnMask.masks.0.expression"
	is(t, converted(t, custom("upper(MASK_SHOW_FIRST_N({col})) || mask_show_last_n({col}, 2, 'x', ')', 'x', -1, '1')"), "but the first 4", "but the last 2").Get(path),
		`"upper(rpad(substr({col}, 1, 4), length({col}), 'x')) || lpad(substr({col}, greatest(length({col}) - 2, 0) + 1), length({col}), 'x')"`)
	is(t, converted(t, custom("udf.mask_show_last_n({col}, 2)")).Get(path), `"udf.mask_show_last_n({col}, 2)"`)
}

func TestRangerRowFiltersKeepWhatEachItemDecides(t *testing.T) {
	policy := converted(t, `name: p
policyType: 2
resources: {catalog: {values: ["*"]}, schema: {values: [hr]}, table: {values: [emp]}}
rowFilterPolicyItems:
- {`+forAnn+`, rowFilterInfo: {}}
- {accesses: [{type: select}], rowFilterInfo: {filterExpr: a}}
- {accesses: [{type: SELECT}], users: ["{USER}"], rowFilterInfo: {filterExpr: "\"a\" = '${{USER.dept}}' OR b = '${{ USER._name }}' OR c = ${{USER['x-y']}}"}}
- {`+forAnn+`, rowFilterInfo: {filterExpr: ""}}
`, `3: policy "p": it is about the catalogs ["*"]`, `6: policy "p": an item that names nobody`, `8: policy "p": Ranger never reaches`)
	is(t, policy.Get("0.content.rowFilter.filters.#.[audience.users,audience.groups,expression]"),
		`[[[ann], [], null], [[], [public], "\"a\" = '${user.dept}' OR b = '${user.name}' OR c = ${user.x-y}"], [[ann], [], null]]`)
}

const onTags = `{name: tagged, policyType: 1, resources: {tag: {values: [PII, PCI]}}, dataMaskPolicyItems: [
 {accesses: [{type: "trino:select"}], users: [ann], dataMaskInfo: {dataMaskType: "trino:MASK_NONE"}},
 {accesses: [{type: "hive:select"}], users: [ann], dataMaskInfo: {dataMaskType: "hive:MASK_HASH"}}]}`

func TestRangerTagPoliciesKeepTheItemsOfTheExportedService(t *testing.T) {
	policies := converted(t, "{serviceDef: {name: hive}, policies: ["+mask("policyPriority: 1", "", "dataMaskType: MASK")+"],\n tagPolicies: {serviceName: tags, policies: ["+onTags+"]}}",
		"OVERRIDE does not lift it", "in every catalog", `3: policy "tagged": an item for another type of service`)
	is(t, policies.Get("1.[attachedObjects,attachedTags,content.columnMask.masks.#.maskType]"), "[[], [{tag: PII}, {tag: PCI}], [HASH]]")
	remarked(t, convert(t, onTags).Problems, `"hive:select" is for another type of service than "trino"`, `"hive:MASK_HASH"`)
}

func TestRangerAccessAndAuditPoliciesAreSkippedAndListed(t *testing.T) {
	is(t, converted(t, `policies:
- {name: all, resources: {path: {values: [/]}}, policyItems: [{users: [ann]}]}
- {name: log, policyType: 3}
- {name: empty, policyType: 1, resources: {`+onColumn+`}}
- {name: deny, resources: {}, denyPolicyItems: [{users: [ann]}]}
- {name: only, resources: {}, isDenyAllElse: true}
`, `2: policy "all": an access policy is skipped`, `3: policy "log": an audit policy is skipped`, `4: policy "empty": it has no item`,
		`5: policy "deny": an access policy is skipped, and this one DENIES`, `6: policy "only": an access policy is skipped, and this one DENIES`), "null")
}

func TestRangerResourcesNeedACatalog(t *testing.T) {
	export := parse(t, "["+hashWith("", "")+","+hashWith("name: p", "name: q")+"]")
	conversion, _ := foreign.Convert(export, foreign.Options{})
	remarked(t, conversion.Problems, "name that with --catalog")
	conversion, _ = foreign.Convert(export, foreign.Options{Catalog: "a.b"})
	if got := conversion.Policies[1].AttachedObjects[0].FullName; got != `"a.b"` {
		t.Errorf("the catalog is %s", got)
	}
}

func TestRangerFeaturesWithNoCounterpartAreRefusedByName(t *testing.T) {
	const hash = "dataMaskType: MASK_HASH"
	for want, text := range map[string]string{
		"isExcludes on its column":     hashWith("[ssn]", "[ssn], isExcludes: true"),
		`"{USER}_db" has a macro`:      hashWith("[hr]", `["{USER}_db"]`),
		"table has no values":          hashWith(`["emp*"]`, "[]"),
		"lack the level column":        hashWith(", column: {values: [ssn]}", ""),
		`"udf" is unknown`:             hashWith("column:", "udf: {values: [a]}, column:"),
		`catalogs ["other"], not`:      hashWith("database:", "catalog: {values: [other]}, schema:"),
		`"P*" has a wildcard`:          hashWith(onColumn, `tag: {values: ["P*"]}`),
		`tags "pii" and "PII"`:         hashWith(onColumn, "tag: {values: [PII, pii]}"),
		`"{OWNER}" has no counterpart`: hashWith("[ann]", `["{OWNER}"]`),
		"do not allow select":          hashWith("isAllowed: true", "isAllowed: false"),
		"policyType 4":                 hashWith("policyType: 1", "policyType: 4"),
		"needs policyType 1":           hashWith("policyType: 1,", ""),
		"policyPriority is 2":          mask("policyPriority: 2", "", hash),
		"validitySchedules":            mask("validitySchedules: [{endTime: a}]", "", hash),
		"zoneName":                     mask("zoneName: eu", "", hash),
		"additionalResources":          mask("additionalResources: [{}]", "", hash),
		"give each rule a condition":   mask("conditions: [{type: ip-range}]", "", hash),
		"give the rule a condition":    mask("", "conditions: [{type: _expression}]", hash),
		`roles "hr" and "HR"`:          mask("", "roles: [HR, hr]", hash),
		`"except" is unknown`:          mask("", "except: [bo]", hash),
		"conditionExpr":                mask("", "", hash+", conditionExpr: a > 1"),
		"dataMaskType is missing":      mask("", "", ""),
		"${{GET_UG_NAMES_Q()}}":        custom("a IN (${{GET_UG_NAMES_Q()}})"),
		"the user's own name":          custom("'${{USER.name}}'"),
		"would start a placeholder":    custom("'${user.dept}'"),
		"{colType}":                    custom("typeof({col}) = {colType}"),
		"Hive reads otherwise":         custom(`concat({col}, "x")`),
		"securityZones":                `{serviceName: a, securityZones: {eu: {}}}`,
		"policyDeltas":                 `{serviceName: a, policyDeltas: [{}]}`,
		"1 of 9 policies":              "{totalCount: 9, policies: [" + mask("", "", hash) + "]}",
		"one service for each catalog": "[" + mask("service: a", "", hash) + "," + hashWith("name: p", "name: q, service: b") + "]",
		"letter for letter":            "{serviceDef: {dataMaskDef: {resources: [{name: table, matcherOptions: {wildCard: false}}]}}, policies: [" + mask("", "", hash) + "]}",
	} {
		t.Run(want, func(t *testing.T) { remarked(t, convert(t, text).Problems, want) })
	}
}

func TestAnOverrideThatLosesHereGivesAWarning(t *testing.T) {
	lock := strings.Replace(mask("policyPriority: 1", "groups: [public]", "dataMaskType: MASK_NULL"), "name: p", "name: lock", 1)
	converted(t, "["+lock+","+hashWith("", "")+"]", `policy "lock": despite OVERRIDE`)
}

func TestHivesDoubleEqualsBecomesStandardSQL(t *testing.T) {
	is(t, converted(t, custom("CASE WHEN a == '==' THEN {col} END")).Get("0.content.columnMask.masks.0.expression"), `"CASE WHEN a = '==' THEN {col} END"`)
}
