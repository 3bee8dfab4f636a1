//go:build release

package upgrade

import (
	"bytes"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

// These tests need the binary of the last release with store format 1, which is commit a0654e3:
//
//	go test -tags release -run Release -v -timeout 1h ./test/upgrade -release /path/to/precept
var (
	release = flag.String("release", "", "path of a binary that writes store format 1")
	tables  = flag.Int("tables", 1_000_000, "tables in the store whose upgrade is timed")
)

func onEachStore(t *testing.T, test func(t *testing.T, newPlace func() (dir string, arguments []string))) {
	if _, err := exec.LookPath(*release); err != nil {
		t.Fatalf("give the release's binary with -release: %v", err)
	}
	t.Run("embedded", func(t *testing.T) {
		test(t, func() (string, []string) { return t.TempDir(), []string{"serve"} })
	})
	t.Run("mongodb", func(t *testing.T) {
		test(t, func() (string, []string) { return t.TempDir(), []string{"serve", "--mongodb-uri", mongotest.URI(t)} })
	})
}

func TestReleasesStoreGivesTheSameAnswersAndTheReleaseIsShutOut(t *testing.T) {
	onEachStore(t, func(t *testing.T, newPlace func() (string, []string)) {
		dir, arguments := newPlace()
		old := harness.LaunchProgram(t, *release, dir, arguments...)
		admin := old.Caller(t, "warehouse", harness.Admin)
		admin.FillWarehouse(t)
		sample := old.NewLake(t)
		sample.FillSample()
		digests, answers := admin.Digests(t), sample.SampleAnswers()
		embedded := len(arguments) == 1
		if embedded {
			old.Stop(syscall.SIGTERM)
		}

		upgraded := harness.Launch(t, dir, arguments...)
		harness.Holds(t, upgraded.Stderr.String(), "upgraded the store")
		if !embedded {
			wantShutOut(t, admin)
		}
		harness.Equal(t, upgraded.Caller(t, "warehouse", harness.Admin).Digests(t), digests)
		upgraded.Caller(t, sample.Metalake, harness.Admin).Gives(answers)
		harness.Is(t, upgraded.Caller(t, "", harness.Admin).Query("{ metalakes { name } }", nil).Get("#"), "2")

		upgraded.Stop(syscall.SIGTERM)
		again := exec.Command(*release, append(arguments, "--data-dir", dir, "--listen", "127.0.0.1:0")...)
		harness.Finish(t, again).Failed(t, "format 2", "upgrade Precept")
	})
}

// wantShutOut tries a server of the release that is still running, with a warm cache.
func wantShutOut(t *testing.T, admin *harness.Caller) {
	harness.Equal(t, admin.Send(http.MethodGet, "/readyz", nil).Status, http.StatusServiceUnavailable)
	for _, document := range []string{
		`{ metalakes { name } }`,
		`{ metalake(name: "warehouse") { revision } }`,
		`mutation { createMetadataTag(input: {metalake: "warehouse", name: "late"}) { revision } }`,
		`mutation { deleteMetalake(input: {name: "warehouse"}) { revision } }`,
		`mutation { createMetalake(input: {name: "late"}) { revision } }`,
	} {
		if answer := admin.Raw(document, nil); !answer.Get("errors").Exists() {
			t.Errorf("%s gave %s", document, answer.Raw)
		}
	}
}

// TestReleaseCostOfFormat2 logs its figures, which docs/operations.md quotes.
func TestReleaseCostOfFormat2(t *testing.T) {
	inventory := bytes.NewBufferString("table_catalog,table_schema,table_name\n")
	for i := range *tables {
		fmt.Fprintf(inventory, "c%d,s%d,t%07d\n", i*10 / *tables, i*100 / *tables, i)
	}
	file := filepath.Join(t.TempDir(), "tables.csv")
	noError(t, os.WriteFile(file, inventory.Bytes(), 0o600))

	onEachStore(t, func(t *testing.T, newPlace func() (string, []string)) {
		for _, program := range []string{*release, ""} {
			dir, arguments := newPlace()
			server := harness.LaunchProgram(t, program, dir, arguments...)
			admin := server.NewLake(t)
			start := time.Now()
			admin.Run(t, "import", file).Succeeded(t)
			imported, size := time.Since(start), storedMiB(t, dir, arguments)
			admin.CreatePolicy("p")
			const writes = 1000
			start = time.Now()
			for i := range writes {
				admin.Attach(fmt.Sprintf("TABLE c0.s0.t%07d", i), "p")
			}
			t.Logf("release %t: import %.0f s, %d MiB, %.0f writes a second", program != "", imported.Seconds(), size, writes/time.Since(start).Seconds())
			server.Stop(syscall.SIGTERM)
			if program != "" {
				upgradeAndLog(t, dir, arguments)
			}
		}
	})
}

func upgradeAndLog(t *testing.T, dir string, arguments []string) {
	var log harness.Output
	serve := harness.Command(t, append(arguments, "--data-dir", dir, "--listen", "127.0.0.1:0")...)
	serve.Stderr = &log
	noError(t, serve.Start())
	ended := regexp.MustCompile(`upgraded the store.*|precept: .*`)
	for !ended.MatchString(log.String()) {
		time.Sleep(time.Second)
	}
	noError(t, serve.Process.Signal(syscall.SIGTERM))
	noError(t, serve.Wait())
	t.Logf("%s; then %d MiB", ended.FindString(log.String()), storedMiB(t, dir, arguments))
}

// storedMiB is the size of the embedded file, or of MongoDB's documents before compression.
func storedMiB(t *testing.T, dir string, arguments []string) int64 {
	if len(arguments) == 1 {
		info, err := os.Stat(filepath.Join(dir, storedFiles[0]))
		noError(t, err)
		return info.Size() >> 20
	}
	stats, err := databaseAt(t, arguments[2]).RunCommand(t.Context(), bson.M{"dbStats": 1}).Raw()
	noError(t, err)
	return stats.Lookup("dataSize").AsInt64() >> 20
}
