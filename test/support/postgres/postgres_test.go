package postgres_test

import (
	"testing"

	"github.com/precept-gql/precept/test/support/postgres"
)

func TestMain(m *testing.M) {
	defer postgres.Stop()
	m.Run()
}

func gives(t *testing.T, url, sql, want string) {
	t.Helper()
	if got := postgres.Exec(t, url, sql); got != want {
		t.Fatalf("%s gave %q, want %q", sql, got, want)
	}
}

func TestEachTestHasADatabaseOfItsOwnUntilItEnds(t *testing.T) {
	kept := postgres.URL(t)
	const count = `SELECT count(*) FROM pg_database WHERE datname LIKE 'test\_%'`
	t.Run("another", func(t *testing.T) {
		postgres.Exec(t, postgres.URL(t), "CREATE TABLE elsewhere ()")
		gives(t, kept, "SELECT to_regclass('elsewhere') IS NULL", "t")
		gives(t, kept, count, "2")
	})
	gives(t, kept, count, "1")
	gives(t, kept, "SHOW listen_addresses", "127.0.0.1")
}
