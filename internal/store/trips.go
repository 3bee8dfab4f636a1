package store

import (
	"context"
	"sync/atomic"
)

type tripsKey struct{}

// CountTrips returns a context in which the reads of rows that go over the network are counted.
// That tells a caller when reading one thing after another is slow.
func CountTrips(ctx context.Context) (context.Context, *atomic.Int64) {
	trips := new(atomic.Int64)
	return context.WithValue(ctx, tripsKey{}, trips), trips
}

// NoteTrip counts one read. A store in another process calls it.
func NoteTrip(ctx context.Context) {
	trips, counted := ctx.Value(tripsKey{}).(*atomic.Int64)
	if counted {
		trips.Add(1)
	}
}
