package storetest

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/precept-gql/precept/internal/store"
)

const (
	writers      = 16
	lockPatience = 8 * time.Second
)

// Increment adds one to the row "count" of the named metalake, in a commit that has
// a receipt. Where nothing else writes, the count stays equal to the revision.
func Increment(ctx context.Context, s store.Store, name, token string) error {
	return s.Write(ctx, name, func(r store.Reader) (*store.Commit, error) {
		count, err := Count(ctx, r)
		if err != nil {
			return nil, fmt.Errorf("read the count: %w", err)
		}
		receipt := fmt.Sprint("receipt ", count+1)
		commit := Next(r, row("count", fmt.Sprint(count+1)), row(receipt, token))
		commit.Receipt = receipt
		return commit, nil
	})
}

// Count returns how many calls of Increment r has seen.
func Count(ctx context.Context, r store.Reader) (int64, error) {
	values, err := r.Get(ctx, []string{"count"})
	if err != nil || values[0] == nil {
		return 0, err
	}
	return strconv.ParseInt(string(values[0]), 10, 64)
}

func concurrentWritersLoseNoUpdate(t *testing.T, db Database) {
	const each = 10
	stores := db.replicas(t)
	var group errgroup.Group
	for w := range writers {
		group.Go(func() error {
			for i := range each {
				if err := Increment(t.Context(), stores[w%2], lake, fmt.Sprint(w, "/", i)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	must(t, group.Wait())

	snapshot := pin(t, stores[0], lake)
	count, err := Count(t.Context(), snapshot)
	must(t, err)
	equal(t, "count", count, writers*each)
	equal(t, "revision", snapshot.Head().Revision, writers*each)
	tokens := map[string]bool{}
	for _, receipt := range allRows(t, snapshot)[1:] {
		tokens[string(receipt.Value)] = true
	}
	equal(t, "distinct receipts", len(tokens), writers*each)
}

func oneOfRacingCreatorsWins(t *testing.T, db Database) {
	stores := db.replicas(t)
	for _, name := range numbered(lake, 10) {
		results := make([]error, 6)
		var group errgroup.Group
		for w := range results {
			group.Go(func() error {
				results[w] = stores[w%2].Write(t.Context(), name, func(r store.Reader) (*store.Commit, error) {
					if r.Head().ID != "" {
						return nil, errRefused
					}
					return Next(r, row("creator", fmt.Sprint(w))), nil
				})
				if errors.Is(results[w], errRefused) {
					return nil
				}
				return results[w]
			})
		}
		must(t, group.Wait())

		var winners []store.Row
		for w, err := range results {
			if err == nil {
				winners = append(winners, row("creator", fmt.Sprint(w)))
			}
		}
		equal(t, "winners", len(winners), 1)
		wantState(t, stores[0], name, 1, winners)
	}
}

func readersSeeWholeAcknowledgedCommits(t *testing.T, db Database) {
	const revisions = 100
	stores := db.replicas(t)
	must(t, Increment(t.Context(), stores[0], lake, "first"))

	var acknowledged atomic.Int64
	group, ctx := errgroup.WithContext(t.Context())
	group.Go(func() error {
		for revision := int64(2); revision <= revisions; revision++ {
			if err := Increment(ctx, stores[0], lake, fmt.Sprint(revision)); err != nil {
				return err
			}
			acknowledged.Store(revision)
		}
		return nil
	})
	for r := range 6 {
		group.Go(func() error {
			for floor := int64(0); floor < revisions; {
				floor = acknowledged.Load()
				if err := checkRevision(ctx, stores[r%2], floor); err != nil {
					return err
				}
			}
			return nil
		})
	}
	must(t, group.Wait())
}

func checkRevision(ctx context.Context, s store.Store, floor int64) error {
	snapshot, err := s.Read(ctx, lake)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	count, err := Count(ctx, snapshot)
	if err != nil {
		return err
	}
	receipts, err := snapshot.Scan(ctx, []store.Range{{Prefix: "receipt"}}, 0)
	if err != nil {
		return err
	}
	if revision := snapshot.Head().Revision; revision < floor || count != revision || int64(len(receipts[0])) != revision {
		return fmt.Errorf("once revision %d was acknowledged, read revision %d with count %d and %d receipts",
			floor, revision, count, len(receipts[0]))
	}
	return nil
}

func readerServesManyGoroutines(t *testing.T, db Database) {
	s := db.open(t)
	keys := numbered("k", 64)
	Put(t, s, lake, rows(keys...)...)

	withEachReader(t, s, lake, func(r store.Reader) {
		got, scanned := make([]store.Row, len(keys)), make([]store.Row, len(keys))
		var group errgroup.Group
		for i, key := range keys {
			group.Go(func() error {
				values, err := r.Get(t.Context(), []string{key})
				if err != nil {
					return err
				}
				found, err := r.Scan(t.Context(), []store.Range{{Prefix: key}}, 0)
				if err == nil && len(found[0]) == 1 {
					got[i], scanned[i] = store.Row{Key: key, Value: values[0]}, found[0][0]
				}
				return err
			})
		}
		must(t, group.Wait())
		equal(t, "Get", got, rows(keys...))
		equal(t, "Scan", scanned, rows(keys...))
	})
}

func waitingWriterCanGiveUp(t *testing.T, db Database) {
	stores := db.replicas(t)
	Put(t, stores[0], lake, rows("a")...)

	must(t, stores[0].Write(t.Context(), lake, func(r store.Reader) (*store.Commit, error) {
		for _, s := range stores {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			err := s.Write(ctx, lake, func(store.Reader) (*store.Commit, error) {
				t.Error("decide ran while another writer held the lock")
				return nil, nil
			})
			cancel()
			wantError(t, "Write", err, store.ErrUnavailable)
			wantError(t, "Write", err, context.DeadlineExceeded)
			wantState(t, s, lake, 1, rows("a"))
		}
		return Next(r, rows("b")...), nil
	}))
	Put(t, stores[1], lake, rows("c")...)
	wantState(t, stores[0], lake, 3, rows("a", "b", "c"))
}
