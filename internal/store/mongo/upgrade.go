package mongo

import (
	"context"
	"fmt"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/store"
)

// Upgrade implements store.Upkeep. Every step can be done again, and by several replicas at once.
func (s *Store) Upgrade(ctx context.Context, report func(store.Progress)) error {
	if err := s.upgrade(ctx, report); err != nil {
		return fmt.Errorf("upgrade %s to format %d: %w", s.location, store.Format, classify(err))
	}
	return nil
}

func (s *Store) upgrade(ctx context.Context, report func(store.Progress)) error {
	if s.requireCurrent() == nil {
		// A copy of the database may have come without its indexes.
		if err := within(ctx, stepTimeout, s.indexLog); err != nil {
			return err
		}
		// A server of format 1 that was left running may have added its last entries late.
		return s.moveLog(ctx, report)
	}
	for _, step := range []func(context.Context) error{s.raiseFormat, s.postDoorkeeper, s.sealHeads, s.indexLog} {
		if err := within(ctx, stepTimeout, step); err != nil {
			return err
		}
	}
	if err := s.sealRecords(ctx, report); err != nil {
		return err
	}
	if err := s.moveLog(ctx, report); err != nil {
		return err
	}
	return within(ctx, commandTimeout, s.endUpgrade)
}

// raiseFormat comes first, so that no server of format 1 starts on a database that is half done.
func (s *Store) raiseFormat(ctx context.Context) error {
	older := bson.M{"_id": formatID, "version": bson.M{"$lt": store.Format}}
	_, err := s.meta.UpdateOne(ctx, older, bson.M{"$set": bson.M{"version": store.Format, "upgrading": true}})
	return err
}

func (s *Store) endUpgrade(ctx context.Context) error {
	current := bson.M{"_id": formatID, "version": store.Format}
	if _, err := s.meta.UpdateOne(ctx, current, bson.M{"$unset": bson.M{"upgrading": true}}); err != nil {
		return err
	}
	s.format = store.Format
	s.upgrading = false
	return nil
}

// sealHeads shuts out the servers of format 1 that are still running. The index
// on names can only be made once none of them has got another write in.
func (s *Store) sealHeads(ctx context.Context) error {
	for {
		cursor, err := s.metalakes.Find(ctx, bson.M{"format": bson.M{"$exists": false}})
		if err != nil {
			return err
		}
		var heads []headDocument
		if err := cursor.All(ctx, &heads); err != nil {
			return err
		}
		for _, head := range heads {
			if err := s.sealOldHead(ctx, head); err != nil {
				return err
			}
		}
		err = s.indexNames(ctx)
		if !hasCode(err, codeDuplicateKey) {
			return err
		}
	}
}

// sealOldHead leaves a head alone if it has changed since it was read.
func (s *Store) sealOldHead(ctx context.Context, head headDocument) error {
	sealed, err := sealHead(head)
	if err != nil {
		return err
	}
	_, err = s.metalakes.ReplaceOne(ctx, bson.M{"_id": head.Name, "id": head.ID, "commits": head.Commits}, sealed)
	return err
}

// sealRecords gives a checksum to each record that has none. Deleting and inserting takes a fraction of the time of an update.
func (s *Store) sealRecords(ctx context.Context, report func(store.Progress)) error {
	return walkWithProgress(ctx, s.records, store.PartRows, report, func(ctx context.Context, documents []bson.Raw) error {
		var ids []bson.RawValue
		for _, document := range documents {
			if document.Lookup("sum").IsZero() {
				ids = append(ids, document.Lookup("_id"))
			}
		}
		if ids == nil {
			return nil
		}
		return s.transact(ctx, func(ctx context.Context) error { return s.sealSome(ctx, ids) })
	})
}

// sealSome reads the records again in its transaction, as another replica may have finished by now and written them anew.
func (s *Store) sealSome(ctx context.Context, ids []bson.RawValue) error {
	unsealed := bson.M{"_id": bson.M{"$in": ids}, "sum": bson.M{"$exists": false}}
	cursor, err := s.records.Find(ctx, unsealed, options.Find().SetBatchSize(wholeBatch))
	if err != nil {
		return err
	}
	var records []recordDocument
	if err := cursor.All(ctx, &records); err != nil || len(records) == 0 {
		return err
	}
	for i, record := range records {
		metalakeID, key, _ := strings.Cut(record.ID, separator)
		records[i].Sum = checksum(metalakeID, key, []byte(record.Value))
	}
	if _, err := s.records.DeleteMany(ctx, unsealed); err != nil {
		return err
	}
	_, err = s.records.InsertMany(ctx, records)
	return err
}

// moveLog empties the log of format 1 into that of format 2. It deletes only what it has
// copied, and so does not drop the collection, to which an entry could be added meanwhile.
func (s *Store) moveLog(ctx context.Context, report func(store.Progress)) error {
	return walkWithProgress(ctx, s.oldLog, store.PartLog, report, func(ctx context.Context, documents []bson.Raw) error {
		var entries []store.LogEntry
		var ids []bson.RawValue
		for _, document := range documents {
			metalakeID, position := splitID(document)
			value, _ := document.Lookup("v").StringValueOK()
			entries = append(entries, store.LogEntry{MetalakeID: metalakeID, Position: position, Value: []byte(value)})
			ids = append(ids, document.Lookup("_id"))
		}
		if err := s.insertEntries(ctx, entries); err != nil {
			return err
		}
		return deleteAll(ctx, s.oldLog, bson.M{"_id": bson.M{"$in": ids}})
	})
}

func walkWithProgress(ctx context.Context, collection *mongo.Collection, part string, report func(store.Progress), visit visitor) error {
	progress := store.Progress{Part: part}
	err := within(ctx, commandTimeout, func(ctx context.Context) (err error) {
		progress.Total, err = collection.EstimatedDocumentCount(ctx)
		return err
	})
	if err != nil {
		return err
	}
	return walk(ctx, collection, func(ctx context.Context, documents []bson.Raw) error {
		if err := visit(ctx, documents); err != nil {
			return err
		}
		progress.Done += int64(len(documents))
		progress.Total = max(progress.Total, progress.Done)
		report(progress)
		return nil
	})
}
