package engines_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestAServerThatChecksNoSQLNeverLoadsTheParser(t *testing.T) {
	t.Parallel()
	// Other tests load the parser, so this one runs again in a process of its own.
	if os.Getenv("PRECEPT_TEST_ALONE") == "" {
		alone := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
		alone.Env = append(os.Environ(), "PRECEPT_TEST_ALONE=1")
		harness.Holds(t, harness.Finish(t, alone).Stdout, "--- PASS: "+t.Name())
		return
	}
	server := harness.Start(t, func(s *harness.Settings) { s.LazyParser = true })
	l := lake{database: database{catalog: "lake"}, admin: server.NewLake(t)}
	people := table{schema: "hr", name: "people"}
	l.admin.RegisterObjects(harness.Ref("TABLE lake.hr.people", harness.Columns("ssn text")))
	l.mask(people, "HASH", "", "ssn")
	harness.Holds(t, l.admin.Ask("dataAccess", harness.M{"table": "lake.hr.people"}, "masks { expression }").Raw, "sha256")
	harness.Equal(t, sql.ParserLoaded(), false)

	l.filter(people, "ssn IS NULL")
	harness.Equal(t, sql.ParserLoaded(), true)
}
