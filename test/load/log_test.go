package load

import (
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestUserWhoFillsTheLogIsRefusedAlone(t *testing.T) {
	t.Parallel()
	still := time.Now()
	admin := harness.Start(t, func(s *harness.Settings) {
		s.Audit.KiBPerSecond = 2
		s.Now = func() time.Time { return still }
	}).NewLake(t)
	admin.RegisterTables("lake", 1)
	admin.Allow("@public", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	admin.Enforce("logged", "CATALOG lake", harness.Control(nil, "LOG"))
	thousand := listOf(1000, func(int) M { return M{"operation": "READ", "object": harness.Ref("TABLE " + tableName(0))} })

	for asker, subject := range map[*harness.Caller]M{admin.As("ann"): nil, admin: {"user": "eve"}} {
		input := M{"requests": thousand, "subject": subject}
		asker.Ask("accessDecisions", input, "allowed")
		asker.Refused(catalog.Unavailable, "2 KiB of access log a second").Ask("accessDecisions", input, "allowed")
	}
	harness.Equal(t, reads(admin.As("bob"), 0), true)
	admin.Ask("accessDecisions", M{"requests": thousand, "subject": M{"user": "sam"}}, "allowed")
	logged := admin.Lake(`accessLog(first: 1000, filter: {user: "ann"}) { nodes { user } pageInfo { hasNextPage } }`)
	harness.Is(t, logged.Get("[accessLog.nodes.#,accessLog.pageInfo.hasNextPage]"), "[1000, false]")
}
