package operations

import (
	"strings"
	"syscall"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestServerWithAnEnforcingPolicyLoadsTheParserUnasked(t *testing.T) {
	t.Parallel()
	server := harness.Serve(t, "--log-level", "debug")
	server.NewLake(t).CreatePolicy("mask", harness.Mask("ann", "HASH"))
	loaded := func() bool {
		return strings.Contains(server.Stderr.String(), `"msg":"loaded the SQL parser","error":null`)
	}
	server.Stop(syscall.SIGTERM)
	harness.Equal(t, loaded(), false)
	server.Restart()
	harness.Eventually(t, "the parser is loaded", loaded)
}
