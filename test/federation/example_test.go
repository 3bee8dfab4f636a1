package federation_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

// A running is the example, started.
type running struct {
	gateway, precept string // URLs
	printed          string
	stop             func()
}

// startCommand prepares what `npm start` runs. Without npm in between, a signal is sure to reach it.
func startCommand(t *testing.T, environment ...string) *exec.Cmd {
	t.Helper()
	manifest, err := os.ReadFile(filepath.Join(example(t), "package.json"))
	if err != nil {
		t.Fatal(err)
	}
	command := node(t, strings.Fields(strings.TrimPrefix(gjson.GetBytes(manifest, "scripts.start").String(), "node "))...)
	command.Env = append(append(command.Env, "PORT=0"), environment...)
	return command
}

var announced = regexp.MustCompile(`(?s)The gateway is at (\S+)/ and Precept at (\S+)/graphql.*Ctrl-C`)

// start runs the example until the test ends.
func start(t *testing.T, environment ...string) running {
	t.Helper()
	var output harness.Output
	command, exited := startCommand(t, environment...), make(chan struct{})
	command.Stdout, command.Stderr = &output, &output
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = command.Wait() // an early end is reported below, with the output
		close(exited)
	}()
	stop := func() {
		_ = command.Process.Signal(syscall.SIGTERM) // it may have ended already
		<-exited
	}
	t.Cleanup(stop)
	harness.Eventually(t, "the example is ready", func() bool {
		select {
		case <-exited:
			t.Fatalf("the example ended:\n%s", output.String())
		default:
		}
		return announced.MatchString(output.String())
	})
	urls := announced.FindStringSubmatch(output.String())
	return running{gateway: urls[1], precept: urls[2], printed: output.String(), stop: stop}
}

// as returns the bearer of a token, calling the gateway.
func (r running) as(t *testing.T, token string) *harness.Caller {
	return (&harness.Caller{Server: &harness.Server{URL: r.gateway}, Token: token}).In(t)
}

func TestExampleStartsItsOwnPreceptAndPrintsCommandsThatWork(t *testing.T) {
	t.Parallel()
	harness.NeedPrograms(t, "sh", "curl")
	temporary := t.TempDir()
	elsewhere := filepath.Join(temporary, "another-servers-data")
	harness.Binary(t) // compiles all that the example builds, so that it only has to link
	started := start(t, "GOFLAGS=-ldflags=-s", "TMPDIR="+temporary, "PRECEPT_DATA_DIR="+elsewhere)

	var inherited []string
	for _, line := range regexp.MustCompile(`(?m)^  curl .*`).FindAllString(started.printed, -1) {
		answer := gjson.Parse(harness.Finish(t, exec.Command("sh", "-c", line)).Succeeded(t))
		harness.Equal(t, answer.Get("errors").Raw, "")
		inherited = append(inherited, answer.Get(`data.tables.0.governance.effectivePolicies.#(name=="retention_30d").inherited`).Raw)
	}
	harness.Are(t, inherited, "true", "true", "") // the admin, an analyst, a stranger

	started.stop()
	for _, url := range []string{started.gateway, started.precept} {
		harness.Holds(t, url, "http://127.0.0.1:")
		if connection, err := net.Dial("tcp", strings.TrimPrefix(url, "http://")); err == nil {
			connection.Close()
			t.Errorf("%s still listens after the example has ended", url)
		}
	}
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("the example left %v behind (%v)", left, err)
	}
}

func TestExampleNamesWhatKeepsItFromStarting(t *testing.T) {
	t.Parallel()
	wrongPath := harness.Start(t).URL + "/nowhere"
	for variable, words := range map[string][]string{
		"PORT=many":                  {"PORT", `"many"`},
		"PRECEPT_URL=127.0.0.1:8090": {"PRECEPT_URL", "http://"},
		"PRECEPT_URL=" + wrongPath:   {wrongPath, "404"},
		"PATH=" + t.TempDir():        {"install Go", "PRECEPT_URL"},
	} {
		harness.Finish(t, startCommand(t, variable)).Failed(t, words...)
	}
}
