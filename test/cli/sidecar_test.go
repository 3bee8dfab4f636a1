package cli

import (
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

var sidecarLogged = regexp.MustCompile(`"msg":"listening for engines[^"]*","address":"([^"]+)","user":"trino"`)

func TestSidecarServesOnlyTheEngineRoutesAsItsUser(t *testing.T) {
	authority := harness.NewAuthority(t)
	server := authority.Launch(authority.Issue("server"), "serve", "--engine-listen", "localhost:0", "--engine-user", "trino",
		"--admin", harness.Admin, "--admin", "trino", "--cors-origin", "*")
	harness.Eventually(t, "the sidecar is logged", func() bool { return sidecarLogged.MatchString(server.Stderr.String()) })
	sidecar := &harness.Server{URL: "http://" + sidecarLogged.FindStringSubmatch(server.Stderr.String())[1], Key: server.Key}
	admin := server.NewLake(t)
	engine := sidecar.Caller(t, admin.Metalake, "x").WithToken("")

	wantAnswer(t, askTrino(engine), http.StatusForbidden)
	wantAnswer(t, askTrino(engine.As(harness.Admin)), http.StatusForbidden)
	admin.Allow("trino", "METALAKE", "EVALUATE_ACCESS")
	wantAnswer(t, askTrino(engine), http.StatusOK, `"result":true`)
	wantAnswer(t, askTrino(admin.WithToken("")), http.StatusUnauthorized)

	for _, path := range []string{"/graphql", "/playground", "/readyz", "/api/metalakes/" + admin.Metalake + "/policies"} {
		wantAnswer(t, engine.As(harness.Admin).Send(http.MethodGet, path, nil), http.StatusNotFound)
	}
	for _, host := range []string{"localhost", "LOCALHOST:8091", "127.0.0.1", "[::1]:8091"} {
		wantAnswer(t, askTrino(engine, "Host", host), http.StatusOK)
	}
	for _, host := range []string{"page.example", "localhost.page.example:8091", "127.0.0.1.page.example", "0.0.0.0:8091"} {
		wantAnswer(t, askTrino(engine, "Host", host), http.StatusForbidden, "Host")
	}
	for _, origin := range []string{"https://page.example", sidecar.URL, "null", ""} {
		refused := askTrino(engine, "Origin", origin)
		wantAnswer(t, refused, http.StatusForbidden, "Origin")
		harness.Equal(t, refused.Header.Get("Access-Control-Allow-Origin"), "")
	}
	harness.Equal(t, server.Stop(syscall.SIGTERM), 0)
}

func TestMistakesInTheSidecarFlagsAreExplained(t *testing.T) {
	serve := func(address, user string) harness.Outcome {
		return run(t, "serve", "--listen", "127.0.0.1:0", "--engine-listen", address, "--engine-user", user)
	}
	serve("127.0.0.1:0", "").Failed(t, "needs --engine-user")
	serve("", "trino").Failed(t, "needs --engine-listen")
	serve("127.0.0.1:0", " trino").Failed(t, "--engine-user", "space")
	serve("127.0.0.1", "trino").Failed(t, "--engine-listen", "missing port")
	serve(strings.TrimPrefix(harness.Start(t).URL, "http://"), "trino").Failed(t, "--engine-listen", "in use")
	for _, everywhere := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		serve(everywhere, "trino").Failed(t, "--engine-listen", "not a loopback address")
	}
}
