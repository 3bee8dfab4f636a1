package harness

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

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
