// Package sync tests `precept sync` and `precept classify`, through the real binary and on a real PostgreSQL.
package sync

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

func TestMain(m *testing.M) {
	defer postgres.Stop()
	harness.Main(m)
}

type M = harness.M

// A shop is a database that a metalake follows as the catalog shop, by a job that has only MANAGE_REGISTRY.
type shop struct {
	*testing.T
	url        string
	db         *pgx.Conn
	admin, job *harness.Caller
}

const people = `CREATE SCHEMA sales;
	CREATE TABLE sales.people (id int PRIMARY KEY, region text, email text, note text);
	INSERT INTO sales.people VALUES (1, 'EU', 'secret@example.org', 'a'), (2, 'US', 'secret@example.com', 'b');`

// newShop has the tags pii and unreviewed, which each null a column. Everyone may read everything.
func newShop(t *testing.T, server *harness.Server, schema string) *shop {
	s := &shop{T: t, url: postgres.URL(t), admin: server.NewLake(t)}
	var err error
	if s.db, err = pgx.Connect(t.Context(), s.url+"&default_query_exec_mode=simple_protocol"); err != nil {
		t.Fatal(err)
	}
	s.job = s.admin.As("job")
	s.admin.Allow("job", "METALAKE", "MANAGE_REGISTRY")
	s.admin.Allow("sam", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE", "SELECT_VIEW")
	for _, tag := range []string{"pii", "unreviewed"} {
		s.admin.CreateTag(tag)
		s.admin.Enforce("hide_"+tag, "TAG "+tag, harness.Mask("@public", "NULLIFY"))
	}
	s.after(schema, 0)
	return s
}

// withPeople also has sales.people, whose email is tagged.
func withPeople(t *testing.T) *shop {
	s := newShop(t, harness.Start(t), people)
	s.admin.Tag("COLUMN shop.sales.people.email", "pii")
	return s
}

func (s *shop) exec(statements string) {
	s.Helper()
	if _, err := s.db.Exec(s.Context(), statements); err != nil {
		s.Fatal(err)
	}
}

func (s *shop) sync(as *harness.Caller, flags ...string) harness.Outcome {
	return as.Run(s, append([]string{"sync", s.url, "--catalog", "shop"}, flags...)...)
}

// after changes the database and syncs it, which must end with the code. It returns all that was printed.
func (s *shop) after(statements string, code int, flags ...string) string {
	s.Helper()
	s.exec(statements)
	as := s.job
	if strings.Contains(strings.Join(flags, " "), "--tag-new") {
		as = s.admin
	}
	outcome := s.sync(as, flags...)
	if outcome.Code != code {
		s.Fatalf("after %s\nthe sync ended with %d, not %d:\n%s%s", statements, outcome.Code, code, outcome.Stdout, outcome.Stderr)
	}
	return outcome.Stdout + outcome.Stderr
}

// read returns the rows that sam gets through rewriteQuery, or why there is no query to run.
func (s *shop) read(query string) string {
	s.Helper()
	sam := s.admin.As("sam")
	answer := sam.Raw(sam.Operation("query", "rewriteQuery", M{"sql": query, "defaultCatalog": "shop", "defaultSchema": "sales"}, "sql reason"))
	rewritten := answer.Get("data.rewriteQuery.sql").Str
	if rewritten == "" {
		return "refused: " + answer.Get("errors.0.message").Str + answer.Get("data.rewriteQuery.reason").Str
	}
	// The database has a name of its own, so that tests can share a server.
	return s.rows(strings.ReplaceAll(rewritten, `"shop".`, ""))
}

func (s *shop) rows(query string) string {
	s.Helper()
	var text string
	err := s.db.QueryRow(s.Context(), "SELECT coalesce(string_agg(q::text, ' ' ORDER BY q::text), '') FROM ("+query+") q").Scan(&text)
	if err != nil {
		return "failed: " + err.Error()
	}
	return text
}

func (s *shop) reads(query, want string) {
	s.Helper()
	harness.Equal(s, s.read(query), want)
}

func saved(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
