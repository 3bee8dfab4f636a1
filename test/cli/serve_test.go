package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

var printedCurl = regexp.MustCompile(`curl -s http://\S+(/graphql) .*Bearer ([^']+)' -d '([^']+)'`)

func TestDemoPrintsAQueryThatReturnsAnInheritedPolicy(t *testing.T) {
	demo := harness.Launch(t, t.TempDir(), "demo")
	harness.Eventually(t, "the welcome is printed", func() bool { return strings.Contains(demo.Stdout.String(), "Ctrl-C") })
	curl := printedCurl.FindStringSubmatch(demo.Stdout.String())
	if curl == nil {
		t.Fatalf("no curl command in:\n%s", demo.Stdout.String())
	}
	admin := demo.Caller(t, "demo", harness.Admin).WithToken(curl[2])
	ask := func() {
		t.Helper()
		policies := admin.Send(http.MethodPost, curl[1], curl[3]).JSON().Get("data.metadataObject.effectivePolicies")
		harness.Is(t, policies.Get(`#(name=="retention_30d")`), `{"name": "retention_30d", "inherited": true, "sources": [{"object": {"fullName": "lake"}}]}`)
	}
	ask()
	harness.Holds(t, admin.Run(t, "policies", "table", "lake.sales.orders").Succeeded(t), "retention_30d", "catalog lake")
	harness.Holds(t, admin.Run(t, "policies", "table", "lake.slaes.orders").Stderr, "not registered")

	harness.Equal(t, demo.Stop(syscall.SIGTERM), 0)
	demo.Restart()
	ask()
}

func TestAcknowledgedWriteSurvivesAKill(t *testing.T) {
	server := harness.Serve(t)
	admin := server.NewLake(t)
	admin.CreatePolicy("keep")
	server.Kill()
	server.Restart()
	harness.Is(t, admin.Policy("keep", "name"), `{"name": "keep"}`)
}

func TestTokenCommandSignsWithTheServersPrivateKeyFile(t *testing.T) {
	server := harness.Serve(t, "--admin", "ann")
	token := run(t, "token", "ann", "--data-dir", server.DataDir, "--group", "analysts").Succeeded(t)
	ann := server.Caller(t, "", "ann").WithToken(strings.TrimSuffix(token, "\n"))
	harness.Is(t, ann.Query("{ governanceCaller { name groups isServiceAdmin } }", nil), `{"name": "ann", "groups": ["analysts"], "isServiceAdmin": true}`)
	key, err := os.Stat(filepath.Join(server.DataDir, "token.key"))
	if err != nil {
		t.Fatal(err)
	}
	harness.Equal(t, key.Mode().Perm(), 0o600)
}

func TestSchemaCommandPrintsWhatServiceAnswers(t *testing.T) {
	served := harness.Start(t).Caller(t, "", "ann").Query("{ _service { sdl } }", nil).Get("sdl").String()
	harness.Equal(t, run(t, "schema").Succeeded(t), served)
}

func TestServerListensOnLoopbackUnlessToldOtherwise(t *testing.T) {
	harness.Holds(t, run(t, "serve", "--help").Succeeded(t), `(default "127.0.0.1:8090")`)
}

func TestATakenPortIsExplained(t *testing.T) {
	taken := strings.TrimPrefix(harness.Start(t).URL, "http://")
	run(t, "serve", "--listen", taken, "--data-dir", t.TempDir()).Failed(t, taken, "already in use", "--listen")
}

func TestMistakesOnTheCommandLineAreExplained(t *testing.T) {
	run(t, "token").Failed(t, "precept token USER")
	run(t, "token", "ann", "--attribute", "region").Failed(t, "KEY=VALUE")
	run(t, "serve", "--oidc-user-claim", "email").Failed(t, "no issuer")
	run(t, "serve", "--max-requests", "0").Failed(t, "--max-requests is 0")
	run(t, "serve", "--otlp-endpoint", "collector:4318").Failed(t, "--otlp-endpoint", "http://")
	run(t, "serve", "--lisen", "x").Failed(t, "--lisen", "--help")
	run(t, "policies", "table", "a.b.c").Failed(t, "PRECEPT_TOKEN")
	admin := harness.Start(t).NewLake(t)
	admin.Run(t, "policies", "tabel", "a.b.c").Failed(t, `"tabel"`, "TABLE")
	admin.Run(t, "policies", "table", "a.b.c").Failed(t, "a.b.c")
}
