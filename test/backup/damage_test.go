package backup

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/backup"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestValueThatIsNoLongerJSONFailsTheBackup(t *testing.T) {
	t.Parallel()
	for _, value := range []string{"{\"days\"\x1a30}", `{"days":30`} {
		s := harness.Embedded(t)
		put(t, s, "a", row("k", "sound"))
		position := store.LogPosition(time.Now(), "entry")
		must(t, s.AppendLog(t.Context(), []store.LogEntry{{MetalakeID: "a", Position: position, Value: []byte(value)}}))
		_, err := backup.Write(t.Context(), s, io.Discard, time.Now())
		fails(t, err, position, "is damaged", "only the access log")

		put(t, s, "a", store.Row{Key: "k", Value: []byte(value)})
		_, err = backup.Write(t.Context(), s, io.Discard, time.Now())
		fails(t, err, `record "k" is damaged`, "restore the latest")
	}
}

func TestLostFileDoesNotPassForAHealthyStore(t *testing.T) {
	t.Parallel()
	p := embeddedPlace(t)
	must(t, p.fill(t, small(t, "k")))
	dir := p.flags[1]
	rows, log := filepath.Join(dir, "precept.db"), filepath.Join(dir, "precept-log.db")
	backUp := func() harness.Outcome { return run(t, "backup", "file", "--data-dir", dir) }

	must(t, os.Truncate(log, 0))
	backUp().Failed(t, log+" is damaged", "that one file")
	must(t, os.Remove(log))
	warned := backUp()
	harness.Holds(t, warned.Succeeded(t), "metalakes: 2", "access log entries: 0")
	harness.Holds(t, warned.Stderr, log, "was missing")
	harness.Equal(t, backUp().Stderr, "")

	must(t, os.Remove(log))
	server := harness.Launch(t, dir, "serve")
	server.Kill()
	harness.Holds(t, server.Stderr.String(), `"level":"WARN","msg":"the access log's file was missing`)

	must(t, os.Remove(rows))
	backUp().Failed(t, rows+" is missing")
	run(t, "serve", "--listen", "127.0.0.1:0", "--data-dir", dir).Failed(t, rows+" is missing", "keep token.key")
	must(t, os.Remove(log))
	must(t, os.WriteFile(rows, nil, 0o600))
	backUp().Failed(t, rows+" is damaged (it is empty)")
}
