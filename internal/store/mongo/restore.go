package mongo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/store"
)

const restoreID = "restore"

var errOvertaken = errors.New("another restore into this database has begun; let that one finish")

// A restoreDocument marks a database as half restored.
type restoreDocument struct {
	Owner     string   `bson:"owner"`
	Metalakes []string `bson:"metalakes"` // the ids that it has written under
}

// A restorer writes only in transactions that find the mark to be its own, so a
// restore that was taken for dead cannot add to, or take from, the one that followed it.
type restorer struct {
	*Store
	owner string
}

// Restore connects as Open does, to fill the database. It discards what an unfinished restore left.
func Restore(ctx context.Context, uri string) (store.Restorer, error) {
	s, err := open(ctx, uri, nil, (*Store).ensureFormat)
	if err != nil {
		return nil, err
	}
	r := &restorer{Store: s, owner: rand.Text()}
	if err := r.begin(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	// The database is empty by now, but an older release may have set it up.
	if err := s.Upgrade(ctx, func(store.Progress) {}); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return r, nil
}

func (s *Store) refuseUnfinished(ctx context.Context) error {
	err := s.meta.FindOne(ctx, byID(restoreID)).Err()
	if errors.Is(err, mongo.ErrNoDocuments) {
		return nil
	}
	if err != nil {
		return err
	}
	return refusal(fmt.Sprintf("holds a restore that did not finish in database %q; wait for it, or run `precept restore` again",
		s.meta.Database().Name()))
}

func (r *restorer) begin(ctx context.Context) error {
	if err := r.discardUnfinished(ctx); err != nil {
		return err
	}
	return r.transact(ctx, func(ctx context.Context) error {
		// What is left of a deleted metalake counts too, as a restored one may have its id.
		for _, collection := range []*mongo.Collection{r.metalakes, r.records, r.removed, r.log, r.oldLog} {
			_, found, err := firstID(ctx, collection, notDoorkeeper, 0)
			if err != nil {
				return err
			}
			if found {
				return fmt.Errorf("%s %w; name a new database in the URI", r.location, store.ErrHasData)
			}
		}
		_, err := r.meta.UpdateOne(ctx, byID(restoreID), bson.M{"$set": bson.M{"owner": r.owner}}, options.UpdateOne().SetUpsert(true))
		return err
	})
}

func (r *restorer) discardUnfinished(ctx context.Context) error {
	var left restoreDocument
	err := r.transact(ctx, func(ctx context.Context) error {
		return r.meta.FindOneAndUpdate(ctx, byID(restoreID), bson.M{"$set": bson.M{"owner": r.owner}}).Decode(&left)
	})
	if errors.Is(err, mongo.ErrNoDocuments) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, metalakeID := range left.Metalakes {
		all := r.rowsOf(metalakeID).bounds(store.Range{})
		for _, collection := range []*mongo.Collection{r.records, r.log, r.oldLog} {
			if err := r.discard(ctx, collection, all); err != nil {
				return err
			}
		}
	}
	// A server that ran all the while may have made a metalake. The mark must not lock that away for good.
	return r.step(ctx, nil, func(ctx context.Context) error {
		_, inUse, err := firstID(ctx, r.metalakes, notDoorkeeper, 0)
		if inUse {
			_, err = r.meta.DeleteOne(ctx, byID(restoreID))
		}
		return err
	})
}

func (r *restorer) discard(ctx context.Context, collection *mongo.Collection, left interval) error {
	for left.From != left.To {
		var next string
		err := r.step(ctx, nil, func(ctx context.Context) (err error) {
			next, err = deleteSome(ctx, collection, left)
			return err
		})
		if err != nil {
			return err
		}
		left.From = next
	}
	return nil
}

func (r *restorer) PutRows(ctx context.Context, metalakeID string, rows []store.Row) error {
	if len(rows) == 0 {
		return nil
	}
	return r.step(ctx, []string{metalakeID}, func(ctx context.Context) error {
		_, err := r.records.InsertMany(ctx, r.rowsOf(metalakeID).seal(rows))
		return err
	})
}

func (r *restorer) PutLog(ctx context.Context, entries []store.LogEntry) error {
	if err := store.CheckLog(entries); err != nil {
		return err
	}
	if len(entries) == 0 {
		return nil
	}
	return r.step(ctx, []string{entries[0].MetalakeID}, func(ctx context.Context) error {
		_, err := r.log.InsertMany(ctx, logDocuments(entries))
		return err
	})
}

func (r *restorer) Finish(ctx context.Context, heads []store.Head) error {
	return r.step(ctx, nil, func(ctx context.Context) error {
		name, found, err := firstID(ctx, r.metalakes, notDoorkeeper, 0)
		if err != nil {
			return err
		}
		if found {
			return fmt.Errorf("%s %w: a server made metalake %q during the restore; name a new database in the URI",
				r.location, store.ErrHasData, name)
		}
		for _, head := range heads {
			document := headDocument{Name: head.Name, ID: head.ID, Revision: head.Revision, Stamp: head.Stamp, Untidy: head.Untidy}
			sealed, err := sealHead(document)
			if err != nil {
				return err
			}
			if _, err := r.metalakes.InsertOne(ctx, sealed); err != nil {
				return err
			}
		}
		_, err = r.meta.DeleteOne(ctx, byID(restoreID))
		return err
	})
}

// step runs write in a transaction that holds the mark, and notes there the ids that it writes under.
func (r *restorer) step(ctx context.Context, metalakeIDs []string, write func(context.Context) error) error {
	return r.transact(ctx, func(ctx context.Context) error {
		held, err := r.meta.UpdateOne(ctx, bson.M{"_id": restoreID, "owner": r.owner}, bson.M{
			"$inc":      bson.M{"lock": int64(1)},
			"$addToSet": bson.M{"metalakes": bson.M{"$each": append([]string{}, metalakeIDs...)}},
		})
		if err != nil {
			return err
		}
		if held.MatchedCount == 0 {
			return errOvertaken
		}
		return write(ctx)
	})
}
