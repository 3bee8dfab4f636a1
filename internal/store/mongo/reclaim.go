package mongo

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/store"
)

// reclaimBatch bounds one delete, so that secondaries keep up and other writes,
// which wait for a majority, do not queue behind it.
const reclaimBatch = 5000

// Reclaim implements store.Store. Replicas may run it at the same time.
func (s *Store) Reclaim(ctx context.Context) error {
	for {
		// This is a majority read, so the removal cannot be rolled back.
		id, found, err := firstID(ctx, s.removed, bson.M{}, 0)
		if err != nil {
			return classify(err)
		}
		if !found {
			return nil
		}
		if err := s.reclaim(ctx, id); err != nil {
			return classify(err)
		}
	}
}

// reclaim forgets the id only after its last row.
func (s *Store) reclaim(ctx context.Context, metalakeID string) error {
	if err := deleteInSteps(ctx, s.records, s.rowsOf(metalakeID).bounds(store.Range{})); err != nil {
		return err
	}
	return deleteAll(ctx, s.removed, bson.M{"_id": metalakeID})
}

func deleteInSteps(ctx context.Context, collection *mongo.Collection, left interval) error {
	for left.From != left.To {
		next, err := deleteSome(ctx, collection, left)
		if err != nil {
			return err
		}
		left.From = next
	}
	return nil
}

// deleteSome deletes the first reclaimBatch documents of an interval, and returns where the rest start.
func deleteSome(ctx context.Context, collection *mongo.Collection, left interval) (string, error) {
	next, found, err := firstID(ctx, collection, left.filter(), reclaimBatch)
	if err != nil {
		return "", err
	}
	if !found {
		next = left.To
	}
	return next, deleteAll(ctx, collection, interval{From: left.From, To: next}.filter())
}

func firstID(ctx context.Context, collection *mongo.Collection, filter bson.M, skip int64) (id string, found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var document struct {
		ID string `bson:"_id"`
	}
	onlyID := options.FindOne().SetSort(ascending).SetSkip(skip).SetProjection(bson.M{"_id": 1})
	err = collection.FindOne(ctx, filter, onlyID).Decode(&document)
	if errors.Is(err, mongo.ErrNoDocuments) {
		return "", false, nil
	}
	if err != nil {
		return "", false, err
	}
	return document.ID, true, nil
}

func deleteAll(ctx context.Context, collection *mongo.Collection, filter bson.M) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	_, err := collection.DeleteMany(ctx, filter)
	return err
}
