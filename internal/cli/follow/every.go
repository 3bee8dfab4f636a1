package follow

import (
	"context"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/precept-gql/precept/internal/cli/client"
)

// Every runs until ctx ends. After a failure it tries again, first after a second and then less and less often.
func (s *Sync) Every(ctx context.Context, interval time.Duration, log *slog.Logger) {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval = min(time.Second, interval)
	waits.MaxInterval = max(interval, time.Minute)
	warnings := client.WarningLog{Log: log}
	for {
		outcome, err := s.Run(ctx)
		for _, alarm := range outcome.Alarms {
			log.Warn("protection needs a look", "alarm", alarm)
		}
		warnings.Say(outcome.Warnings)
		wait := interval
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			wait = waits.NextBackOff()
			log.Error("the sync failed, and will be tried again", "error", err.Error(), "in", wait.Round(time.Millisecond).String())
		default:
			waits.Reset()
			s.Renames = nil
			if outcome.Changes > 0 {
				log.Info("synced", "changes", outcome.Changes, "revision", outcome.Revision)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}
