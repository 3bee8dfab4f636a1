package mongo

import (
	"context"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// walkBatch is the most documents that a visitor gets at once.
const walkBatch = 5000

// A visitor is given the documents of one reply.
type visitor func(ctx context.Context, documents []bson.Raw) error

// walk visits a whole collection, in the order of its ids and not at any one time.
func walk(ctx context.Context, collection *mongo.Collection, visit visitor) error {
	var cursor *mongo.Cursor
	err := within(ctx, commandTimeout, func(ctx context.Context) (err error) {
		cursor, err = collection.Find(ctx, bson.M{}, options.Find().SetSort(ascending).SetBatchSize(walkBatch))
		return err
	})
	if err != nil {
		return err
	}
	defer closeCursor(ctx, cursor)

	var documents []bson.Raw
	for advance(ctx, cursor) {
		documents = append(documents, slices.Clone(cursor.Current))
		if cursor.RemainingBatchLength() > 0 {
			continue
		}
		if err := within(ctx, stepTimeout, func(ctx context.Context) error { return visit(ctx, documents) }); err != nil {
			return err
		}
		documents = nil
	}
	return cursor.Err()
}

// splitID returns the two parts of the _id of a record or a log entry.
func splitID(document bson.Raw) (metalakeID, key string) {
	id, _ := document.Lookup("_id").StringValueOK()
	metalakeID, key, _ = strings.Cut(id, separator)
	return metalakeID, key
}
