package mongo

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/precept-gql/precept/internal/store"
)

const maxBackoff = 64 * time.Millisecond

// Write implements store.Store. It tries until ctx ends.
func (s *Store) Write(ctx context.Context, name string, decide func(store.Reader) (*store.Commit, error)) error {
	if err := s.requireCurrent(); err != nil {
		return err
	}
	w := &write{store: s, name: name, decide: decide}
	if err := w.settle(ctx); err != nil {
		return err
	}
	// A refusal waits too, as it can tell of a revision that is not yet shown.
	s.outwaitForWrite(ctx, w.left)
	return w.decideErr
}

// settle returns nil once w.decideErr is confirmed.
func (w *write) settle(ctx context.Context) error {
	s := w.store
	leave, err := s.writers.enter(ctx, w.name)
	if err != nil {
		return unavailable(err)
	}
	defer leave()

	reaper := s.newReaper()
	for tries := 0; ; tries++ {
		err := w.attempt(ctx)
		if err == nil {
			return nil
		}
		if !isTransient(err) || s.rounds.stopped() {
			return w.giveUp(err)
		}
		ended := backOff(ctx, tries)
		if ended != nil {
			return w.giveUp(fmt.Errorf("%w; the last attempt ended with: %w", ended, err))
		}
		if hasCode(err, codeWriteConflict) {
			reaper.conflicted(ctx)
		}
	}
}

// A write is what one call of Write remembers from attempt to attempt.
type write struct {
	store  *Store
	name   string
	decide func(store.Reader) (*store.Commit, error)

	decideErr error        // what decide returned in the latest attempt
	left      headDocument // the head after it

	// Each commit that was sent and not confirmed stays in doubt until another is
	// confirmed: a primary that never saw it can lose an election to one that did.
	inDoubt  bool
	receipts []receipt
}

type receipt struct {
	metalakeID string
	row        store.Row
}

// attempt returns nil once w.decideErr is confirmed. An attempt with nothing to store
// commits all the same: its lock is a write, which only a true primary can commit.
func (w *write) attempt(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	tx, err := w.store.begin(ctx)
	if err != nil {
		return err
	}
	defer tx.end()
	if err := tx.lock(w.name); err != nil {
		return err
	}

	commit, err := w.choose(tx)
	if err != nil {
		return err
	}
	if err := tx.apply(commit); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	w.left = tx.headAfter(commit)
	err = tx.commit()
	if err != nil && commit != nil {
		w.noteDoubt(tx.rowsID(commit), commit)
	}
	return err
}

// choose returns what to store, which is nothing if an earlier attempt stored it.
// No such attempt can still be under way, as it would hold the lock.
func (w *write) choose(tx *transaction) (*store.Commit, error) {
	w.decideErr = nil
	for _, r := range w.receipts {
		values, err := w.store.rowsOf(r.metalakeID).get(tx.ctx, []string{r.row.Key})
		if err != nil || bytes.Equal(values[0], r.row.Value) {
			return nil, err
		}
	}

	reader := &transactionReader{tx: tx}
	defer reader.detach()
	commit, decideErr := w.decide(reader)
	// Whatever decide made of a read that failed, it did not see the metalake.
	reader.detach()
	if reader.failure != nil {
		return nil, reader.failure
	}
	w.decideErr = decideErr
	if decideErr != nil {
		commit = nil
	}
	return commit, nil
}

func (w *write) noteDoubt(metalakeID string, commit *store.Commit) {
	w.inDoubt = true
	for _, row := range commit.Put {
		if row.Key == commit.Receipt {
			row.Value = bytes.Clone(row.Value) // decide may reuse its memory when it runs again
			w.receipts = append(w.receipts, receipt{metalakeID, row})
		}
	}
}

func (w *write) giveUp(cause error) error {
	cause = fmt.Errorf("write to metalake %q: %w", w.name, cause)
	if w.inDoubt {
		return outcomeUnknown(cause)
	}
	return classify(cause)
}

// backOff sleeps for a random time, so that rivals in other processes fall out of step.
func backOff(ctx context.Context, tries int) error {
	select {
	case <-time.After(rand.N(min(time.Millisecond<<min(tries, 10), maxBackoff))):
	case <-ctx.Done():
	}
	return ctx.Err()
}
