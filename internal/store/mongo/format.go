package mongo

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/store"
)

const formatID = "format"

// Format implements store.Upkeep.
func (s *Store) Format() int { return s.format }

// requireCurrent returns an error unless the data has the current format throughout.
func (s *Store) requireCurrent() error {
	if s.upgrading {
		return store.ErrUpgrading
	}
	if s.format < store.Format {
		return store.ErrOldFormat
	}
	return nil
}

// ensureFormat reads the format of the database, and first sets it up if it has none.
func (s *Store) ensureFormat(ctx context.Context) error {
	var recorded struct {
		Version   int  `bson:"version"`
		Upgrading bool `bson:"upgrading"`
	}
	err := s.meta.FindOne(ctx, byID(formatID)).Decode(&recorded)
	if errors.Is(err, mongo.ErrNoDocuments) {
		// The format goes in last, so that a start that was cut short is done again.
		if err := s.createAll(ctx); err != nil {
			return err
		}
		record := bson.M{"$setOnInsert": bson.M{"version": store.Format}}
		upsert := options.FindOneAndUpdate().SetUpsert(true).SetReturnDocument(options.After)
		err = s.meta.FindOneAndUpdate(ctx, byID(formatID), record, upsert).Decode(&recorded)
	}
	if err != nil {
		return err
	}
	if recorded.Version > store.Format {
		return refusal(fmt.Sprintf(
			"holds data of format %d in database %q, and this version of Precept reads up to format %d; upgrade Precept",
			recorded.Version, s.meta.Database().Name(), store.Format))
	}
	s.format = recorded.Version
	s.upgrading = recorded.Upgrading
	return nil
}

func (s *Store) refuseUnused(ctx context.Context) error {
	err := s.meta.FindOne(ctx, byID(formatID)).Err()
	if errors.Is(err, mongo.ErrNoDocuments) {
		return refusal(fmt.Sprintf("has no data of Precept in database %q; check the name after the host in the URI",
			s.meta.Database().Name()))
	}
	return err
}

// createAll does what a transaction on a snapshot cannot do for itself.
func (s *Store) createAll(ctx context.Context) error {
	for _, create := range []func(context.Context) error{s.createCollections, s.indexNames, s.indexLog, s.postDoorkeeper} {
		err := create(ctx)
		// Unlike the other commands of a start, the driver does not send these again after an election.
		for tries := 0; err != nil && isTransient(err) && backOff(ctx, tries) == nil; tries++ {
			err = create(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// createCollections makes those that do not come into being with an index.
func (s *Store) createCollections(ctx context.Context) error {
	for _, name := range []string{recordsCollection, removedCollection} {
		err := s.meta.Database().CreateCollection(ctx, name)
		if err != nil && !hasCode(err, codeNamespaceExists) {
			return err
		}
	}
	return nil
}

// indexNames keeps a server of format 1 from making a metalake; see sealedHead.
func (s *Store) indexNames(ctx context.Context) error {
	unique := mongo.IndexModel{Keys: bson.M{"name": 1}, Options: options.Index().SetUnique(true)}
	_, err := s.metalakes.Indexes().CreateOne(ctx, unique)
	return err
}

func (s *Store) postDoorkeeper(ctx context.Context) error {
	sealed, err := sealHead(headDocument{Name: doorkeeper, leaseTerms: leaseTerms{Lease: s.firstLease, Delay: s.firstLease}})
	if err != nil {
		return err
	}
	_, err = s.metalakes.InsertOne(ctx, sealed)
	if hasCode(err, codeDuplicateKey) {
		return nil
	}
	return err
}
