// Package mongo keeps a store in a MongoDB replica set, for any number of processes.
//
// It has five collections. Each "v" has a checksum beside it, in "sum".
//
//	metalakes   a head for each name; writing to it is the metalake's lock
//	records     {_id: metalake id + "\x1f" + key, v: value}
//	removed     the ids of metalakes whose records wait for Reclaim
//	access_log  {_id: metalake id + "\x1f" + position, v: value}, and the value's fields
//	meta        the format, and the mark of a restore that has not finished
//
// Every query runs on an _id index, but for a filtered read of the log (entries.go).
package mongo

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"

	"github.com/precept-gql/precept/internal/store"
)

const (
	metalakesCollection = "metalakes"
	recordsCollection   = "records"
	removedCollection   = "removed"
	logCollection       = "access_log"
	oldLogCollection    = "log" // of format 1
	metaCollection      = "meta"
)

const (
	// commandTimeout is how long MongoDB may be silent before it counts as down.
	commandTimeout = 10 * time.Second

	// stepTimeout bounds one step of a restore or an upgrade. It outlasts the minute
	// for which MongoDB keeps the transaction of a process that was killed.
	stepTimeout = 2 * time.Minute

	// cleanupTimeout bounds what is done for the server's sake once the caller has gone.
	cleanupTimeout = time.Second
)

// Store implements store.Store. A snapshot is a cluster time at which all its reads are made, so it holds nothing
// on the server (read.go). Reads share a short lease on the head (lease.go).
// A Write is a transaction that first writes to the metalake's head, which locks out
// every other writer. It is tried again after a conflict or an election (write.go, transaction.go).
type Store struct {
	client       *mongo.Client
	metalakes    *mongo.Collection
	linearizable *mongo.Collection // metalakes again, for reads that a majority must confirm
	records      *mongo.Collection
	removed      *mongo.Collection
	log          *mongo.Collection
	oldLog       *mongo.Collection
	meta         *mongo.Collection
	appName      string
	location     string

	format    int
	upgrading bool // an upgrade to format has begun and not ended

	pins    *otter.Cache[string, pin]
	rounds  *rounds
	journal *journal
	writers writerQueue

	timelines  *otter.Cache[string, *timeline]
	terms      atomic.Pointer[knownTerms]
	termsAsked atomic.Bool
	firstLease time.Duration // for a database that has none yet

	abandonedAfter time.Duration
}

var _ store.Store = (*Store)(nil)

// Open connects to the database that uri names, or to "precept", and sets it up
// if it is new. Whatever uri and opts say, it reads from the primary, has a majority
// journal each write, and gives its own application name. No error shows a password.
func Open(ctx context.Context, uri string, opts ...*options.ClientOptions) (*Store, error) {
	return open(ctx, uri, opts, (*Store).ensureFormat, (*Store).refuseUnfinished)
}

// OpenExisting is Open for a database that Precept has used. It sets up nothing.
func OpenExisting(ctx context.Context, uri string) (*Store, error) {
	return open(ctx, uri, nil, (*Store).refuseUnused, (*Store).ensureFormat, (*Store).refuseUnfinished)
}

// Location names the database for people, without the user or password.
func (s *Store) Location() string { return s.location }

func open(ctx context.Context, uri string, opts []*options.ClientOptions, steps ...setupStep) (*Store, error) {
	target, err := parseTarget(uri, opts)
	if err != nil {
		return nil, err
	}
	client, err := mongo.Connect(target.options)
	if err != nil {
		return nil, target.explain(err)
	}

	db := client.Database(target.database)
	s := &Store{
		client:         client,
		metalakes:      db.Collection(metalakesCollection),
		linearizable:   db.Collection(metalakesCollection, options.Collection().SetReadConcern(readconcern.Linearizable())),
		records:        db.Collection(recordsCollection),
		removed:        db.Collection(removedCollection),
		log:            db.Collection(logCollection),
		oldLog:         db.Collection(oldLogCollection),
		meta:           db.Collection(metaCollection),
		appName:        *target.options.AppName,
		location:       fmt.Sprintf("database %q of MongoDB at %s", target.database, strings.Join(target.options.Hosts, ",")),
		pins:           otter.Must(&otter.Options[string, pin]{MaximumSize: maxPins}),
		timelines:      otter.Must(&otter.Options[string, *timeline]{MaximumSize: maxPins}),
		firstLease:     DefaultLease,
		journal:        newJournal(db),
		abandonedAfter: abandonedAfter,
	}
	s.rounds = newRounds(s.look)

	if err := s.setUp(ctx, steps); err != nil {
		return nil, errors.Join(target.explain(err), s.Close())
	}
	return s, nil
}

// A setupStep checks or prepares a database before it is used.
type setupStep func(*Store, context.Context) error

func (s *Store) setUp(ctx context.Context, steps []setupStep) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	if err := checkDeployment(ctx, s.meta.Database()); err != nil {
		return err
	}
	for _, step := range steps {
		if err := step(s, ctx); err != nil {
			return err
		}
	}
	return nil
}

// Close implements store.Store.
func (s *Store) Close() error {
	s.rounds.stop()
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	if err := s.client.Disconnect(ctx); err != nil && !errors.Is(err, mongo.ErrClientDisconnected) {
		return fmt.Errorf("disconnect from MongoDB: %w", err)
	}
	return nil
}

// within runs commands that must be answered in time.
func within(ctx context.Context, timeout time.Duration, commands func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return commands(ctx)
}

func byID(id string) bson.D {
	return bson.D{{Key: "_id", Value: id}}
}

var ascending = bson.M{"_id": 1}
