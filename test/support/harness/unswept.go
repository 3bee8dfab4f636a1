package harness

import (
	"context"
	"time"

	"github.com/precept-gql/precept/internal/store"
)

// An Unswept store gives the sweeper nothing to do, so tombstones stay and only requests send commands.
type Unswept struct{ store.Store }

// Heads returns none.
func (Unswept) Heads(context.Context) ([]store.Head, error) { return nil, nil }

// Reclaim does nothing.
func (Unswept) Reclaim(context.Context) error { return nil }

// ExpireLog does nothing.
func (Unswept) ExpireLog(context.Context, time.Time) error { return nil }
