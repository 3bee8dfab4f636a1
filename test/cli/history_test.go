package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestHistoryShowsOnlyWhatEachVersionChanged(t *testing.T) {
	admin := harness.Start(t).NewLake(t)
	admin.CreatePolicy("keep")
	admin.Mutate("updatePolicy", M{"name": "keep", "enabled": false, "reason": "cost\x1b[2J",
		"content": M{"custom": M{"supportedObjectTypes": "TABLE", "customRules": M{"retentionDays": 7, "in": []string{"eu"}}}}})
	printed := regexp.MustCompile(` at \S+Z`).ReplaceAllString(admin.Run(t, "history", "KEEP").Succeeded(t), "")
	newest, oldest, _ := strings.Cut(printed, "version 1 by admin\n")
	harness.Equal(t, newest, `version 2 by admin: cost\x1b[2J
  - enabled: true
  + enabled: false
  + rules.in[0]: "eu"
  - rules.retentionDays: 30
  + rules.retentionDays: 7
`)
	harness.Holds(t, oldest, `  + name: "keep"`, "  + rules.retentionDays: 30")
	admin.As("ann").Run(t, "history", "keep").Failed(t, `no policy "keep"`)
}
