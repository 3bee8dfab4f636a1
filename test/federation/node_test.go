// Package federation_test runs Precept against the JavaScript tools that its users have: Apollo's
// gateway and client, the GraphQL over HTTP audit and GraphQL Code Generator.
package federation_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

type M = harness.M

func TestMain(m *testing.M) { harness.Main(m) }

// example returns the folder of the example, whose package.json also holds what these tests need.
func example(t *testing.T) string {
	t.Helper()
	return filepath.Join(harness.Root(t), "examples", "federation")
}

// node prepares a run of Node.js in the example's folder. It skips the test without Node.js or the packages.
func node(t *testing.T, arguments ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("this test needs Node.js 20.19 or later on PATH; then run `npm ci` in examples/federation")
	}
	// A development dependency, so `npm ci --omit=dev` does not count.
	if _, err := os.Stat(filepath.Join(example(t), "node_modules", "graphql-http")); err != nil {
		t.Skip("this test needs npm packages: run `npm ci` in examples/federation")
	}
	command := exec.Command("node", arguments...)
	command.Dir = example(t)
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "PRECEPT_") && !strings.HasPrefix(variable, "GOFLAGS=") {
			command.Env = append(command.Env, variable)
		}
	}
	command.Env = append(command.Env, "APOLLO_TELEMETRY_DISABLED=true")
	return command
}

// script runs a file of testdata with JSON in $INPUT, and returns the JSON that it prints. The
// source goes through standard input, so that its imports resolve from the example's folder.
func script(t *testing.T, name string, input M) gjson.Result {
	t.Helper()
	command := node(t, "--input-type=module")
	source, err := os.Open(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	encoded, err := json.Marshal(input)
	if err != nil {
		t.Fatal(err)
	}
	command.Stdin, command.Env = source, append(command.Env, "INPUT="+string(encoded))
	output := harness.Finish(t, command).Succeeded(t)
	if !gjson.Valid(output) {
		t.Fatalf("%s did not print JSON:\n%s", name, output)
	}
	return gjson.Parse(output)
}

// lakehouse registers three of the example's four tables, and returns the metalake's owner. The
// group analysts may read the tables in lake.sales, and of the policies only retention.
func lakehouse(t *testing.T, server *harness.Server) *harness.Caller {
	t.Helper()
	admin := server.NewLake(t)
	admin.Register("TABLE lake.sales.orders", "TABLE lake.sales.customers", "TABLE lake.hr.salaries")
	admin.CreatePolicy("retention", M{"comment": "Thirty days"})
	admin.CreatePolicy("freshness", M{"comment": "Hourly"})
	admin.Attach("CATALOG lake", "retention")
	admin.Attach("TABLE lake.sales.orders", "freshness")
	admin.Allow("@analysts", "CATALOG lake", "USE_CATALOG")
	admin.Allow("@analysts", "SCHEMA lake.sales", "USE_SCHEMA", "SELECT_TABLE")
	admin.Allow("@analysts", "POLICY retention", "VIEW_POLICY")
	return admin
}
