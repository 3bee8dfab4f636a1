package upgrade

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"
	"go.etcd.io/bbolt"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

// padding is enough rows, and as many log entries, for each part of an upgrade to take several steps.
const padding = 45_000

func paddingKey(i int) string { return fmt.Sprintf("%048x", i) }

// paddedPlaces put the stored lake of format 1 in place with more rows and entries, and return the flags that name it.
var paddedPlaces = map[string]func(t *testing.T, dir, lakeID string) []string{
	"embedded": func(t *testing.T, dir, lakeID string) []string {
		placeEmbedded(t, storedFolder(1), dir)
		for i, bucket := range []string{"records", "log"} {
			db, err := bbolt.Open(filepath.Join(dir, storedFiles[i]), 0o600, nil)
			noError(t, err)
			noError(t, db.Update(func(tx *bbolt.Tx) error {
				rows := tx.Bucket([]byte(bucket)).Bucket([]byte(lakeID))
				for i := range padding {
					noError(t, rows.Put([]byte(paddingKey(i)), []byte("{}")))
				}
				return nil
			}))
			noError(t, db.Close())
		}
		return []string{"--data-dir", dir}
	},
	"mongodb": func(t *testing.T, _, lakeID string) []string {
		uri := mongotest.URI(t)
		placeInMongo(t, storedFolder(1), uri)
		var documents []bson.M
		for i := range padding {
			documents = append(documents, bson.M{"_id": lakeID + "\x1f" + paddingKey(i), "v": "{}"})
		}
		for _, name := range []string{"records", "log"} {
			_, err := databaseAt(t, uri).Collection(name).InsertMany(t.Context(), documents)
			noError(t, err)
		}
		return []string{"--mongodb-uri", uri}
	},
}

func TestUpgradeThatIsKilledCarriesOnAndLosesNothing(t *testing.T) {
	t.Parallel()
	lakeID := gjson.GetBytes(unpacked(t, filepath.Join(storedFolder(1), storedMongo)), "metalakes.0.id").Str
	for kind, place := range paddedPlaces {
		t.Run(kind, func(t *testing.T) {
			dir := t.TempDir()
			where := place(t, dir, lakeID)
			run := func(arguments ...string) harness.Outcome {
				return harness.Finish(t, harness.Command(t, append(arguments, where...)...))
			}
			// contents returns a backup but for its first and last lines, which have the format and the time.
			contents := func(wantFormat string) []string {
				file := filepath.Join(t.TempDir(), "backup")
				run("backup", file).Succeeded(t)
				lines := strings.Split(string(unpacked(t, file)), "\n")
				harness.Holds(t, lines[0], `"format":`+wantFormat)
				// The server sweeps the tombstones of the stored lake, so only what no sweep touches is compared.
				return slices.DeleteFunc(lines, func(line string) bool {
					return !strings.HasSuffix(line, `"value":"{}"}`) && !strings.HasPrefix(line, `{"position"`)
				})
			}
			before := contents("1")
			run("verify").Failed(t, "older format")

			// Each start is killed when it first reports progress.
			for range 2 {
				var log harness.Output
				serve := harness.Command(t, append([]string{"serve", "--listen", "127.0.0.1:0", "--access-log-retention", "0"}, where...)...)
				serve.Stderr = &log
				noError(t, serve.Start())
				harness.Eventually(t, "the upgrade is under way", func() bool {
					return strings.Contains(log.String(), `"msg":"upgrading","part"`) || strings.Contains(log.String(), `"msg":"listening"`)
				})
				noError(t, serve.Process.Signal(os.Kill))
				_ = serve.Wait() // it was killed
				t.Log(log.String())
			}

			server := harness.Launch(t, dir, append([]string{"serve", "--access-log-retention", "0"}, where...)...)
			// The padding would show in the answer about the access log.
			answers := slices.DeleteFunc(storedAnswersIn(t, storedFolder(1)), func(a harness.Answer) bool { return strings.Contains(a.Query, "accessLog") })
			server.Caller(t, storedLake, harness.Admin).Gives(answers)
			server.Stop(syscall.SIGTERM)
			harness.Holds(t, run("verify").Succeeded(t), "damaged: 0")
			if after := contents("2"); len(before) < 2*padding || !slices.Equal(after, before) {
				t.Errorf("%d rows and entries became %d, or changed", len(before), len(after))
			}
		})
	}
}
