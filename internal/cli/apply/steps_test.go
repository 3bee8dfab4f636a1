package apply

import (
	"fmt"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
)

const (
	mask   = `"name": "mask", "content": {"columnMask": {"masks": [{"audience": {"groups": ["public"]}, "maskType": "%s"}]}}`
	pay    = `{"type": "TABLE", "fullName": "c.hr.pay"}`
	grants = `"grants": [{"on": {"type": "TABLE", "name": "c.hr.pay"}, "privileges": ["SELECT_TABLE"], "effect": "%s"}]`
)

// sent returns each step's mode and bundle.
func sent(t *testing.T, stored, wanted string) (steps []string) {
	t.Helper()
	read := func(members string) *bundle.Bundle {
		b, err := decode(catalog.JSON(`{"version": 1, ` + members + `}`))
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	d := compare(read(wanted), read(stored), true, false)
	for _, s := range d.steps() {
		text, err := d.partFor(s).JSON()
		if err != nil {
			t.Fatal(err)
		}
		steps = append(steps, fmt.Sprintf("%s prune=%t %s", s.lists, s.prune, text))
	}
	return steps
}

func wantStep(t *testing.T, step string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(step, word) {
			t.Errorf("%s is missing from %s", word, step)
		}
	}
}

func TestPruningStepShowsTheServerALinkToWhatItWouldDelete(t *testing.T) {
	policies := `"policies": [{` + fmt.Sprintf(mask, "HASH") + `, "attachedTags": [{"tag": "pii"}]}]`
	steps := sent(t, `"tags": [{"name": "pii"}], `+policies, policies)
	wantStep(t, steps[len(steps)-1], "prune=true", `"attachedTags":[{"tag":"pii"}]`)
}

func TestRoleThatIsPrunedLosesItsGrantsFirstAndItsDenialsLast(t *testing.T) {
	steps := sent(t, fmt.Sprintf(`"roles": [{"name": "legacy", `+grants+`}, {"name": "barred", `+grants+`}]`, "ALLOW", "DENY"), `"roles": []`)
	if len(steps) != 2 {
		t.Fatalf("the steps are %q", steps)
	}
	wantStep(t, steps[0], "REMOVE", `"legacy"`, `"ALLOW"`)
	wantStep(t, steps[1], "prune=true", `"roles":[]`)
}

func TestNewAttachmentComesWithTheNewDefinitionAndStaysGlobalUntilThen(t *testing.T) {
	steps := sent(t, `"policies": [{`+fmt.Sprintf(mask, "NONE")+`, "global": true}]`,
		`"policies": [{`+fmt.Sprintf(mask, "HASH")+`, "attachedObjects": [`+pay+`]}]`)
	wantStep(t, steps[0], "c.hr.pay", `"HASH"`, `"global":true`)
	wantStep(t, steps[1], `"global":false`)
}
