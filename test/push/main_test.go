// Package push tests `precept push`, through the real binary and on a real PostgreSQL.
package push

import (
	"crypto/rand"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

func TestMain(m *testing.M) {
	defer postgres.Stop()
	harness.Main(m)
}

type M = harness.M

// A shop is a database that is synced as the catalog shop. In its SQL, @@ stands for the prefix of its roles.
type shop struct {
	*testing.T
	url, prefix string
	db          *pgx.Conn
	admin       *harness.Caller
	sessions    map[string]*pgx.Conn
}

const people = `CREATE SCHEMA sales; CREATE TABLE sales.people (id int PRIMARY KEY, region varchar(8), email varchar(40), note text);
	INSERT INTO sales.people VALUES (1, 'EU', 'a@example.org', '10'), (2, 'US', 'b@example.org', 'hidden')`

func newShop(t *testing.T, server *harness.Server, schema string, users ...string) *shop {
	s := &shop{T: t, url: postgres.URL(t), prefix: "r" + strings.ToLower(rand.Text()[:8]) + "_", admin: server.NewLake(t), sessions: map[string]*pgx.Conn{}}
	s.db = postgres.Connect(t, s.url, "")
	s.exec("CREATE ROLE @@readers; " + schema)
	for _, user := range users {
		s.addUser(user)
	}
	s.sync()
	return s
}

// withAnn has a user who reads her own region of sales.people, with the email redacted.
func withAnn(t *testing.T) (s *shop, role string) {
	s = newShop(t, harness.Start(t), people, "ann")
	role = s.admin.Allow("@"+s.prefix+"readers", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE", "SELECT_VIEW")
	s.setRegion("ann", "EU")
	s.admin.Enforce("own", "SCHEMA shop.sales", harness.Filter("@public", "region IN (${user.region})"))
	s.admin.Enforce("hide", "CATALOG shop", harness.Mask("@public", "REDACT", M{"columns": "email"}))
	s.push(0)
	return s, role
}

const (
	everyone = "SELECT id, email FROM sales_governed.people"
	first    = "(1,x@xxxxxxx.xxx)"
	second   = "(2,x@xxxxxxx.xxx)"
)

func (s *shop) addUser(user string) {
	s.exec("CREATE USER " + sql.Quote(s.prefix+user) + " PASSWORD '" + postgres.RolePassword + "' IN ROLE @@readers")
}

func (s *shop) setRegion(user, region string) {
	s.admin.Mutate("setMetalakeUser", M{"name": s.prefix + user, "attributes": M{"region": region}})
}

func (s *shop) run(conn *pgx.Conn, statements string) {
	s.Helper()
	if _, err := conn.Exec(s.Context(), strings.ReplaceAll(statements, "@@", s.prefix)); err != nil {
		s.Fatal(statements, ": ", err)
	}
}

func (s *shop) exec(statements string) {
	s.Helper()
	s.run(s.db, statements)
}

func (s *shop) sync() { s.admin.Run(s, "sync", s.url, "--catalog", "shop").Succeeded(s) }

func (s *shop) pushArguments(flags ...string) []string {
	return append([]string{"push", s.url, "--catalog", "shop", "--readers", s.prefix + "readers"}, flags...)
}

// push must end with the code. It returns all that was printed, without the prefix of roles.
func (s *shop) push(code int, flags ...string) string {
	s.Helper()
	outcome := s.admin.Run(s, s.pushArguments(flags...)...)
	if outcome.Code != code {
		s.Fatalf("the push ended with %d, not %d:\n%s%s", outcome.Code, code, outcome.Stdout, outcome.Stderr)
	}
	return strings.ReplaceAll(outcome.Stdout+outcome.Stderr, s.prefix, "")
}

// watch runs until the test ends, or stop is called.
func (s *shop) watch() (log *harness.Output, stop func()) {
	log = &harness.Output{}
	command := s.admin.Command(s, s.pushArguments("--watch")...)
	command.Stderr = log
	if err := command.Start(); err != nil {
		s.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		harness.Equal(s, command.Wait(), nil)
	})
	s.Cleanup(stop)
	return log, stop
}

func (s *shop) session(user string) *pgx.Conn {
	if s.sessions[user] == nil {
		s.sessions[user] = postgres.Connect(s, s.url, s.prefix+user)
	}
	return s.sessions[user]
}

// rows returns the rows of a query in order, or the error.
func (s *shop) rows(conn *pgx.Conn, query string) string {
	var text string
	err := conn.QueryRow(s.Context(), "SELECT coalesce(string_agg(q::text, ' ' ORDER BY q::text), '') FROM ("+query+") q").Scan(&text)
	if err != nil {
		return "failed: " + err.Error()
	}
	return text
}

// read takes a view that is not there for one without rows.
func (s *shop) read(user, query string) string {
	text := s.rows(s.session(user), query)
	if strings.HasSuffix(text, "(SQLSTATE 42P01)") {
		return ""
	}
	return text
}

func (s *shop) reads(user, query, want string) {
	s.Helper()
	harness.Equal(s, s.read(user, query), want)
}

func (s *shop) comesToRead(user, want string) {
	s.Helper()
	harness.Eventually(s, user+" reads "+want, func() bool { return s.read(user, everyone) == want })
}
