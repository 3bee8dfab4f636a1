package govern

import (
	"context"
	"errors"
	"log/slog"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A Sweeper reclaims what deletions leave behind. Readers never see those rows, so it
// makes no revisions. Each round is a small commit, and the tombstone goes last, so
// after a crash any replica carries on.
type Sweeper struct {
	store store.Store
	chore
}

// NewSweeper returns a sweeper, which does nothing until it is run.
func NewSweeper(s store.Store) *Sweeper { return &Sweeper{s, newChore()} }

// Run sweeps until ctx ends.
func (s *Sweeper) Run(ctx context.Context, log *slog.Logger) {
	s.repeat(ctx, log, 0, "sweeping deleted records failed, and will be tried again", s.Sweep)
}

// Sweep reclaims all that there is now.
func (s *Sweeper) Sweep(ctx context.Context) error {
	heads, err := s.store.Heads(ctx)
	if err != nil {
		return err
	}
	var errs []error
	for _, head := range heads {
		if head.Untidy {
			errs = append(errs, inRounds(ctx, head.Name, s.round))
		}
	}
	return errors.Join(append(errs, s.store.Reclaim(ctx))...)
}

// round does a bounded part of the first tombstone's work, and reports whether any is left.
func (s *Sweeper) round(ctx context.Context, metalake string) (untidy bool, err error) {
	err = s.store.Write(ctx, metalake, func(reader store.Reader) (*store.Commit, error) {
		head := reader.Head()
		untidy = head.Untidy
		if !untidy {
			return nil, nil
		}
		w := &sweep{view: loaders.Uncached(reader)}
		tombstones, err := loaders.ScanAll(ctx, w.view, 1, record.Tombstones)
		if err != nil {
			return nil, err
		}
		head.Untidy = len(tombstones) > 0
		if head.Untidy {
			if err := w.advance(ctx, &tombstones[0]); err != nil {
				return nil, err
			}
		}
		untidy = head.Untidy
		commit, err := w.batch.Housekeeping(head)
		if err != nil {
			return nil, err
		}
		return commit, w.batch.KeepPast(ctx, reader, commit)
	})
	return untidy, err
}
