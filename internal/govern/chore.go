package govern

import (
	"context"
	"log/slog"
	"time"
)

const (
	// choreInterval is how soon a replica takes up what another left unfinished.
	choreInterval = time.Minute

	// roundTimeout bounds one round of a chore, and with it how long a store that hangs holds that up.
	roundTimeout = 30 * time.Second
)

// A chore is work that goes on between requests, in small commits.
type chore struct{ nudged chan struct{} }

func newChore() chore { return chore{make(chan struct{}, 1)} }

// Nudge says that there is work.
func (c chore) Nudge() {
	select {
	case c.nudged <- struct{}{}:
	default:
	}
}

// repeat does the work at the start, after each nudge and at intervals, each time after a delay, until ctx ends.
func (c chore) repeat(ctx context.Context, log *slog.Logger, delay time.Duration, failure string, work func(context.Context) error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		}
		if err := work(ctx); err != nil && ctx.Err() == nil {
			log.Warn(failure, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-c.nudged:
		case <-time.After(choreInterval):
		}
	}
}

// inRounds does rounds on a metalake for as long as they report that more is left, and none fails.
func inRounds(ctx context.Context, metalake string, round func(context.Context, string) (more bool, _ error)) error {
	for {
		bounded, cancel := context.WithTimeout(ctx, roundTimeout)
		more, err := round(bounded, metalake)
		cancel()
		if err != nil || !more {
			return err
		}
	}
}
