package mongo

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/precept-gql/precept/internal/store"
)

// Verify implements store.Upkeep. Servers may go on writing, as each document is checked by itself.
func (s *Store) Verify(ctx context.Context, found func(*store.Damage)) (store.Verified, error) {
	var counts store.Verified
	if err := s.requireCurrent(); err != nil {
		return counts, err
	}
	err := verifyEach(ctx, s.metalakes, found, func(document bson.Raw) error {
		head, err := s.openHead(document)
		if err != nil || head.ID != "" {
			counts.Metalakes++
		}
		return err
	})
	if err != nil {
		return counts, err
	}
	err = verifyEach(ctx, s.records, found, func(document bson.Raw) error {
		counts.Rows++
		metalakeID, _ := splitID(document)
		_, err := s.rowsOf(metalakeID).decode(document)
		return err
	})
	if err != nil {
		return counts, err
	}
	err = verifyEach(ctx, s.log, found, func(document bson.Raw) error {
		counts.LogEntries++
		return s.verifyEntry(document)
	})
	return counts, err
}

func verifyEach(ctx context.Context, collection *mongo.Collection, found func(*store.Damage), check func(bson.Raw) error) error {
	return classify(walk(ctx, collection, func(_ context.Context, documents []bson.Raw) error {
		for _, document := range documents {
			err := check(document)
			damage, isDamage := errors.AsType[*store.Damage](err)
			if isDamage {
				found(damage)
			} else if err != nil {
				return err
			}
		}
		return nil
	}))
}

// verifyEntry also checks the fields by which an entry is found.
func (s *Store) verifyEntry(document bson.Raw) error {
	metalakeID, _ := splitID(document)
	log := s.logOf(metalakeID)
	entry, err := log.decode(document)
	if err != nil {
		return err
	}
	for field, wanted := range indexedFields(store.FilterOf(entry.Value)) {
		kind, data, err := bson.MarshalValue(wanted)
		if err != nil {
			return err
		}
		if !document.Lookup(field).Equal(bson.RawValue{Type: kind, Value: data}) {
			return log.damage(entry.Key)
		}
	}
	return nil
}
