package storetest

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/precept-gql/precept/internal/store"
)

// Second returns the time of the nth entry that Entries can make.
func Second(n int) time.Time {
	return time.Date(2030, 1, 1, 0, 0, n, 0, time.UTC)
}

// Entries returns a log entry for each second from from up to to, newest first.
func Entries(metalakeID string, from, to int) []store.LogEntry {
	var entries []store.LogEntry
	for n := to - 1; n >= from; n-- {
		entries = append(entries, store.LogEntry{
			MetalakeID: metalakeID,
			Position:   store.LogPosition(Second(n), "x"),
			Value:      fmt.Appendf(nil, "entry № %d of %s", n, metalakeID),
		})
	}
	return entries
}

func readLog(t *testing.T, s store.Store, metalakeID, before string, limit int) []store.LogEntry {
	t.Helper()
	entries, err := s.ReadLog(t.Context(), metalakeID, store.LogQuery{Before: before, Limit: limit})
	must(t, err)
	return entries
}

func wantLog(t *testing.T, s store.Store, metalakeID string, want []store.LogEntry) {
	t.Helper()
	got := readLog(t, s, metalakeID, "", 0)
	same := func(a, b store.LogEntry) bool {
		return a.MetalakeID == b.MetalakeID && a.Position == b.Position && bytes.Equal(a.Value, b.Value)
	}
	if !slices.EqualFunc(got, want, same) {
		t.Fatalf("the log of %q has %d entries, starting %.80q; want %d, starting %.80q",
			metalakeID, len(got), got[:min(len(got), 3)], len(want), want[:min(len(want), 3)])
	}
}

func logIsReadNewestFirstInPages(t *testing.T, d Database) {
	s := d.open(t)
	wantLog(t, s, "a", nil)
	must(t, s.AppendLog(t.Context(), nil))
	must(t, s.AppendLog(t.Context(), slices.Concat(Entries("a", 5, 10), Entries("ab", 0, 3), Entries("A", 0, 3))))
	must(t, s.AppendLog(t.Context(), Entries("a", 0, 5)))

	all := Entries("a", 0, 10)
	for _, c := range []struct {
		before string
		limit  int
		want   []store.LogEntry
	}{
		{"", 0, all},
		{"", 3, all[:3]},
		{all[2].Position, 3, all[3:6]},
		{all[7].Position, 3, all[8:]},
		{all[9].Position, 3, nil},
		{store.LogPosition(Second(4), ""), 0, all[6:]},
		{store.LogPosition(Second(99), ""), 1, all[:1]},
		{store.LogPosition(Second(-1), ""), 0, nil},
	} {
		equal(t, fmt.Sprintf("%d before %q", c.limit, c.before), readLog(t, s, "a", c.before, c.limit), c.want)
	}
	wantLog(t, s, "ab", Entries("ab", 0, 3))
	wantLog(t, s, "", nil)
}

func logSurvivesReopeningAndCanBeCopied(t *testing.T, d Database) {
	s := d.open(t)
	must(t, s.AppendLog(t.Context(), Entries("a", 0, 300)))
	must(t, s.Close())

	s = d.open(t)
	copied := readLog(t, s, "a", "", 0)
	must(t, s.ExpireLog(t.Context(), Second(300)))
	wantLog(t, s, "a", nil)
	must(t, s.AppendLog(t.Context(), copied))
	wantLog(t, s, "a", Entries("a", 0, 300))
}

func repeatedAppendChangesNothing(t *testing.T, d Database) {
	s := d.open(t)
	must(t, s.AppendLog(t.Context(), Entries("a", 1, 2)))
	again := Entries("a", 0, 3)
	again[1].Value = []byte("rewritten")
	must(t, s.AppendLog(t.Context(), again))
	wantLog(t, s, "a", Entries("a", 0, 3))
}

func badLogEntryRefusesTheWholeAppend(t *testing.T, d Database) {
	s := d.open(t)
	for _, bad := range []store.LogEntry{
		{Position: "p", Value: []byte("v")},
		{MetalakeID: "a\x1fb", Position: "p", Value: []byte("v")},
		{MetalakeID: "a", Value: []byte("v")},
		{MetalakeID: "a", Position: strings.Repeat("p", 257), Value: []byte("v")},
		{MetalakeID: "a", Position: "p"},
		{MetalakeID: "a", Position: "p", Value: []byte{0xff}},
		{MetalakeID: "a", Position: "p", Value: make([]byte, store.MaxValueBytes+1)},
	} {
		if err := s.AppendLog(t.Context(), append(Entries("a", 0, 1), bad)); err == nil || !strings.Contains(err.Error(), "needs a") {
			t.Fatalf("append of %.20q: got error %v, want one that says what it needs", bad, err)
		}
	}
	wantLog(t, s, "a", nil)
}

