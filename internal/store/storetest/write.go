package storetest

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/store"
)

func refusalWritesNothing(t *testing.T, db Database) {
	s := db.open(t)
	Put(t, s, lake, rows("a")...)

	for _, name := range []string{lake, "absent"} {
		must(t, s.Write(t.Context(), name, func(store.Reader) (*store.Commit, error) { return nil, nil }))

		// An error of decide's own is final, even one that looks like the store's.
		for _, refusal := range []error{errRefused, store.ErrUnavailable, context.DeadlineExceeded} {
			err := s.Write(t.Context(), name, func(r store.Reader) (*store.Commit, error) {
				return Next(r, rows("b")...), refusal
			})
			wantError(t, "Write", err, refusal)
			equal(t, "message", err.Error(), refusal.Error())
		}
	}
	wantState(t, s, lake, 1, rows("a"))
	equal(t, "names", names(t, s), []string{lake})
}

func commitThatFailsWritesNothing(t *testing.T, db Database) {
	s := db.open(t)
	Put(t, s, lake, rows("a")...)

	for what, spoil := range map[string]func(*store.Commit){
		"no id": func(c *store.Commit) { c.Head.ID = "" },
		"a row too large for any store": func(c *store.Commit) {
			c.Put = append(c.Put, row(strings.Repeat("z", 64<<10), strings.Repeat("v", 17<<20)))
		},
	} {
		err := s.Write(t.Context(), lake, func(r store.Reader) (*store.Commit, error) {
			commit := Next(r, rows("b")...)
			commit.Delete = []string{"a"}
			spoil(commit)
			return commit, nil
		})
		if err == nil {
			t.Fatalf("a commit with %s was accepted", what)
		}
		wantState(t, s, lake, 1, rows("a"))
	}
}

func panicInDecideLeavesNoLock(t *testing.T, db Database) {
	stores := db.replicas(t)
	for revision := range int64(2) {
		func() {
			defer func() {
				err, _ := recover().(error)
				wantError(t, "panic", err, errRefused)
			}()
			must(t, stores[0].Write(t.Context(), lake, func(store.Reader) (*store.Commit, error) { panic(errRefused) }))
		}()

		// The limit is shorter than any that would free a forgotten lock.
		ctx, cancel := context.WithTimeout(t.Context(), lockPatience)
		err := stores[1-revision].Write(ctx, lake, func(r store.Reader) (*store.Commit, error) { return Next(r), nil })
		cancel()
		must(t, err)
		wantState(t, stores[0], lake, revision+1, nil)
	}
}

func cancelledCallsAreUnavailable(t *testing.T, db Database) {
	s := db.open(t)
	Put(t, s, lake, rows("a")...)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := s.Write(ctx, lake, func(r store.Reader) (*store.Commit, error) {
		cancel()
		return Next(r, rows("b")...), nil
	})
	wantError(t, "Write", err, store.ErrUnavailable)
	wantError(t, "Write", err, context.Canceled)
	wantUnavailable(ctx, t, s)

	withEachReader(t, s, lake, func(r store.Reader) {
		_, err := r.Get(ctx, []string{"a"})
		wantError(t, "Get", err, store.ErrUnavailable)
		_, err = r.Scan(ctx, []store.Range{{}}, 0)
		wantError(t, "Scan", err, store.ErrUnavailable)
		equal(t, "rows, with a live context", allRows(t, r), rows("a"))
	})
}

func housekeepingKeepsTheRevision(t *testing.T, db Database) {
	s := db.open(t)
	must(t, s.Write(t.Context(), lake, func(r store.Reader) (*store.Commit, error) {
		commit := Next(r, rows("dead 1", "dead 2", "live")...)
		commit.Head.Untidy = true
		return commit, nil
	}))
	for _, key := range []string{"dead 1", "dead 2"} {
		withEachReader(t, s, lake, func(r store.Reader) { equal(t, "untidy", r.Head().Untidy, true) })
		must(t, s.Write(t.Context(), lake, func(r store.Reader) (*store.Commit, error) {
			equal(t, "first key", allRows(t, r)[0].Key, key)
			head := r.Head()
			head.Untidy = key == "dead 1"
			return &store.Commit{Head: head, Delete: []string{key}}, nil
		}))
	}
	withEachReader(t, s, lake, func(r store.Reader) { equal(t, "untidy", r.Head().Untidy, false) })
	wantState(t, s, lake, 1, rows("live"))
}

func largestCommitIsStored(t *testing.T, db Database) {
	big := []store.Row{{Key: "big", Value: bytes.Repeat([]byte("é"), store.MaxValueBytes/2)}}
	for _, key := range numbered("k", 10_000) {
		big = append(big, row(key, strings.Repeat(key, 256)))
	}
	wantStored(t, db.open(t), big)
}

func longestKeysAreStored(t *testing.T, db Database) {
	// Together they are longer than one MongoDB command can be.
	var long []store.Row
	for _, key := range numbered("k", 2100) {
		long = append(long, row(key+strings.Repeat("x", 8<<10-len(key)), key))
	}
	wantStored(t, db.open(t), long)
}

// wantStored takes rows in key order, and too large to print.
func wantStored(t *testing.T, s store.Store, want []store.Row) {
	t.Helper()
	Put(t, s, lake, want...)
	var keys []string
	for _, r := range want {
		keys = append(keys, r.Key)
	}
	sameValue := func(value []byte, r store.Row) bool { return bytes.Equal(value, r.Value) }

	withEachReader(t, s, lake, func(r store.Reader) {
		values, err := r.Get(t.Context(), keys)
		must(t, err)
		equal(t, "Get is right", slices.EqualFunc(values, want, sameValue), true)

		found, err := r.Scan(t.Context(), []store.Range{{}, {Prefix: keys[0]}}, 0)
		must(t, err)
		equal(t, "Scan is right", slices.EqualFunc(found[0], want, sameRow) && slices.EqualFunc(found[1], want[:1], sameRow), true)
	})
}
