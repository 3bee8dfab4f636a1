package store

import (
	"context"
	"sync/atomic"
)

// Trips counts the reads of rows that went over the network. It tells a caller when reading one thing after another is slow.
type Trips struct{ atomic.Int64 }

type tripsKey struct{}

// CountTrips returns a context whose reads are counted.
func CountTrips(ctx context.Context) (context.Context, *Trips) {
	trips := new(Trips)
	return context.WithValue(ctx, tripsKey{}, trips), trips
}

// NoteTrip counts one read. A store in another process calls it.
func NoteTrip(ctx context.Context) {
	trips, counted := ctx.Value(tripsKey{}).(*Trips)
	if counted {
		trips.Add(1)
	}
}
