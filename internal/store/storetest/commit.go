package storetest

import (
	"crypto/rand"
	"testing"

	"github.com/precept-gql/precept/internal/store"
)

// Next returns the commit that puts rows in the next revision of what r reads, and
// creates the metalake if need be.
func Next(r store.Reader, rows ...store.Row) *store.Commit {
	head := r.Head()
	if head.ID == "" {
		head.ID = rand.Text()
	}
	head.Revision++
	return &store.Commit{Head: head, Put: rows}
}

// Put stores rows in the next revision of the named metalake.
func Put(t testing.TB, s store.Store, name string, rows ...store.Row) {
	t.Helper()
	must(t, s.Write(t.Context(), name, func(r store.Reader) (*store.Commit, error) {
		return Next(r, rows...), nil
	}))
}

func remove(t *testing.T, s store.Store, name string) {
	t.Helper()
	must(t, s.Write(t.Context(), name, func(store.Reader) (*store.Commit, error) {
		return &store.Commit{Remove: true}, nil
	}))
}

func pin(t *testing.T, s store.Store, name string) store.Snapshot {
	t.Helper()
	snapshot, err := s.Read(t.Context(), name)
	must(t, err)
	t.Cleanup(snapshot.Close)
	return snapshot
}

func allRows(t *testing.T, r store.Reader) []store.Row {
	t.Helper()
	found, err := r.Scan(t.Context(), []store.Range{{}}, 0)
	must(t, err)
	return found[0]
}

func wantState(t *testing.T, s store.Store, name string, revision int64, want []store.Row) {
	t.Helper()
	snapshot := pin(t, s, name)
	defer snapshot.Close()
	equal(t, "revision", snapshot.Head().Revision, revision)
	equal(t, "rows", allRows(t, snapshot), want)
}

// withEachReader checks a snapshot, and then the reader that Write gives to decide.
func withEachReader(t *testing.T, s store.Store, name string, check func(store.Reader)) {
	t.Helper()
	snapshot := pin(t, s, name)
	check(snapshot)
	snapshot.Close()
	must(t, s.Write(t.Context(), name, func(r store.Reader) (*store.Commit, error) {
		check(r)
		return nil, nil
	}))
}
