package cli

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestVersionNamesTheBuildAndTheStoredFormat(t *testing.T) {
	printed := run(t, "version").Succeeded(t)
	want := fmt.Sprintf(`^precept (devel|\d+\.\d+\.\d+\S*) \(stored format %d, go.+, \w+/\w+\)\n$`, store.Format)
	if !regexp.MustCompile(want).MatchString(printed) {
		t.Fatalf("%q does not match %s", printed, want)
	}
	harness.Equal(t, run(t, "--version").Succeeded(t), printed)
}

// Install scripts and images often have such a variable, which must not be read as --version.
func TestAVersionVariableIsNoFlag(t *testing.T) {
	command := harness.Command(t, "schema")
	command.Env = append(command.Env, "PRECEPT_VERSION=1.2.3")
	harness.Holds(t, harness.Finish(t, command).Succeeded(t), "type Metalake")
}
