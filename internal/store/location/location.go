// Package location opens the store that an operator names: MongoDB, or the embedded one in a folder.
package location

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/internal/store/mongo"
)

// LostLogWarning is what to tell an operator when the embedded store has lost its access log.
const LostLogWarning = "the access log's file was missing, so the log starts empty"

// A Location says where the data is. With a MongoURI it is in that database, and otherwise in
// the embedded store in Dir.
type Location struct {
	Dir      string
	MongoURI string
	Lease    *time.Duration // for MongoDB; nil keeps the stored one
}

// An Opened is an open store, with what an operator should be told of it.
type Opened struct {
	Store   store.Store
	Name    string // for messages; it holds no credentials
	LostLog string // the path of the access log's file, if that was missing
}

// File returns the path of the embedded store's main file.
func (l Location) File() string { return filepath.Join(l.Dir, "precept.db") }

// Open opens the store, and makes it if there is none.
func (l Location) Open(ctx context.Context) (Opened, error) {
	if l.MongoURI != "" && l.Lease != nil {
		return openedMongo(mongo.OpenWithLease(ctx, l.MongoURI, *l.Lease))
	}
	if l.MongoURI != "" {
		return openedMongo(mongo.Open(ctx, l.MongoURI))
	}
	if err := os.MkdirAll(l.Dir, 0o700); err != nil {
		return Opened{}, err
	}
	return l.openedBolt(bolt.Open(l.File()))
}

// OpenExisting makes no store, so that a mistyped name cannot pass for an empty one.
func (l Location) OpenExisting(ctx context.Context) (Opened, error) {
	if l.MongoURI != "" {
		return openedMongo(mongo.OpenExisting(ctx, l.MongoURI))
	}
	return l.openedBolt(bolt.OpenExisting(l.File()))
}

// OpenEmpty opens a store for a backup to be restored into.
func (l Location) OpenEmpty(ctx context.Context) (store.Restorer, error) {
	if l.MongoURI != "" {
		return mongo.Restore(ctx, l.MongoURI)
	}
	if err := os.MkdirAll(l.Dir, 0o700); err != nil {
		return nil, err
	}
	return bolt.Restore(ctx, l.File())
}

func openedMongo(database *mongo.Store, err error) (Opened, error) {
	if err != nil {
		return Opened{}, err
	}
	return Opened{Store: database, Name: database.Location()}, nil
}

func (l Location) openedBolt(embedded *bolt.Store, err error) (Opened, error) {
	if err != nil {
		return Opened{}, err
	}
	opened := Opened{Store: embedded, Name: l.File()}
	if path, lost := embedded.LostLog(); lost {
		opened.LostLog = path
	}
	return opened, nil
}
