package cli

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestDataFileThatCannotBeServedIsExplainedAndLeftAlone(t *testing.T) {
	server := harness.Serve(t)
	server.NewLake(t).RegisterTables("lake", 200)
	path := filepath.Join(server.DataDir, "precept.db")
	refused := func(words ...string) {
		t.Helper()
		outcome := run(t, "serve", "--listen", "127.0.0.1:0", "--data-dir", server.DataDir)
		outcome.Failed(t, append(words, path)...)
		harness.Equal(t, strings.Count(outcome.Stderr, "\n"), 1)
	}
	refused("in use by another process")
	server.Stop(syscall.SIGTERM)

	db, err := bbolt.Open(path, 0o600, nil)
	if err != nil {
		t.Fatal(err)
	}
	page, used := db.Info().PageSize, 0
	err = db.Update(func(tx *bbolt.Tx) error {
		used = int(tx.Size()) + 8*page
		return tx.Bucket([]byte("meta")).Put([]byte("format"), []byte("999"))
	})
	whole, unread := os.ReadFile(path)
	if err := errors.Join(err, unread, db.Close()); err != nil {
		t.Fatal(err)
	}
	refused("format 999", "upgrade Precept")

	whole = whole[:used]
	overwritten := func(from, pages int, with byte) []byte {
		return slices.Concat(whole[:from*page], bytes.Repeat([]byte{with}, pages*page), whole[(from+pages)*page:])
	}
	for _, content := range [][]byte{
		{}, []byte("garbage"), whole[:page], whole[:3*page], whole[:used/2],
		overwritten(0, 1, 0), overwritten(1, 1, 0), overwritten(0, 2, 'x'), overwritten(2, used/page-2, 0),
		overwritten(used/page/2, 1, 0), overwritten(used/page/2, 4, 0xff),
	} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		refused("is damaged", "precept-log.db aside, keep token.key", "precept restore")
		if after, err := os.ReadFile(path); err != nil || !bytes.Equal(after, content) {
			t.Fatalf("the damaged file was changed (%v)", err)
		}
	}
}
