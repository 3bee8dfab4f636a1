// Package backup tests `precept backup` and `precept restore`, on both stores.
package backup

import (
	"bytes"
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/backup"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/internal/store/mongo"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type M = harness.M

func run(t testing.TB, arguments ...string) harness.Outcome {
	t.Helper()
	return harness.Finish(t, harness.Command(t, arguments...))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one with %q", words)
	}
	harness.Holds(t, err.Error(), words...)
}

// A place is where a store can be, and is empty at first.
type place struct {
	flags   []string
	open    func() (store.Store, error)
	restore func(context.Context) (store.Restorer, error)
}

func embeddedPlace(t *testing.T) place {
	dir := t.TempDir()
	path := filepath.Join(dir, "precept.db")
	return place{
		[]string{"--data-dir", dir},
		func() (store.Store, error) { return bolt.Open(path) },
		func(ctx context.Context) (store.Restorer, error) { return bolt.Restore(ctx, path) },
	}
}

func mongoPlace(t *testing.T) place {
	uri := mongotest.URI(t)
	return place{
		[]string{"--mongodb-uri", uri},
		func() (store.Store, error) { return mongo.Open(t.Context(), uri) },
		func(ctx context.Context) (store.Restorer, error) { return mongo.Restore(ctx, uri) },
	}
}

func eachPlace(t *testing.T, test func(*testing.T, place)) {
	t.Run("embedded", func(t *testing.T) { test(t, embeddedPlace(t)) })
	t.Run("mongodb", func(t *testing.T) { test(t, mongoPlace(t)) })
}

func (p place) opened(t *testing.T) store.Store {
	t.Helper()
	s, err := p.open()
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func (p place) fill(t *testing.T, file []byte) error {
	_, err := backup.Restore(t.Context(), bytes.NewReader(file), p.restore)
	return err
}

// taken returns a backup whose bytes depend on the data alone.
func taken(t *testing.T, s store.Store) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := backup.Write(t.Context(), s, &file, time.Unix(0, 0))
	must(t, err)
	return file.Bytes()
}

// put commits rows to a metalake whose id is its name.
func put(t *testing.T, s store.Store, name string, rows ...store.Row) {
	t.Helper()
	must(t, s.Write(t.Context(), name, func(r store.Reader) (*store.Commit, error) {
		return &store.Commit{Head: store.Head{Name: name, ID: name, Revision: r.Head().Revision + 1, Stamp: "stamp"}, Put: rows}, nil
	}))
}
