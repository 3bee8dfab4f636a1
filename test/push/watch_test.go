package push

import (
	"strings"
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

func TestWatchFollowsPoliciesMembersAndDroppedViews(t *testing.T) {
	t.Parallel()
	s, role := withAnn(t)
	s.watch()
	s.setRegion("sue", "US")
	s.addUser("sue")
	s.comesToRead("sue", second)
	s.exec("DROP VIEW sales_governed.people")
	s.comesToRead("ann", first)
	s.exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'precept' AND datname = current_database()")
	s.admin.Mutate("deleteMetalakeRole", M{"name": role})
	s.comesToRead("ann", "")
}

func TestReaderWhoHoldsAViewCannotKeepAccess(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	holder := postgres.Connect(t, s.url, s.prefix+"ann")
	s.run(holder, "BEGIN; TABLE sales_governed.people")
	s.setRegion("ann", "US")
	harness.Holds(t, s.push(1, "--lock-timeout", "50ms"), "--lock-timeout", "Nothing was changed")
	s.reads("ann", everyone, first)

	log, _ := s.watch()
	harness.Eventually(t, "the watch gives way", func() bool { return strings.Contains(log.String(), "reads nothing until") })
	harness.Equal(t, s.rows(holder, everyone), "")
	s.run(holder, "COMMIT")
	s.comesToRead("ann", second)
}

func TestAPushThatLosesADeadlockChangesNothingAndSaysWhy(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	s.exec("CREATE TABLE sales.more AS TABLE sales.people; CREATE TABLE sales.other AS TABLE sales.people")
	s.sync()
	s.push(0)
	s.setRegion("ann", "US")
	// Whoever looks for the deadlock first is the one that is ended.
	s.exec("ALTER ROLE @@ann SET deadlock_timeout = '5min'")
	reader := postgres.Connect(t, s.url, s.prefix+"ann")
	s.run(reader, "BEGIN; TABLE sales_governed.people")
	gate := postgres.Connect(t, s.url, s.prefix+"ann")
	s.run(gate, "BEGIN; TABLE sales_governed.other")
	awaitWaiterFor := func(view string) {
		waiters := "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'sales_governed." + view + "'::regclass" +
			" AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
		harness.Eventually(t, "someone waits for "+view, func() bool { return s.rows(s.db, waiters) == "(1)" })
	}

	printed := &harness.Output{}
	command := s.admin.Command(t, s.pushArguments("--lock-timeout", "1m")...)
	command.Stderr = printed
	harness.Equal(t, command.Start(), nil)
	awaitWaiterFor("other")
	read := make(chan string, 1)
	go func() { read <- s.rows(reader, "SELECT id, email FROM sales_governed.more") }()
	awaitWaiterFor("more")
	s.run(gate, "COMMIT")

	harness.Equal(t, command.Wait() != nil, true)
	harness.Holds(t, printed.String(), "40P01", "try again", "Nothing was changed")
	harness.Equal(t, <-read, first)
	s.run(reader, "COMMIT")
	s.push(0)
	s.reads("ann", everyone, second)
}

func (s *shop) require(condition string) {
	s.admin.Enforce("time", "CATALOG shop", harness.Control(M{"requirements": M{"name": "r", "test": M{"condition": condition}}}))
}

func TestAccessEndsAtItsTimeWithoutAPush(t *testing.T) {
	t.Parallel()
	// The server's clock stands still, so the answer is the same however slow the test is.
	start := time.Now()
	s := newShop(t, harness.Start(t, func(s *harness.Settings) { s.Now = func() time.Time { return start } }), people, "ann", "sue")
	s.admin.Allow("@public", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	s.require("user.name.endsWith('ann') && now < timestamp('" + start.Add(time.Second).Format(time.RFC3339Nano) + "')")
	s.push(0)
	harness.Equal(t, s.rows(s.db, "SELECT ends[1] < 'infinity', leased FROM precept_push.views"), "(t,{f})")
	s.comesToRead("ann", "")

	s.admin.Mutate("updatePolicy", M{"name": "time", "content": harness.Control(M{"requirements": M{"name": "r",
		"test": M{"condition": "timestamp('2999-01-01T00:00:00Z') > now"}}})["content"]})
	s.push(0)
	s.reads("sue", "SELECT id FROM sales_governed.people", "(1) (2)")
}

func TestAnswerThatReadsTheClockHoldsOnlyWhileItIsRenewed(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	s.require("now.getHours() < 24")
	s.push(0)
	s.reads("ann", everyone, "")
	_, stop := s.watch()
	s.comesToRead("ann", first)
	lease := s.rows(s.db, "TABLE precept_push.lease")
	harness.Eventually(t, "it is renewed", func() bool { return s.rows(s.db, "TABLE precept_push.lease") != lease })
	stop()
	s.comesToRead("ann", "")
}

func TestMembershipEndsInTheViewsWithoutAPush(t *testing.T) {
	t.Parallel()
	start := time.Now()
	s := newShop(t, harness.Start(t, func(s *harness.Settings) { s.Now = func() time.Time { return start } }), people, "ann", "sue")
	for _, user := range []string{"ann", "sue"} {
		role := s.admin.Allow(s.prefix+user, "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
		s.admin.Mutate("assignMetalakeRole", M{"role": role, "membersToAdd": harness.Principal(s.prefix + user), "expiresAt": start.Add(time.Second)})
	}
	// Another role gives sue the same, so the end of the first takes nothing from her.
	s.admin.Allow(s.prefix+"sue", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	s.push(0)
	s.comesToRead("ann", "")
	s.reads("sue", "SELECT id FROM sales_governed.people", "(1) (2)")
}
