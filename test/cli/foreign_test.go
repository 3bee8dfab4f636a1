package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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

// publishedPolicy returns the one policy among the examples of a manual's page, which lies in a folder beside the outside data.
func publishedPolicy(t *testing.T, page string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(harness.OutsideData(t, ".."), "*", page)) // the pattern is well formed
	if len(paths) == 0 {
		t.Skipf("this test needs the outside file %s, in a folder beside that of PRECEPT_TEST_DATA", page)
	}
	text := readForeign(t, paths[0])
	var policies []string
	for _, start := range regexp.MustCompile(`\{\s*"name"`).FindAllStringIndex(text, -1) {
		var example json.RawMessage
		if json.NewDecoder(strings.NewReader(text[start[0]:])).Decode(&example) == nil && gjson.GetBytes(example, "policyType").Exists() {
			policies = append(policies, string(example))
		}
	}
	harness.Equal(t, len(policies), 1)
	return policies[0]
}

func TestGravitinosPublishedExampleAppliesAsItStandsAndKeepsAttachments(t *testing.T) {
	example := publishedPolicy(t, "000_ed4e66a324a44eb0.txt")
	admin := harness.Start(t).NewLake(t)
	admin.Register("CATALOG lake")
	applyForeign(t, admin, example).Succeeded(t)
	harness.Is(t, admin.Policy("retention_30d", "policyType enabled content { rules properties }"),
		`{"policyType": "CUSTOM", "enabled": true, "content": {"rules": {"retentionDays": 30}, "properties": {"owner": "platform"}}}`)
	admin.Attach("CATALOG lake", "retention_30d")
	applyForeign(t, admin, example).Succeeded(t)
	harness.Are(t, admin.Effective("CATALOG lake"), "retention_30d")
	harness.Is(t, admin.Policy("retention_30d", "version"), `{"version": 1}`)
}

func TestPublishedRowSecurityExampleAppliesAsItStandsAndFiltersRows(t *testing.T) {
	example := publishedPolicy(t, "003_78431442c0ae16cf.txt")
	admin := harness.Start(t).NewLake(t)
	admin.Register("TABLE delta.sales.customers")
	outcome := applyForeign(t, admin, example)
	outcome.Succeeded(t)
	harness.Holds(t, outcome.Stderr, "logLevel")
	filter := func(attributes M) string {
		return admin.Ask("dataAccess", M{"table": "delta.sales.customers", "subject": M{"user": harness.Admin, "attributes": attributes}}, "rowFilter").Get("rowFilter").String()
	}
	harness.Holds(t, filter(M{"region": []string{"EU", "US"}}), `"region" IN ('EU', 'US')`)
	harness.Equal(t, filter(M{}), "FALSE")
}

func TestForeignFileWithProblemsListsThemAllAndChangesNothing(t *testing.T) {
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
