package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

func applyForeign(t *testing.T, admin *harness.Caller, text string, flags ...string) harness.Outcome {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policies.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return admin.Run(t, append([]string{"apply", path}, flags...)...)
}

func readForeign(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestPolicyInGravitinosFormatAppliesAndKeepsAttachments(t *testing.T) {
	t.Parallel()
	const example = `{
		"policyType": "custom", "name": "nightly_copy", "enabled": true, "comment": "Copied to the second site",
		"content": {
			"supportedObjectTypes": ["CATALOG", "SCHEMA", "TABLE"], "properties": {"team": "storage"}, "customRules": {"copies": 2}
		}
	}`
	admin := harness.Start(t).NewLake(t)
	admin.Register("CATALOG lake")
	applyForeign(t, admin, example).Succeeded(t)
	harness.Is(t, admin.Policy("nightly_copy", "policyType enabled content { rules properties }"),
		`{"policyType": "CUSTOM", "enabled": true, "content": {"rules": {"copies": 2}, "properties": {"team": "storage"}}}`)
	admin.Attach("CATALOG lake", "nightly_copy")
	applyForeign(t, admin, example).Succeeded(t)
	harness.Are(t, admin.Effective("CATALOG lake"), "nightly_copy")
	harness.Is(t, admin.Policy("nightly_copy", "version"), `{"version": 1}`)
}

func TestScopedRowSecurityPolicyAppliesAndFiltersRows(t *testing.T) {
	t.Parallel()
	const example = `{
		"name": "Staff of my office", "policyType": "ACCESS_CONTROL", "enforcementMode": "HARD_ENFORCE",
		"scopeType": "TABLE", "scopeEntities": ["lake.hr.staff"],
		"enforcementActions": [{"order": 1, "actionType": "LOG", "parameters": {"logLevel": "WARN"}}],
		"rules": [{
			"order": 1, "enabled": true, "name": "Same office", "ruleType": "ATTRIBUTE_MATCH",
			"parameters": {"attribute": "office", "operator": "equals", "value": "${user.office}"}
		}]
	}`
	admin := harness.Start(t).NewLake(t)
	admin.Register("TABLE lake.hr.staff")
	outcome := applyForeign(t, admin, example)
	outcome.Succeeded(t)
	harness.Holds(t, outcome.Stderr, "logLevel")
	filter := func(attributes M) string {
		subject := M{"user": harness.Admin, "attributes": attributes}
		return admin.Ask("dataAccess", M{"table": "lake.hr.staff", "subject": subject}, "rowFilter").Get("rowFilter").String()
	}
	harness.Holds(t, filter(M{"office": []string{"Lima", "Oslo"}}), `"office" IN ('Lima', 'Oslo')`)
	harness.Equal(t, filter(M{}), "FALSE")
}

func TestForeignFileWithProblemsListsThemAllAndChangesNothing(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	admin.Register("CATALOG lake")
	applyForeign(t, admin, `[
{"name": "fine", "policyType": "custom", "content": {"supportedObjectTypes": ["table"]}},
{"name": "rows", "policyType": 2, "zoneName": "eu",
 "resources": {"database": {"values": ["hr"], "isExcludes": true}, "table": {"values": ["*"]}}}]`, "--catalog", "lake",
	).Failed(t, "policies.json:3", "zoneName", "policies.json:4", "isExcludes")
	harness.Is(t, admin.Policy("fine", "name"), "null")
}

// rangerDecision asks one of Ranger's cases. It returns the name of the policy that wins, if any, and the answer.
func rangerDecision(t *testing.T, admin *harness.Caller, test gjson.Result) (string, gjson.Result) {
	t.Helper()
	request, names := test.Get("request"), test.Get("request.resource.elements")
	table, user := fmt.Sprintf("lake.%s.%s", names.Get("database"), names.Get("table")), request.Get("user").String()
	columns, policyType := []string{}, "ROW_FILTER"
	if test.Get("dataMaskResult").Exists() {
		columns, policyType = []string{names.Get("column").String()}, "COLUMN_MASK"
	}
	for _, tag := range gjson.Get(request.Get("context.TAGS").String(), "#.type").Array() {
		column := "COLUMN " + table + "." + columns[0]
		admin.RegisterObjects(harness.Ref("TABLE "+table, harness.Columns(columns[0]+" varchar")))
		admin.Tag(column, tag.String())
	}
	subject := M{"user": user, "groups": harness.Strings(request.Get("userGroups")), "attributes": test.Get("userAttributes." + user).Value()}
	answer := admin.Ask("dataAccess", M{"table": table, "columns": columns, "subject": subject},
		"allowed rowFilter masks { maskType expression } trace { outcome policy { name policyType } }")
	harness.Is(t, answer.Get("allowed"), "true")
	for _, step := range answer.Get("trace").Array() {
		if step.Get("outcome").String() == "APPLIED" && step.Get("policy.policyType").String() == policyType {
			return step.Get("policy.name").String(), answer
		}
	}
	return "", answer
}

func TestRangersOwnDecisionsPickItsPolicyUnlessOverrideMeetsATag(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	masks := map[string]string{"MASK": "REDACT", "SHUFFLE": "NULLIFY", "CUSTOM": "CUSTOM"}
	var differences []string
	asked := 0
	for _, file := range []string{"hive_mask_filter", "hive_mask_filter_with_req_expressions", "tag_hive_mask"} {
		path := harness.OutsideData(t, filepath.Join("ranger", "test_policyengine_"+file+".json"))
		suite, admin := gjson.Parse(readForeign(t, path)), server.NewLake(t)
		admin.Register("CATALOG lake")
		admin.Allow("@public", "CATALOG lake", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
		admin.Run(t, "apply", path, "--catalog", "lake").Succeeded(t)
		for i, test := range suite.Get("tests").Array() {
			asked++
			want := gjson.Parse(cmp.Or(test.Get("dataMaskResult").Raw, test.Get("rowFilterResult").Raw))
			theirs := suite.Get(fmt.Sprintf("[policies,tagPolicyInfo.tagPolicies]|@flatten|#(id==%d).name", want.Get("policyId").Int())).String()
			ours, answer := rangerDecision(t, admin, test)
			switch info := want.Get("additionalInfo"); {
			case ours != theirs:
				differences = append(differences, fmt.Sprintf("%s %d: %q, not policy %s", file, i+1, ours, want.Get("policyId")))
			case test.Get("rowFilterResult").Exists():
				harness.Equal(t, strings.Trim(answer.Get("rowFilter").String(), "()"), info.Get("filterExpr").String())
			default:
				harness.Equal(t, answer.Get("masks.0.maskType").String(), masks[info.Get("maskType").String()])
				beforeHivesFunction, _, _ := strings.Cut(info.Get("maskedValue").String(), "mask_show_last_n")
				harness.Holds(t, answer.Get("masks.0.expression").String(), strings.ReplaceAll(beforeHivesFunction, "{col}", `"ssn"`))
			}
		}
	}
	harness.Equal(t, asked, 27)
	harness.Are(t, differences, `tag_hive_mask 3: "RESTRICTED", not policy 104`)
}
