package harness

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/precept-gql/precept/internal/store/mongotest"
)

var built struct {
	once sync.Once
	dir  string
	err  error
}

// Main runs a package's tests, and then ends the servers and removes the binary that they shared.
func Main(m *testing.M) {
	defer mongotest.Stop()
	defer func() { _ = os.RemoveAll(built.dir) }()
	m.Run()
}

// Root returns the folder of the module.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above the working folder (%v)", err)
	return ""
}

// OutsideData returns the path of a file that is no part of the project, and skips the test where
// it is absent. Such files are in the folder that PRECEPT_TEST_DATA names, or in shared/data beside the module.
func OutsideData(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("PRECEPT_TEST_DATA")
	if dir == "" {
		dir = filepath.Join(Root(t), "..", "shared", "data")
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("this test needs the outside file %s: put it in a folder, and name that in PRECEPT_TEST_DATA", name)
	}
	return path
}

// Binary builds the command once for the package, whose TestMain must call Main.
func Binary(t testing.TB) string {
	t.Helper()
	root := Root(t)
	built.once.Do(func() {
		if built.dir, built.err = os.MkdirTemp("", "precept-binary-"); built.err != nil {
			return
		}
		build := exec.Command("go", "build", "-ldflags=-s -w", "-o", built.dir, "./cmd/precept")
		// The flags of the test run, such as -race, are not for the product.
		build.Dir, build.Env = root, append(os.Environ(), "GOFLAGS=")
		if output, err := build.CombinedOutput(); err != nil {
			built.err = fmt.Errorf("%w\n%s", err, output)
		}
	})
	if built.err != nil {
		t.Fatalf("building precept: %v", built.err)
	}
	return filepath.Join(built.dir, "precept")
}

// NeedPrograms skips the test unless the programs are on PATH.
func NeedPrograms(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("this test needs %s: install it, and put it on PATH", name)
		}
	}
}

// Command prepares a run of the binary in an empty folder, without the PRECEPT_ variables of the test's own environment.
func Command(t testing.TB, arguments ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(Binary(t), arguments...)
	command.Dir = t.TempDir()
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "PRECEPT_") {
			command.Env = append(command.Env, variable)
		}
	}
	return command
}

// An Outcome is what a command printed, and how it ended.
type Outcome struct {
	Stdout, Stderr string
	Code           int
}

// Finish runs a command to its end.
func Finish(t testing.TB, command *exec.Cmd) Outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatal(err)
		}
	}
	return Outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Succeeded returns the standard output, and fails the test if the command failed.
func (o Outcome) Succeeded(t T) string {
	t.Helper()
	if o.Code != 0 {
		t.Fatalf("the command failed with %d:\n%s%s", o.Code, o.Stdout, o.Stderr)
	}
	return o.Stdout
}

// Failed fails the test unless the command failed with a message that holds the words.
func (o Outcome) Failed(t T, words ...string) {
	t.Helper()
	if o.Code == 0 {
		t.Fatalf("the command succeeded:\n%s%s", o.Stdout, o.Stderr)
	}
	Holds(t, o.Stderr, words...)
}

// Command prepares a command that talks to the caller's server and metalake.
func (c *Caller) Command(t testing.TB, arguments ...string) *exec.Cmd {
	t.Helper()
	command := Command(t, arguments...)
	command.Env = append(command.Env, "PRECEPT_URL="+c.Server.URL, "PRECEPT_TOKEN="+c.Token, "PRECEPT_METALAKE="+c.Metalake)
	return command
}

// Run runs a command that talks to the caller's server and metalake.
func (c *Caller) Run(t testing.TB, arguments ...string) Outcome {
	t.Helper()
	return Finish(t, c.Command(t, arguments...))
}
