package guard

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// listItems need no type policy. They occur only in lists, which a cache replaces whole, and have
// no `name` that an application's `dataIdFromObject` could take for a key.
var listItems = []string{
	"AccessDecision", "AccessLogEntry", "AccessReviewRow", "AppliedMask", "ColumnMaskRule", "EnforcementAction", "EvaluationStep",
	"GovernanceFinding", "GroupedAnswer", "GroupedMask", "GroupedTable",
	"KmsKey", "MetadataFacetCount", "PolicySource", "PrivilegeGrant", "ProtectedObject", "RowFilterRule", "SimulatedAccess", "SimulatedObject", "TagAttachment",
}

// typePolicies returns the types that the example's cache settings name. It reads them as text, and so needs no Node.js.
func typePolicies(t *testing.T) []string {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(harness.Root(t), "examples", "federation", "type-policies.js"))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, match := range regexp.MustCompile(`(?m)^  ([A-Z]\w*):`).FindAllSubmatch(source, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

func (d definition) has(field string) bool {
	return slices.ContainsFunc(d.Fields, func(f member) bool { return f.Name == field })
}

func TestEveryTypeWithoutAnIDHasATypePolicy(t *testing.T) {
	t.Parallel()
	served := introspect(t)
	covered := append([]string{"Query", "Mutation", "Subscription", "_Service"}, listItems...)
	for _, name := range typePolicies(t) {
		covered = append(covered, served.objects(name)...) // an interface passes its policy on
	}
	for name, d := range served {
		exempt := d.Kind != "OBJECT" || d.has("id") || strings.HasSuffix(name, "Edge") || strings.HasSuffix(name, "Payload")
		if !exempt && !slices.Contains(covered, name) {
			t.Errorf("%s has no id: add it to examples/federation/type-policies.js, or to `listItems` in cache_test.go", name)
		}
	}
}

func TestTypesWithoutATypePolicyAreNamelessListItems(t *testing.T) {
	t.Parallel()
	served := introspect(t)
	for _, name := range listItems {
		if served[name].Kind != "OBJECT" || served[name].has("name") {
			t.Errorf("%s is not an object type without a name: take it out of `listItems`", name)
		}
	}
	for name, d := range served {
		for _, field := range d.Fields {
			inList := strings.HasPrefix(field.Type.String(), "[") || strings.HasSuffix(name, "Edge")
			if item := field.Type.named(); slices.Contains(listItems, item) && !inList {
				t.Errorf("%s.%s has a %s outside a list: give that type a policy in examples/federation/type-policies.js", name, field.Name, item)
			}
		}
	}
}
