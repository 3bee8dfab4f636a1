package mongo

import (
	"context"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
)

// FlushComment is the comment on the commands that only make MongoDB flush its journal.
const FlushComment = "flush the journal for a linearizable read"

const (
	slowRead    = 15 * time.Millisecond // a read that takes longer is taken to be waiting for the journal
	eagerPeriod = 30 * time.Second      // and for this long, so are the reads after it
	flushDelay  = 250 * time.Microsecond
	maxFlushes  = 3
)

// A journal speeds up linearizable reads, and has no part in what they return.
//
// Such a read waits until a majority has journaled a marker. Secondaries flush at
// once, but the primary only every 100 ms. So where the majority needs the primary,
// in a set of one or with a member down, each read would take that long.
type journal struct {
	meta       *mongo.Collection
	eagerUntil atomic.Int64 // in Unix nanoseconds
}

func newJournal(db *mongo.Database) *journal {
	return &journal{meta: db.Collection(metaCollection, options.Collection().SetWriteConcern(writeconcern.Journaled()))}
}

// hurry has the primary flush, unless answered is closed first.
func (j *journal) hurry(ctx context.Context, answered <-chan struct{}) {
	if time.Now().UnixNano() > j.eagerUntil.Load() {
		if !stillWaiting(answered, slowRead) {
			return
		}
		j.eagerUntil.Store(time.Now().Add(eagerPeriod).UnixNano())
	}
	// A flush can overtake the marker, and then it takes another.
	for i := range maxFlushes {
		if !stillWaiting(answered, flushDelay<<(3*i)) || j.flush(ctx) != nil {
			return
		}
	}
}

// flush deletes a document that never exists: a journaled write that changes nothing.
func (j *journal) flush(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, cleanupTimeout)
	defer cancel()
	_, err := j.meta.DeleteMany(ctx, byID("nothing"), options.DeleteMany().SetComment(FlushComment))
	return err
}

func stillWaiting(answered <-chan struct{}, after time.Duration) bool {
	select {
	case <-answered:
		return false
	case <-time.After(after):
		return true
	}
}
