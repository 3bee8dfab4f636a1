package accesslog

import (
	"context"
	"time"
)

// Sweeps are one retention apart, within these bounds.
const (
	minSweepInterval = time.Second
	maxSweepInterval = 10 * time.Minute
)

// horizon returns the time of the oldest entry that is kept.
func (l *Log) horizon() time.Time {
	if l.retention == 0 {
		return time.Time{}
	}
	return l.now().Add(-l.retention)
}

// expire sweeps at once, so that a server that never runs for long still does.
func (l *Log) expire(ctx context.Context) {
	for {
		err := l.store.ExpireLog(ctx, l.horizon())
		if err != nil && ctx.Err() == nil {
			l.logger.Warn("could not delete expired access log entries", "error", err, "retryIn", l.sweepEvery)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(l.sweepEvery):
		}
	}
}
