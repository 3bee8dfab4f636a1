package bolt

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"
	"go.uber.org/goleak"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/storetest"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Database {
		path := newPath(t)
		return storetest.Database{
			Open: func() (store.Store, error) { return Open(path) },
			SetFormat: func(format int) {
				edit(t, path, func(tx *bbolt.Tx) error {
					return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(format)))
				})
			},
			CountRows: func() (count int) {
				edit(t, path, func(tx *bbolt.Tx) error {
					records := tx.Bucket(recordsBucket)
					return records.ForEachBucket(func(id []byte) error {
						count += records.Bucket(id).Stats().KeyN
						return nil
					})
				})
				return count
			},
		}
	})
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	path := newPath(t)
	open(t, path)
	for _, name := range []string{"precept.db", "precept-log.db"} {
		info, err := os.Stat(filepath.Join(filepath.Dir(path), name))
		must(t, err)
		if mode := info.Mode().Perm(); mode != 0o600 {
			t.Errorf("mode of %s is %o, want 600", name, mode)
		}
	}
}

func TestUnusableFilesAreRefusedWithAReason(t *testing.T) {
	inUse, foreign, text := newPath(t), newPath(t), newPath(t)
	open(t, inUse)
	edit(t, foreign, func(tx *bbolt.Tx) error {
		_, err := tx.CreateBucket([]byte("invoices"))
		return err
	})
	must(t, os.WriteFile(text, bytes.Repeat([]byte("text\n"), 10_000), 0o600))

	for path, want := range map[string]string{
		inUse:   "in use by another process",
		foreign: "another program's data",
		text:    "invalid database",
	} {
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got error %v, want one with the path and %q", err, want)
		}
	}
}

func TestNothingToCommitLeavesTheFileAlone(t *testing.T) {
	path := newPath(t)
	s := open(t, path)
	storetest.Put(t, s, "lake")
	must(t, s.Close())
	before, err := os.ReadFile(path)
	must(t, err)

	s = open(t, path)
	must(t, s.Write(t.Context(), "lake", func(store.Reader) (*store.Commit, error) { return nil, nil }))
	must(t, s.Reclaim(t.Context()))
	must(t, s.Close())
	after, err := os.ReadFile(path)
	must(t, err)
	if !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}

func TestReadWaitsUntilItsCommitIsOnDisk(t *testing.T) {
	s := open(t, newPath(t))
	storetest.Put(t, s, "lake")
	syncing := &flush{txID: s.latest.Load().txID, done: make(chan struct{})}
	s.latest.Store(syncing)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	snapshot, err := s.Read(ctx, "lake")
	if err == nil {
		snapshot.Close()
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got error %v, want a wait that runs out", err)
	}
	close(syncing.done)
	must(t, s.Ping(t.Context()))
}

func BenchmarkRead(b *testing.B) {
	s := open(b, newPath(b))
	storetest.Put(b, s, "lake")
	b.ReportAllocs()
	for b.Loop() {
		snapshot, err := s.Read(b.Context(), "lake")
		if err != nil {
			b.Fatal(err)
		}
		snapshot.Close()
	}
}

func newPath(t testing.TB) string {
	return filepath.Join(t.TempDir(), "precept.db")
}

func open(t testing.TB, path string) *Store {
	t.Helper()
	s, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func edit(t *testing.T, path string, change func(*bbolt.Tx) error) {
	t.Helper()
	db, err := bbolt.Open(path, 0o600, nil)
	must(t, err)
	must(t, errors.Join(db.Update(change), db.Close()))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
