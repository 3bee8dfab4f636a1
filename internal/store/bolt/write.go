package bolt

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

// Write implements store.Store. The file has one writer, so it locks every metalake.
func (s *Store) Write(ctx context.Context, name string, decide func(store.Reader) (*store.Commit, error)) error {
	if err := s.requireCurrent(); err != nil {
		return err
	}
	return s.update(ctx, func(tx *bbolt.Tx) (bool, error) {
		head, err := s.loadHead(tx, name)
		if err != nil {
			return false, err
		}
		commit, err := runDecide(decide, &reader{head: head, tx: tx, seals: s.sealer(store.DamagedRow, head.ID)})
		if err != nil || commit == nil {
			return false, err
		}
		if err := apply(tx, head, commit); err != nil {
			return false, fmt.Errorf("write to metalake %q: %w", name, err)
		}
		return true, nil
	})
}

// runDecide keeps goroutines that outlive decide away from the transaction.
func runDecide(decide func(store.Reader) (*store.Commit, error), r *reader) (*store.Commit, error) {
	defer r.detach()
	return decide(r)
}

// update runs change as the only writer, and touches the disk only if it says so.
func (f *file) update(ctx context.Context, change func(*bbolt.Tx) (changed bool, err error)) error {
	select {
	case f.writer <- struct{}{}:
		defer func() { <-f.writer }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return unavailable(err)
	}

	tx, err := f.db.Begin(true)
	if err != nil {
		return unavailable(err)
	}
	defer rollback(tx)
	changed, err := change(tx)
	if err != nil || !changed {
		return err
	}
	if err := ctx.Err(); err != nil {
		return unavailable(err)
	}

	flushing := &flush{txID: tx.ID(), done: make(chan struct{})}
	defer close(flushing.done)
	f.latest.Store(flushing)
	flushing.err = tx.Commit()
	if flushing.err != nil {
		return f.failed(flushing)
	}
	return nil
}

// failed classes a commit that failed. One that did not get as far as the page that
// makes it current has left no trace.
func (f *file) failed(commit *flush) error {
	current := commit.txID
	// A failure to look leaves the doubt.
	_ = f.db.View(func(tx *bbolt.Tx) error {
		current = tx.ID()
		return nil
	})
	switch {
	case current >= commit.txID:
		return fmt.Errorf("%w: %w", store.ErrOutcomeUnknown, commit.err)
	case isFull(commit.err):
		return unavailable(fmt.Errorf("%w: %w", store.ErrFull, commit.err))
	}
	return unavailable(commit.err)
}

// isFull goes by the words, as bbolt does not wrap the error of a file that cannot grow.
func isFull(err error) bool {
	if err == nil {
		return false
	}
	const windows = "not enough space on the disk"
	messages := []string{syscall.ENOSPC.Error(), syscall.EDQUOT.Error(), syscall.EFBIG.Error(), windows}
	return slices.ContainsFunc(messages, func(words string) bool { return strings.Contains(err.Error(), words) })
}

// A flush is a commit on its way to the disk.
type flush struct {
	txID int
	done chan struct{}
	err  error // set before done is closed
}

func (f *flush) wait(ctx context.Context) error {
	select {
	case <-f.done: // the usual case, and it takes no lock
		return f.err
	default:
	}
	select {
	case <-f.done:
		return f.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func apply(tx *bbolt.Tx, old store.Head, commit *store.Commit) error {
	name := []byte(old.Name)
	if old.ID != "" && (commit.Remove || commit.Head.ID != old.ID) {
		if err := tx.Bucket(removedBucket).Put([]byte(old.ID), name); err != nil {
			return err
		}
	}
	if commit.Remove {
		return tx.Bucket(headsBucket).Delete(name)
	}

	rows, err := tx.Bucket(recordsBucket).CreateBucketIfNotExists([]byte(commit.Head.ID))
	if err != nil {
		return fmt.Errorf("metalake id %q: %w", commit.Head.ID, err)
	}
	for _, key := range commit.Delete {
		if err := rows.Delete([]byte(key)); err != nil {
			return fmt.Errorf("delete %q: %w", key, err)
		}
	}

	// bbolt splits a page only on commit, so puts out of order take quadratic time.
	puts := slices.Clone(commit.Put)
	slices.SortFunc(puts, func(a, b store.Row) int { return strings.Compare(a.Key, b.Key) })
	if err := putRows(tx, commit.Head.ID, puts); err != nil {
		return err
	}
	return putHead(tx, commit.Head)
}

// putRows seals rows, and puts them in the bucket of a metalake, which must be there.
func putRows(tx *bbolt.Tx, metalakeID string, rows []store.Row) error {
	bucket := tx.Bucket(recordsBucket).Bucket([]byte(metalakeID))
	seals := sealer{what: store.DamagedRow, metalakeID: metalakeID}
	for _, row := range rows {
		key := []byte(row.Key)
		if err := bucket.Put(key, seals.seal(key, row.Value)); err != nil {
			return fmt.Errorf("put %q: %w", row.Key, err)
		}
	}
	return nil
}
