package backup

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

// moveAndBack takes a serving embedded store to MongoDB and back, through each kind of source, and calls check at both stops.
func moveAndBack(t *testing.T, first *harness.Process, check func(*harness.Process)) {
	dir, uri, back := t.TempDir(), mongotest.URI(t), t.TempDir()
	files := []string{filepath.Join(dir, "served"), filepath.Join(dir, "mongodb"), filepath.Join(dir, "stopped")}
	step := func(words string, arguments ...string) {
		t.Helper()
		began := time.Now()
		printed := run(t, arguments...).Succeeded(t)
		harness.Holds(t, printed, words)
		info, err := os.Stat(arguments[1])
		must(t, err)
		harness.Equal(t, info.Mode().Perm(), 0o600)
		t.Logf("%s %s: %.1f s, %d bytes; %s", arguments[0], arguments[2], time.Since(began).Seconds(), info.Size(), strings.Split(printed, "\n")[1])
	}
	step("the server at "+first.URL, "backup", files[0], "--url", first.URL, "--token", first.Token(t, catalog.Identity{Name: harness.Admin}))
	step("of MongoDB at 127.0.0.1", "restore", files[0], "--mongodb-uri", uri)
	second := harness.Serve(t, "--mongodb-uri", uri)
	check(second)
	step("of MongoDB at 127.0.0.1", "backup", files[1], "--mongodb-uri", uri)
	step(back, "restore", files[1], "--data-dir", back)
	step(back, "backup", files[2], "--data-dir", back)
	check(harness.Launch(t, back, "serve"))

	left, err := os.ReadDir(dir)
	must(t, err)
	harness.Equal(t, len(left), len(files))
}

func TestLakesGoToMongoDBAndBackWithTheSameAnswers(t *testing.T) {
	t.Parallel()
	first := harness.Serve(t)
	admin, other := first.NewLake(t), first.NewLake(t)
	admin.FillSample()
	other.Register("TABLE other.s.t")
	answers := admin.SampleAnswers()
	moveAndBack(t, first, func(server *harness.Process) {
		server.Caller(t, admin.Metalake, harness.Admin).Gives(answers)
		harness.Are(t, server.Caller(t, other.Metalake, harness.Admin).Objects(M{"types": "TABLE"}, 10), "other.s.t")
	})
}

func TestMongoDBsVariableWinsOverTheDataFolders(t *testing.T) {
	t.Parallel()
	file, uri := filepath.Join(t.TempDir(), "file"), mongotest.URI(t)
	must(t, os.WriteFile(file, small(t, "k"), 0o600))
	for _, arguments := range [][]string{{"restore", file}, {"backup", "again"}} {
		command := harness.Command(t, arguments...)
		command.Env = append(command.Env, "PRECEPT_DATA_DIR="+t.TempDir(), "PRECEPT_MONGODB_URI="+uri, "PRECEPT_TOKEN=unused")
		harness.Holds(t, harness.Finish(t, command).Succeeded(t), "of MongoDB at", "metalakes: 2")
	}
}

func TestBackupCommandIsSureOfItsSourceAndItsFile(t *testing.T) {
	t.Parallel()
	server, dir := harness.Serve(t), t.TempDir()
	admin, file := server.NewLake(t), filepath.Join(dir, "file")
	run(t, "backup", file).Failed(t, "there is no store at", "--url")
	run(t, "backup", file, "--mongodb-uri", mongotest.URI(t)).Failed(t, "no data of Precept")
	run(t, "backup", file, "--mongodb-uri", "").Failed(t, "--mongodb-uri is empty")
	run(t, "backup", file, "--data-dir", server.DataDir, "--url", server.URL).Failed(t, "--data-dir and --url", "keep one")
	admin.Run(t, "backup", file, "--data-dir", server.DataDir).Failed(t, "in use by another process", "--url and --token")
	admin.As("ann").Run(t, "backup", file).Failed(t, `"ann" is no service admin`)
	admin.Run(t, "backup", file, "--url", server.URL+"/elsewhere").Failed(t, "gave no backup")
	run(t, "backup", file, "--token", admin.Token).Failed(t, "--token is for a running server", "--url")
	admin.Run(t, "backup", file, "--data-dir", server.DataDir, "--ca-file", "ca.pem").Failed(t, "--ca-file is for a running server")
	both := admin.Command(t, "backup", file)
	both.Env = append(both.Env, "PRECEPT_DATA_DIR="+server.DataDir)
	harness.Finish(t, both).Failed(t, "PRECEPT_ variables")
	left, err := os.ReadDir(dir)
	must(t, err)
	harness.Equal(t, len(left), 0)

	admin.Run(t, "backup", file).Succeeded(t)
	admin.Run(t, "backup", file).Failed(t, "exists")
	harness.Holds(t, run(t, "restore", file, "--verify-only").Succeeded(t), "is whole", "metalakes: 1")
	run(t, "restore", file, "--data-dir", server.DataDir).Failed(t, "in use by another process")
	server.Stop(syscall.SIGTERM)
	run(t, "restore", file, "--data-dir", server.DataDir).Failed(t, "already has data")
	harness.Holds(t, server.Stderr.String(), "a backup was sent", `"user":"admin"`)
}
