package location

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"github.com/precept-gql/precept/internal/store"
)

// Upgrade brings the store to the current format, and logs how that goes. It says nothing if there is nothing to do.
func (o Opened) Upgrade(ctx context.Context, log *slog.Logger) error {
	began := time.Now()
	worked := o.Store.Format() < store.Format
	if worked {
		log.Info("upgrading the store; if this is interrupted, the next start carries on",
			"store", o.Name, "from", o.Store.Format(), "to", store.Format)
	}
	sometimes := rate.Sometimes{Interval: 2 * time.Second}
	err := o.Store.Upgrade(ctx, func(progress store.Progress) {
		worked = true
		sometimes.Do(func() { log.Info("upgrading", "part", progress.Part, "done", progress.Done, "total", progress.Total) })
	})
	if err == nil && worked {
		log.Info("upgraded the store", "format", store.Format, "seconds", time.Since(began).Round(time.Millisecond).Seconds())
	}
	return err
}
