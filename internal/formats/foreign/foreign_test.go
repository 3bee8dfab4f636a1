package foreign_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/formats/document"
	"github.com/precept-gql/precept/internal/formats/foreign"
)

func parse(t *testing.T, text string) *document.Value {
	t.Helper()
	documents, problems := document.Parse([]byte(text))
	if len(documents) != 1 || len(problems) > 0 {
		t.Fatalf("%s\ndoes not parse: %v", text, problems)
	}
	return documents[0]
}

func convert(t *testing.T, text string) *foreign.Conversion {
	t.Helper()
	conversion, known := foreign.Convert(parse(t, text), foreign.Options{Catalog: "lake"})
	if !known {
		t.Fatalf("%s\nis not recognized", text)
	}
	return conversion
}

// converted returns the policies as they are sent, having checked that they are valid and give just these warnings.
func converted(t *testing.T, text string, warnings ...string) gjson.Result {
	t.Helper()
	conversion := convert(t, text)
	remarked(t, conversion.Problems)
	remarked(t, conversion.Warnings, warnings...)
	sent, err := json.Marshal(conversion.Policies)
	if err != nil {
		t.Fatal(err)
	}
	for _, policy := range conversion.Policies {
		if err := policy.Normalize(); err != nil {
			t.Errorf("policy %q: %v", policy.Name, err)
		}
	}
	return gjson.ParseBytes(sent)
}

// remarked checks that there is one remark for each text, which it holds when written as "line: message".
func remarked(t *testing.T, remarks []document.Remark, want ...string) {
	t.Helper()
	if len(remarks) != len(want) {
		t.Fatalf("got the remarks %+v, want %q", remarks, want)
	}
	for i, remark := range remarks {
		if got := fmt.Sprintf("%d: %s", remark.Line, remark.Message); !strings.Contains(got, want[i]) {
			t.Errorf("got the remark %q, want one with %q", got, want[i])
		}
	}
}

// is compares JSON with some YAML.
func is(t *testing.T, got gjson.Result, want string) {
	t.Helper()
	if diff := cmp.Diff(parse(t, "got: "+want).JSON(), parse(t, `{"got": `+got.Raw+"}").JSON()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestBundlesAndOtherFilesAreNotForeign(t *testing.T) {
	for _, text := range []string{
		`{version: 1}`,
		`{version: 1, policies: []}`,
		`{version: 1, policies: [{name: a, content: {custom: {}}}], tags: [{name: pii}]}`,
		`{version: 1, policies: [{name: a, policyType: CUSTOM, resources: {}, content: {}}]}`,
		`{version: 1, policyType: custom, policies: []}`,
		`{policies: [{name: a}]}`, `{name: a, content: {}}`, `[]`, `[1, {name: a}]`, `text`,
	} {
		if _, known := foreign.Convert(parse(t, text), foreign.Options{}); known {
			t.Errorf("%s was taken for another system's", text)
		}
	}
}

func TestRangerIsRecognizedInEachOfItsWrappings(t *testing.T) {
	policy := mask("version: 3", "", "dataMaskType: MASK")
	for _, wrapping := range []string{`%s`, `[%s]`, `{version: 1, policies: [%s]}`, `{metaDataInfo: {Host: a}, policies: [%s], totalCount: 0}`, `{serviceName: a, policyVersion: 9, policies: [%s]}`} {
		is(t, converted(t, fmt.Sprintf(wrapping, policy)).Get("#.name"), "[p]")
	}
}

func TestEveryProblemOfAListIsGivenWithItsLine(t *testing.T) {
	remarked(t, convert(t, `- name: Keep
  policyType: custom
  enabled: "no"
  content:
    supportedObjectTypes: [table, tabel]
    customRule: {}
- just text
- name: keep
  policyType: ACCESS_CONTROL
  scopeType: COLUMN
  scopeEntities: [a.b.c.d]
  rules: []
`).Problems,
		`3: policy "Keep": enabled must be true or false, not text`, `5: policy "Keep": "tabel" is not a type`, `6: policy "Keep": the key "customRule" is unknown`,
		`7: the entry must be a mapping`, `8: policy "keep": the policy on line 1 has this name too`, `10: policy "keep": scopeType "COLUMN" has no counterpart`)
}

// Each value of each format is replaced by one of every other kind.
func TestAValueOfTheWrongKindIsNeverPassedOver(t *testing.T) {
	for _, text := range []string{
		`{name: a, comment: b, policyType: system_iceberg_encryption, enabled: true, content: {schemaVersion: 1, required: true, allowedKeys: [{provider: a, keyId: b}]}}`,
		`{name: a, policyType: ACCESS_CONTROL, scopeType: TAG, scopeEntities: [a], rules: [{order: 1, parameters: {attribute: a, column: b}}], enforcementActions: [{actionType: MASK, parameters: {columns: [a]}}]}`,
		`{serviceName: a, policies: [` + mask("isEnabled: true", "roles: [a]", `dataMaskType: CUSTOM, valueExpr: "1"`) + `]}`,
	} {
		root := parse(t, text)
		var visit func(v *document.Value)
		visit = func(v *document.Value) {
			original := *v
			for _, other := range parse(t, `[true, 7, text, [a], {a: b}]`).Items {
				if v != root && v != root.Get("serviceName") && other.Kind != original.Kind {
					*v = *other
					if conversion, known := foreign.Convert(root, foreign.Options{Catalog: "lake"}); known && len(conversion.Problems) == 0 {
						t.Errorf("%s passes", root.JSON())
					}
				}
			}
			*v = original
			for _, item := range v.Items {
				visit(item)
			}
			for _, member := range v.Members {
				visit(member.Value)
			}
		}
		visit(root)
	}
}
