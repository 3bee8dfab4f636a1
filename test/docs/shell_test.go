package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/cli/demo"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// mustRun are pages that would fall out of the test unnoticed if their examples came to need another program.
var mustRun = []string{"README.md", "bundles.md", "configuration.md", "feed.md", "gravitino.md", "import.md", "migrating.md"}

// Each page's examples run in order, in a folder with the files of testdata. One that starts
// no server of its own talks to a new demo, as its admin.
func TestShellExamplesRun(t *testing.T) {
	harness.NeedPrograms(t, "bash", "curl")
	for path, text := range pages(t) {
		name, _ := filepath.Rel(harness.Root(t), path)
		name = strings.TrimPrefix(name, "docs/")
		if name == tutorial {
			continue
		}
		t.Run(name, func(t *testing.T) {
			var reader *shell
			for _, s := range scripts(text) {
				if need := s.need(); need != "" {
					t.Logf("not run, as it needs %s: %.60s", need, s.statements[0])
					continue
				}
				if reader == nil {
					reader = newShell(t)
				}
				reader.run(s)
			}
			if reader == nil && slices.Contains(mustRun, name) {
				t.Error("none of the page's examples was run")
			}
		})
	}
}

// A shell is the terminal of someone who reads one page.
type shell struct {
	t    *testing.T
	dir  string
	demo *harness.Process // nil until an example needs it
}

func newShell(t *testing.T) *shell {
	s := &shell{t: t, dir: t.TempDir()}
	s.check(os.CopyFS(s.dir, os.DirFS("testdata")))
	authority := harness.NewAuthority(t)
	served := authority.Issue("precept")
	for name, path := range map[string]string{"server.pem": served.CertFile, "server.key": served.KeyFile, "engines-ca.pem": authority.CertFile} {
		s.check(os.Symlink(path, filepath.Join(s.dir, name)))
	}
	s.check(os.WriteFile(filepath.Join(s.dir, ".curlrc"), []byte("fail\nsilent\nshow-error\nnoproxy = *\n"), 0o600))
	return s
}

func (s *shell) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

var (
	serving      = regexp.MustCompile(`^(?:\w+=\S* +)*precept (serve|demo)\b`)
	announced    = regexp.MustCompile(`"msg":"listening".*?"address":"([^"]+)"`)
	absolutePath = regexp.MustCompile(`[ =<>]['"]?/[\w./-]*`)
	revision     = regexp.MustCompile(`--expected-revision \d+`)
)

func (s *shell) run(example script) {
	s.t.Helper()
	// Nothing can listen on port 0, so no command falls back on the default address.
	url, exports := "http://127.0.0.1:0", ""
	if !slices.ContainsFunc(example.statements, serving.MatchString) {
		url, exports = s.useDemo()
	}
	for _, text := range example.statements {
		text = s.localize(text, url)
		switch {
		case strings.HasPrefix(text, "export "):
			exports += text + "\n"
			s.finish(url, exports)
		case serving.MatchString(text):
			output, stop := s.start(url, exports, text, announced)
			defer stop()
			url = "http://" + announced.FindStringSubmatch(output)[1]
		case strings.HasPrefix(text, "curl -N"):
			if example.shown == "" {
				s.t.Fatalf("show the start of this stream in a text block after it: %s", text)
			}
			_, stop := s.start(url, exports, text, regexp.MustCompile(regexp.QuoteMeta(example.shown)))
			stop()
		default:
			if output := s.finish(url, exports+text); strings.Contains(text, "/graphql") && strings.Contains(output, `"errors"`) {
				s.t.Fatalf("%s\nfailed: %s", text, output)
			}
		}
	}
}

func (s *shell) useDemo() (url, exports string) {
	if s.demo == nil {
		s.demo = harness.Launch(s.t, s.t.TempDir(), "demo")
	}
	return s.demo.URL, "export PRECEPT_METALAKE=" + demo.Metalake + " PRECEPT_TOKEN=" + s.admin().Token +
		" PRECEPT_TOKEN_KEY_FILE='" + filepath.Join(s.demo.DataDir, "token.key") + "'\n"
}

func (s *shell) admin() *harness.Caller { return s.demo.Caller(s.t, demo.Metalake, harness.Admin) }

// localize moves a statement to free ports, the shell's folder and the demo's revision.
func (s *shell) localize(text, url string) string {
	text = listening.ReplaceAllString(strings.ReplaceAll(text, defaultURL, url), "${1}127.0.0.1:0")
	text = absolutePath.ReplaceAllStringFunc(text, func(found string) string {
		before, path, _ := strings.Cut(found, "/")
		s.check(os.MkdirAll(filepath.Join(s.dir, filepath.Dir(path)), 0o700))
		return before + "./" + path
	})
	return revision.ReplaceAllStringFunc(text, func(string) string {
		return "--expected-revision " + s.admin().Query(`{ metalake(name: "demo") { revision } }`, nil).Get("revision").String()
	})
}

func (s *shell) command(url, text string) *exec.Cmd {
	command := exec.Command("bash", "-e", "-o", "pipefail", "-c", text)
	command.Dir = s.dir
	command.Env = []string{
		"PATH=" + filepath.Dir(harness.Binary(s.t)) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + s.dir, "PRECEPT_URL=" + url, "PRECEPT_LISTEN=127.0.0.1:0",
	}
	return command
}

func (s *shell) finish(url, text string) string {
	s.t.Helper()
	outcome := harness.Finish(s.t, s.command(url, text))
	// export hides the failure of a command inside it.
	if outcome.Code != 0 || strings.HasPrefix(outcome.Stderr, "precept: ") && !strings.Contains(outcome.Stderr, "warning") {
		s.t.Fatalf("%s\nended with %d:\n%s%s", text, outcome.Code, outcome.Stdout, outcome.Stderr)
	}
	return outcome.Stdout
}

// start runs a statement that does not end by itself, and returns once it has printed what is awaited.
func (s *shell) start(url, exports, text string, awaited *regexp.Regexp) (printed string, stop func()) {
	s.t.Helper()
	var output harness.Output
	command, exited := s.command(url, exports+"exec env "+strings.TrimSuffix(text, "&")), make(chan struct{})
	command.Stdout, command.Stderr = &output, &output
	s.check(command.Start())
	go func() {
		_ = command.Wait() // it is killed, or its early end fails the test
		close(exited)
	}()
	stop = func() {
		_ = command.Process.Kill() // it may have ended already
		<-exited
	}
	s.t.Cleanup(stop)
	harness.Eventually(s.t, text+" prints "+awaited.String(), func() bool {
		select {
		case <-exited:
			s.t.Fatalf("%s\nended:\n%s", text, output.String())
		default:
		}
		return awaited.MatchString(output.String())
	})
	return output.String(), stop
}
