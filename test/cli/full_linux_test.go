package cli

import (
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

// A limit on the size of a process's files stands in for the disk here, as it needs no privilege.

func TestFullDiskRefusesWritesLosesNothingAndRecovers(t *testing.T) {
	server := harness.Serve(t)
	admin := server.NewLake(t)
	admin.Register("TABLE lake.s.t")
	admin.Enforce("logged", "TABLE lake.s.t", harness.Control(M{"requirements": M{"name": "r", "test": M{"attribute": "a", "value": "v"}}}, "LOG"))
	room := func(bytes uint64) {
		if err := unix.Prlimit(server.Pid(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
			t.Fatal(err)
		}
	}
	names := func() []string {
		return harness.Strings(admin.Query(`query($m: String!) { policies(metalake: $m) { nodes { name } } }`, nil).Get("nodes.#.name"))
	}
	room(8 << 10)
	full := admin.Refused(catalog.Unavailable, "disk is full", "nothing was written")
	full.CreatePolicy("refused")
	full.Ask("dataAccess", M{"table": "lake.s.t"}, "allowed")
	harness.Are(t, names(), "logged")
	harness.Eventually(t, "the cause is logged", func() bool { return strings.Contains(server.Stderr.String(), "file too large") })

	room(unix.RLIM_INFINITY)
	admin.CreatePolicy("more")
	server.Kill()
	server.Restart()
	harness.Are(t, names(), "logged", "more")
}

func TestFirstStartOnAFullDiskSpoilsNoLaterOne(t *testing.T) {
	harness.NeedPrograms(t, "sh")
	dir := t.TempDir()
	command := harness.Command(t, "serve", "--listen", "127.0.0.1:0", "--data-dir", dir)
	limited := exec.Command("sh", append([]string{"-c", `ulimit -f 8 && exec "$@"`, "sh"}, command.Args...)...)
	limited.Env = command.Env
	harness.Finish(t, limited).Failed(t, "precept.db is full", "make room")
	harness.Launch(t, dir, "serve").NewLake(t)
}
