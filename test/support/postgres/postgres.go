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
	"crypto/rand"
	"strings"
	"sync"
	"testing"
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
