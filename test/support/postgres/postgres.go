// Package postgres runs a real PostgreSQL server for tests, on the loopback interface.
// A test that needs it is skipped where PostgreSQL is not installed.
//
// The tests of a package share one server, which the package ends:
//
//	func TestMain(m *testing.M) {
//		defer postgres.Stop()
//		m.Run()
//	}
package postgres

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

var shared struct {
	sync.Mutex
	server *server
}

// URL returns the address of an empty UTF-8 database, with the name and password of a superuser.
// It starts the server if need be. The database is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	s, database := sharedServer(t), "test_"+strings.ToLower(rand.Text())
	if _, err := s.run(s.url(superuser), "CREATE DATABASE "+database); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, err := s.run(s.url(superuser), "DROP DATABASE "+database+" WITH (FORCE)"); err != nil {
			t.Error(err)
		}
	})
	return s.url(database)
}

// Psql returns the path of the server's own psql.
func Psql(t testing.TB) string {
	t.Helper()
	return find(t).program("psql")
}

// Exec runs SQL in a database, and returns the rows that it gives, one a line with bars between cells.
func Exec(t testing.TB, url, sql string) string {
	t.Helper()
	rows, err := sharedServer(t).run(url, sql)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// Stop ends the shared server and deletes its files.
func Stop() {
	shared.Lock()
	defer shared.Unlock()
	if shared.server != nil {
		shared.server.remove()
		shared.server = nil
	}
}

func sharedServer(t testing.TB) *server {
	t.Helper()
	installed := find(t)
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		s, err := start(installed)
		if err != nil {
			t.Fatalf("start PostgreSQL from %s: %v", installed, err)
		}
		shared.server = s
	}
	return shared.server
}

// Connect opens a connection until the test ends. With a user, it connects as that role, whose password is RolePassword.
func Connect(t testing.TB, url, user string) *pgx.Conn {
	t.Helper()
	config, err := pgx.ParseConfig(url)
	if err != nil {
		t.Fatal(err)
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	if user != "" {
		config.User = user
		config.Password = RolePassword
	}
	conn, err := pgx.ConnectConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) }) // the database is dropped next
	return conn
}

// RolePassword is for the login roles that tests make. Roles belong to the whole server, so each test needs names of its own.
var RolePassword = rand.Text()
