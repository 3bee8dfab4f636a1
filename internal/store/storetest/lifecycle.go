package storetest

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/precept-gql/precept/internal/store"
)

func newStoreIsEmpty(t *testing.T, db Database) {
	s := db.open(t)
	must(t, s.Ping(t.Context()))
	must(t, s.Reclaim(t.Context()))
	equal(t, "names", names(t, s), nil)
	for _, name := range []string{lake, "", "\xff"} {
		_, err := s.Read(t.Context(), name)
		wantError(t, "Read", err, store.ErrNoMetalake)
	}

	must(t, s.Write(t.Context(), lake, func(r store.Reader) (*store.Commit, error) {
		equal(t, "head", r.Head(), store.Head{Name: lake})
		equal(t, "rows", allRows(t, r), nil)
		values, err := r.Get(t.Context(), []string{"a"})
		equal(t, "values", values, [][]byte{nil})
		return nil, err
	}))
}

func names(t *testing.T, s store.Store) []string {
	t.Helper()
	heads, err := s.Heads(t.Context())
	must(t, err)
	var found []string
	for _, head := range heads {
		found = append(found, head.Name)
	}
	return found
}

func headsAreInByteOrder(t *testing.T, db Database) {
	stores := db.replicas(t)
	var want []store.Head
	for i, name := range []string{"$ne", "Zoo", "a", "a.b", "ab", "é", "\uffff", "😀"} {
		want = append(want, store.Head{Name: name, ID: fmt.Sprint("id", i), Revision: 1 << (8 * i), Stamp: fmt.Sprint("stamp", i), Untidy: i%2 == 0})
	}
	for i := len(want) - 1; i >= 0; i-- {
		must(t, stores[0].Write(t.Context(), want[i].Name, func(store.Reader) (*store.Commit, error) {
			return &store.Commit{Head: want[i]}, nil
		}))
		heads, err := stores[1].Heads(t.Context())
		must(t, err)
		equal(t, "heads", heads, want[i:])
		withEachReader(t, stores[1], want[i].Name, func(r store.Reader) { equal(t, "head", r.Head(), want[i]) })
	}
}

func dataSurvivesReopening(t *testing.T, db Database) {
	s := db.open(t)
	Put(t, s, lake, rows("a")...)
	Put(t, s, lake, rows("b")...)
	must(t, s.Close())
	wantState(t, db.open(t), lake, 2, rows("a", "b"))
}

func newerFormatIsRefused(t *testing.T, db Database) {
	s := db.open(t)
	Put(t, s, lake, rows("a")...)
	must(t, s.Close())

	db.SetFormat(store.Format + 1)
	for range 2 {
		_, err := db.Open()
		if err == nil || !strings.Contains(err.Error(), fmt.Sprint("format ", store.Format+1)) || !strings.Contains(err.Error(), "upgrade") {
			t.Fatalf("got error %v, want one that names the format and says to upgrade", err)
		}
	}
	db.SetFormat(store.Format)
	wantState(t, db.open(t), lake, 1, rows("a"))
}

func closedStoreIsUnavailable(t *testing.T, db Database) {
	s := db.open(t)
	Put(t, s, lake)
	must(t, s.Close())
	wantUnavailable(t.Context(), t, s)
}

func wantUnavailable(ctx context.Context, t *testing.T, s store.Store) {
	t.Helper()
	_, err := s.Read(ctx, lake)
	wantError(t, "Read", err, store.ErrUnavailable)
	_, err = s.Heads(ctx)
	wantError(t, "Heads", err, store.ErrUnavailable)
	wantError(t, "Ping", s.Ping(ctx), store.ErrUnavailable)
	wantError(t, "Reclaim", s.Reclaim(ctx), store.ErrUnavailable)
	err = s.Write(ctx, lake, func(r store.Reader) (*store.Commit, error) { return Next(r), nil })
	wantError(t, "Write", err, store.ErrUnavailable)
}

func closeLeavesNoGoroutine(t *testing.T, db Database) {
	before := goleak.IgnoreCurrent()
	s := db.open(t)
	Put(t, s, lake, rows("a")...)
	wantState(t, s, lake, 1, rows("a"))
	remove(t, s, lake)
	must(t, s.Reclaim(t.Context()))
	must(t, s.Close())
	goleak.VerifyNone(t, before)
}

func recreatedMetalakeStartsEmpty(t *testing.T, db Database) {
	stores := db.replicas(t)
	Put(t, stores[0], lake, rows("old")...)
	wantState(t, stores[1], lake, 1, rows("old"))

	remove(t, stores[0], lake)
	_, err := stores[1].Read(t.Context(), lake)
	wantError(t, "Read", err, store.ErrNoMetalake)
	equal(t, "names", names(t, stores[1]), nil)

	Put(t, stores[0], lake, rows("new")...)
	wantState(t, stores[1], lake, 1, rows("new"))
	must(t, stores[0].Reclaim(t.Context()))
	wantState(t, stores[1], lake, 1, rows("new"))
}

func reclaimDeletesOnlyRemovedRows(t *testing.T, db Database) {
	s := db.open(t)
	// The ids are neighbours, and one is a prefix of another.
	counts := []int{2, 12_000, 3, 0, 4}
	for i, id := range []string{"a", "b", "b ", "bb", "c"} {
		must(t, s.Write(t.Context(), id, func(store.Reader) (*store.Commit, error) {
			return &store.Commit{Head: store.Head{Name: id, ID: id, Revision: 1}, Put: rows(numbered("k", counts[i])...)}, nil
		}))
	}
	for _, name := range []string{"b", "bb", "never created"} {
		remove(t, s, name)
	}
	must(t, s.Close())
	equal(t, "rows before Reclaim", db.CountRows(), 12_009)

	s = db.open(t)
	must(t, s.Reclaim(t.Context()))
	equal(t, "names", names(t, s), []string{"a", "b ", "c"})
	must(t, s.Close())
	equal(t, "rows after Reclaim", db.CountRows(), 9)
}

func interruptedReclaimCarriesOn(t *testing.T, db Database) {
	s := db.open(t)
	Put(t, s, lake, rows(numbered("k", 16_000)...)...)
	remove(t, s, lake)

	for allowed := time.Duration(0); ; allowed = 2*allowed + time.Millisecond {
		ctx, cancel := context.WithTimeout(t.Context(), allowed)
		err := s.Reclaim(ctx)
		cancel()
		if err == nil {
			break
		}
		wantError(t, "Reclaim", err, store.ErrUnavailable)
	}
	must(t, s.Close())
	equal(t, "rows", db.CountRows(), 0)
}
