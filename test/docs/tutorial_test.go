package docs

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// tutorial is the page whose examples depend on each other, and so run in one shell.
const tutorial = "tutorial.md"

// endOfStep is printed after each example, to tell their outputs apart.
const endOfStep = "--- end of step ---"

// The page is typed into one shell, from its build command on. Only the port differs from the reader's.
func TestTheTutorialPrintsWhatItShows(t *testing.T) {
	harness.NeedPrograms(t, "bash", "curl", "go")
	url := "http://" + freeAddress(t)
	steps := shellExample.FindAllStringSubmatch(strings.ReplaceAll(readPage(t, tutorial), defaultURL, url), -1)
	if len(steps) == 0 {
		t.Fatal("the tutorial has no commands")
	}

	// The trap ends the server if a step fails before the page stops it.
	session := "exec 2>&1\ntrap 'for job in $(jobs -pr); do kill $job; done' EXIT\n"
	for _, step := range steps {
		session += step[1] + "echo '" + endOfStep + "'\n"
	}
	session += "jobs -r\n"

	command := exec.Command("bash", "-e", "-o", "pipefail", "-c", session)
	command.Dir = harness.Root(t)
	command.Env = newcomersEnvironment(t, url)
	outcome := harness.Finish(t, command)
	if outcome.Code != 0 {
		t.Fatalf("the tutorial ended with %d:\n%s", outcome.Code, outcome.Stdout)
	}

	printed := strings.Split(outcome.Stdout, endOfStep+"\n")
	for i, step := range steps {
		commands, shown := step[1], step[2]
		if printed[i] != shown {
			t.Errorf("%s\nprinted:\n%s\nbut the page shows:\n%s", commands, printed[i], shown)
		}
	}
	if running := printed[len(steps)]; running != "" {
		t.Errorf("the tutorial leaves this running:\n%s", running)
	}
}

// newcomersEnvironment has Go's settings, and of Precept's only the address to use in place of the default.
func newcomersEnvironment(t *testing.T, url string) []string {
	var variables []string
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "PRECEPT_") {
			variables = append(variables, variable)
		}
	}
	return append(variables,
		"PRECEPT_URL="+url,
		"PRECEPT_LISTEN="+strings.TrimPrefix(url, "http://"),
		"TMPDIR="+t.TempDir(),
		"GOFLAGS=", // The flags of the test run, such as -race, are not for the product.
		"no_proxy=127.0.0.1",
	)
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	return address
}

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.Root(t), "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
