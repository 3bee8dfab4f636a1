package mongo

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
)

// abandonedAfter is how long a transaction must have been idle to be ended.
const abandonedAfter = 10 * time.Second

// A reaper frees a writer from the lock of a process that died in a transaction,
// which MongoDB itself would keep for a minute. It is safe to end one that was only
// slow: its owner finds it aborted, and tries again.
type reaper struct {
	store    *Store
	lastLook time.Time

	// worked has the microseconds of work that each idle transaction had done at the
	// last look. MongoDB reports idle time only as a total, so this is what tells one
	// that has stopped from a long one that is between two commands.
	worked map[string]int64
}

type idleSession struct {
	Session struct {
		ID bson.Binary `bson:"id"`
	} `bson:"lsid"`
	Transaction struct {
		Active   int64 `bson:"timeActiveMicros"`
		Inactive int64 `bson:"timeInactiveMicros"`
	} `bson:"transaction"`
}

func (s *Store) newReaper() *reaper {
	return &reaper{store: s, lastLook: time.Now()}
}

// conflicted is told of each conflict, and now and then looks for the cause. If it
// fails or is not allowed to, the writer just waits longer.
func (r *reaper) conflicted(ctx context.Context) {
	if time.Since(r.lastLook) < r.store.abandonedAfter/5 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	idle, err := r.idleSessions(ctx)
	r.lastLook = time.Now()
	if err != nil {
		return
	}

	before := r.worked
	r.worked = make(map[string]int64, len(idle))
	var abandoned []bson.M
	for _, s := range idle {
		id := string(s.Session.ID.Data)
		r.worked[id] = s.Transaction.Active
		worked, seen := before[id]
		if seen && worked == s.Transaction.Active && s.Transaction.Inactive >= r.store.abandonedAfter.Microseconds() {
			abandoned = append(abandoned, bson.M{"id": s.Session.ID})
		}
	}
	if len(abandoned) > 0 {
		r.store.client.Database("admin").RunCommand(ctx, bson.M{"killSessions": abandoned})
	}
}

// idleSessions lists the open transactions of this user, this program and this
// database. That takes no privilege, and nor does ending them.
func (r *reaper) idleSessions(ctx context.Context) ([]idleSession, error) {
	admin := r.store.client.Database("admin", options.Database().SetReadConcern(readconcern.Local()))
	cursor, err := admin.Aggregate(ctx, []bson.M{
		{"$currentOp": bson.M{"allUsers": false, "idleSessions": true}},
		{"$match": bson.M{"type": "idleSession", "appName": r.store.appName, "transaction": bson.M{"$exists": true}}},
	})
	if err != nil {
		return nil, err
	}
	var idle []idleSession
	err = cursor.All(ctx, &idle)
	return idle, err
}
