// Package cli tests the commands, through the real binary.
package cli

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

func TestMain(m *testing.M) {
	defer postgres.Stop()
	harness.Main(m)
}

type M = harness.M

func run(t *testing.T, arguments ...string) harness.Outcome {
	t.Helper()
	return harness.Finish(t, harness.Command(t, arguments...))
}
