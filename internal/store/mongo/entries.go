package mongo

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/precept-gql/precept/internal/store"
)

// These are the indexes of the log. An _id starts with the metalake and goes on with the time.
var (
	byUser     = bson.D{{Key: "user", Value: 1}, {Key: "violated", Value: 1}, {Key: "_id", Value: 1}}
	byObject   = bson.D{{Key: "objectKey", Value: 1}, {Key: "violated", Value: 1}, {Key: "_id", Value: 1}}
	byViolated = bson.D{{Key: "violated", Value: 1}, {Key: "_id", Value: 1}}
)

func (s *Store) indexLog(ctx context.Context) error {
	_, err := s.log.Indexes().CreateMany(ctx, []mongo.IndexModel{{Keys: byUser}, {Keys: byObject}, {Keys: byViolated}})
	return err
}

func logDocuments(entries []store.LogEntry) []bson.M {
	documents := make([]bson.M, len(entries))
	for i, entry := range entries {
		documents[i] = logDocument(entry)
	}
	return documents
}

// logDocument spells an entry's fields out, for the indexes and for other people's
// tools. Precept itself reads the value back from "v", which the checksum covers.
func logDocument(entry store.LogEntry) bson.M {
	var document bson.M
	if err := json.Unmarshal(entry.Value, &document); err != nil || document == nil {
		document = bson.M{}
	}
	written, _ := document["time"].(string)
	at, err := time.Parse(time.RFC3339Nano, written)
	if err == nil {
		document["time"] = at
	}
	maps.Copy(document, indexedFields(store.FilterOf(entry.Value)))
	document["_id"] = entry.MetalakeID + separator + entry.Position
	document["metalakeId"] = entry.MetalakeID
	document["v"] = string(entry.Value)
	document["sum"] = checksum(entry.MetalakeID, entry.Position, entry.Value)
	return document
}

// indexedFields returns what the documents that pass a filter have in common.
func indexedFields(filter store.LogFilter) bson.M {
	fields := bson.M{}
	if filter.User != nil {
		fields["user"] = *filter.User
	}
	if filter.Object != nil {
		fields["objectKey"] = store.ObjectKey(*filter.Object)
	}
	if filter.Violated != nil {
		fields["violated"] = *filter.Violated
	}
	return fields
}

// searchFor returns the query for a filter, and the index to use. That is nil
// where MongoDB should try both and keep the one with the rarer value.
func searchFor(filter store.LogFilter, span interval) (search bson.M, index bson.D) {
	search = span.filter()
	if filter == (store.LogFilter{}) {
		return search, nil
	}
	// With both values named, MongoDB merges two runs of the index and does not sort.
	search["violated"] = bson.M{"$in": []bool{false, true}}
	maps.Copy(search, indexedFields(filter))
	switch {
	case filter.User != nil && filter.Object != nil:
		return search, nil
	case filter.User != nil:
		return search, byUser
	case filter.Object != nil:
		return search, byObject
	}
	return search, byViolated
}
