package federation_test

import (
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestEveryMustAndShouldOfGraphQLOverHTTPHolds(t *testing.T) {
	t.Parallel()
	ran := map[string]int{}
	for _, audit := range script(t, "audit.js", M{"url": harness.Start(t).URL + "/graphql"}).Array() {
		level, _, _ := strings.Cut(audit.Get("name").String(), " ")
		ran[level]++
		if audit.Get("status").String() == "ok" {
			continue
		}
		report := t.Errorf
		if level == "MAY" {
			report = t.Logf
		}
		report("%s: %s", audit.Get("name"), audit.Get("reason"))
	}
	t.Logf("audits: %v", ran)
	if ran["MUST"] == 0 || ran["SHOULD"] == 0 {
		t.Fatalf("the audit has no MUST or no SHOULD: %v", ran)
	}
}
