package limits

import (
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// A swelling is a file for a command: its start, and a filler that gzip shrinks a thousand times.
type swelling struct{ command, start, filler string }

var swellings = []swelling{
	{"import", "table_catalog,table_schema,table_name\n", "c,s,t\n"},
	{"apply", "version: 1\n", "# a\n"},
}

func (s swelling) file(t *testing.T, bytes int) string {
	var packed strings.Builder
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write([]byte(s.start + strings.Repeat(s.filler, bytes/len(s.filler)))); err != nil || writer.Close() != nil {
		t.Fatalf("packing failed (%v)", err)
	}
	path := filepath.Join(t.TempDir(), "swells.gz")
	if err := os.WriteFile(path, []byte(packed.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestGzipThatSwellsIsRefused(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	for _, s := range swellings {
		admin.Run(t, s.command, s.file(t, 2<<20)).Failed(t, "swells.gz", "more than 200 times its size")
		admin.Run(t, s.command, s.file(t, 1<<20-100)).Succeeded(t)
	}
}
