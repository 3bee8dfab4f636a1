package govern

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

const (
	// sweepInterval is how soon a replica takes up what another left unfinished.
	sweepInterval = time.Minute

	// sweepTimeout bounds one round, and with it how long a store that hangs holds the sweeper.
	sweepTimeout = 30 * time.Second
)

// A Sweeper reclaims what deletions leave behind. Readers never see those rows, so it
// makes no revisions. Each round is a small commit, and the tombstone goes last, so
// after a crash any replica carries on.
type Sweeper struct {
	store  store.Store
	nudged chan struct{}
}

// NewSweeper returns a sweeper, which does nothing until it is run.
func NewSweeper(s store.Store) *Sweeper { return &Sweeper{s, make(chan struct{}, 1)} }

// Nudge tells the sweeper that there is work.
func (s *Sweeper) Nudge() {
	select {
	case s.nudged <- struct{}{}:
	default:
	}
}

// Run sweeps until ctx ends.
func (s *Sweeper) Run(ctx context.Context, log *slog.Logger) {
	for {
		if err := s.Sweep(ctx); err != nil && ctx.Err() == nil {
			log.Warn("sweeping deleted records failed, and will be tried again", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-s.nudged:
		case <-time.After(sweepInterval):
		}
	}
}

// Sweep reclaims all that there is now.
func (s *Sweeper) Sweep(ctx context.Context) error {
	heads, err := s.store.Heads(ctx)
	if err != nil {
		return err
	}
	var errs []error
	for _, head := range heads {
		for untidy := head.Untidy; untidy; {
			untidy, err = s.round(ctx, head.Name)
			if err != nil {
				errs = append(errs, err)
				break
			}
		}
	}
	return errors.Join(append(errs, s.store.Reclaim(ctx))...)
}

// round does a bounded part of the first tombstone's work, and reports whether any is left.
func (s *Sweeper) round(ctx context.Context, metalake string) (untidy bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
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