func logIsApartFromRevisions(t *testing.T, d Database) {
	s := d.open(t)
	Put(t, s, lake, rows("k")...)
	before, err := s.Heads(t.Context())
	must(t, err)
	must(t, s.AppendLog(t.Context(), Entries(before[0].ID, 0, 3)))

	snapshot := pin(t, s, lake)
	equal(t, "head", snapshot.Head(), before[0])
	found, err := snapshot.Scan(t.Context(), []store.Range{{}}, 0)
	must(t, err)
	equal(t, "rows", found[0], rows("k"))
	snapshot.Close()

	remove(t, s, lake)
	must(t, s.Reclaim(t.Context()))
	wantLog(t, s, before[0].ID, Entries(before[0].ID, 0, 3))
	must(t, s.ExpireLog(t.Context(), Second(3)))
	wantLog(t, s, before[0].ID, nil)
}

func logGrowsUnderAnOpenSnapshotAndAWriter(t *testing.T, d Database) {
	s := d.open(t)
	Put(t, s, lake)
	id := pin(t, s, lake).Head().ID
	entries := Entries(id, 0, 20)
	for i := range entries {
		entries[i].Value = bytes.Repeat([]byte{'a' + byte(i)}, 1<<20)
	}
	must(t, s.Write(t.Context(), lake, func(store.Reader) (*store.Commit, error) {
		return nil, s.AppendLog(t.Context(), entries)
	}))
	wantLog(t, s, id, entries)
}

func concurrentAppendsAreSeenOnceAcknowledged(t *testing.T, d Database) {
	const writers, each = 16, 5
	replicas := d.replicas(t)
	var group errgroup.Group
	for w := range writers {
		group.Go(func() error {
			for n := w * each; n < (w+1)*each; n++ {
				entry := Entries("a", n, n+1)
				if err := replicas[w%2].AppendLog(t.Context(), entry); err != nil {
					return err
				}
				seen, err := replicas[1-w%2].ReadLog(t.Context(), "a", store.LogQuery{Before: entry[0].Position + "~", Limit: 1})
				if err != nil {
					return err
				}
				if len(seen) != 1 || seen[0].Position != entry[0].Position {
					return fmt.Errorf("appended %q, and then read %q", entry, seen)
				}
			}
			return nil
		})
	}
	must(t, group.Wait())
	wantLog(t, replicas[0], "a", Entries("a", 0, writers*each))
}

func expiryDeletesOnlyOlderEntries(t *testing.T, d Database) {
	const kept = 11_000 // more expire than two steps delete
	s := d.open(t)
	must(t, s.ExpireLog(t.Context(), Second(kept)))
	must(t, s.AppendLog(t.Context(), slices.Concat(
		Entries("a", kept, kept+2), Entries("ab", 0, kept+2), Entries("b", 0, 3), Entries("c", kept-1, kept+1))))

	must(t, s.ExpireLog(t.Context(), time.Time{}))
	wantLog(t, s, "b", Entries("b", 0, 3))

	must(t, s.ExpireLog(t.Context(), Second(kept)))
	wantLog(t, s, "a", Entries("a", kept, kept+2))
	wantLog(t, s, "ab", Entries("ab", kept, kept+2))
	wantLog(t, s, "b", nil)
	wantLog(t, s, "c", Entries("c", kept, kept+1))

	must(t, s.ExpireLog(t.Context(), Second(0).AddDate(1000, 0, 0)))
	wantLog(t, s, "a", nil)
}

func logCallsThatCannotRunAreUnavailable(t *testing.T, d Database) {
	s := d.open(t)
	check := func(ctx context.Context, when string) {
		wantError(t, "AppendLog "+when, s.AppendLog(ctx, Entries("a", 0, 1)), store.ErrUnavailable)
		_, err := s.ReadLog(ctx, "a", store.LogQuery{Limit: 1})
		wantError(t, "ReadLog "+when, err, store.ErrUnavailable)
		wantError(t, "ExpireLog "+when, s.ExpireLog(ctx, Second(0)), store.ErrUnavailable)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	check(cancelled, "when cancelled")
	must(t, s.Close())
	check(t.Context(), "when closed")
}
