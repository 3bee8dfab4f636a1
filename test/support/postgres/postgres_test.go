package postgres_test

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

func TestMain(m *testing.M) {
	defer postgres.Stop()
	harness.Main(m)
}

func TestEachTestHasADatabaseOfItsOwnUntilItEnds(t *testing.T) {
	kept := postgres.URL(t)
	const count = `SELECT count(*) FROM pg_database WHERE datname LIKE 'test\_%'`
	t.Run("another", func(t *testing.T) {
		postgres.Exec(t, postgres.URL(t), "CREATE TABLE elsewhere ()")
		harness.Equal(t, postgres.Exec(t, kept, "SELECT to_regclass('elsewhere') IS NULL"), "t")
		harness.Equal(t, postgres.Exec(t, kept, count), "2")
	})
	harness.Equal(t, postgres.Exec(t, kept, count), "1")
	harness.Equal(t, postgres.Exec(t, kept, "SHOW listen_addresses"), "127.0.0.1")
}
