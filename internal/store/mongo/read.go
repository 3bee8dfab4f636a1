package mongo

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store"
)

const (
	// maxPinAge leaves a snapshot four of the five minutes of history that MongoDB
	// keeps by default.
	maxPinAge = time.Minute
	maxPins   = 4096
)

// A pin is a cluster time, and the head as it was at exactly that time. For a name
// without a head it has only a time, which no acknowledged write comes after.
type pin struct {
	head  headDocument
	at    bson.Timestamp
	taken time.Time
	first instant // see sighting
}

// Read implements store.Store. It takes no command within a lease, one when the metalake is as it was
// at a Read in the last minute, and otherwise two; see journal for the flushes.
func (s *Store) Read(ctx context.Context, name string) (store.Snapshot, error) {
	if name == doorkeeper || name == termsRound {
		return nil, cmp.Or(s.Ping(ctx), store.ErrNoMetalake)
	}
	pinned, err := s.pinShown(ctx, name)
	if err != nil {
		return nil, classify(err)
	}
	if pinned.head.ID == "" {
		return nil, store.ErrNoMetalake
	}
	return &snapshot{store: s, pin: pinned}, nil
}

// Ping implements store.Store.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.now(ctx)
	return classify(err)
}

// Heads implements store.Store.
func (s *Store) Heads(ctx context.Context) ([]store.Head, error) {
	// A linearizable read vouches for one document only, so it just supplies the time.
	now, err := s.now(ctx)
	if err != nil {
		return nil, classify(err)
	}
	var documents []bson.Raw
	err = s.readAt(ctx, now, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, commandTimeout)
		defer cancel()
		cursor, err := s.metalakes.Find(ctx, notDoorkeeper, options.Find().SetSort(ascending).SetBatchSize(wholeBatch))
		if err != nil {
			return err
		}
		return cursor.All(ctx, &documents)
	})
	if err != nil {
		return nil, classify(err)
	}
	var heads []store.Head
	for _, document := range documents {
		head, err := s.openHead(document)
		if err != nil {
			return nil, err
		}
		heads = append(heads, head.head())
	}
	return heads, classify(s.outwaitLeases(ctx, clock()))
}

// now returns a cluster time that no acknowledged write comes after. The doorkeeper
// has no ID, so the time is never that of an earlier pin.
func (s *Store) now(ctx context.Context) (bson.Timestamp, error) {
	pinned, err := s.rounds.await(ctx, doorkeeper)
	return pinned.at, err
}

func (s *Store) pinLatest(ctx context.Context, name string) (pin, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()

	latest, err := s.readLinearizably(ctx, name)
	if err != nil || latest.head.ID == "" {
		return latest, err
	}
	known, ok := s.pins.GetIfPresent(name)
	if ok && known.head == latest.head && time.Since(known.taken) < maxPinAge {
		return known, nil
	}

	// A write can land between a linearizable read and the time that it reports.
	err = s.readAt(ctx, latest.at, func(ctx context.Context) (err error) {
		latest.head, err = s.findHead(ctx, s.metalakes, name)
		return err
	})
	if err != nil {
		return pin{}, err
	}
	s.pins.Set(name, latest)
	return latest, nil
}

// readLinearizably returns a head and a time that are each current, but may not match.
// A majority read would not do: a primary cut off from its peers still answers those.
func (s *Store) readLinearizably(ctx context.Context, name string, opts ...findOption) (pin, error) {
	session, err := s.client.StartSession(options.Session().SetCausalConsistency(false))
	if err != nil {
		return pin{}, err
	}
	defer session.EndSession(ctx)

	answered := make(chan struct{})
	defer close(answered)
	s.rounds.alongside(func(ctx context.Context) { s.journal.hurry(ctx, answered) })

	taken := time.Now()
	head, err := s.findHead(mongo.NewSessionContext(ctx, session), s.linearizable, name, opts...)
	if err != nil {
		return pin{}, err
	}
	at := session.OperationTime()
	if at == nil {
		return pin{}, fmt.Errorf("%w: it has no cluster time; is the server still in a replica set?", errUnexpected)
	}
	return pin{head: head, at: *at, taken: taken}, nil
}

// readAt runs read in a session of its own, as one cannot serve two goroutines.
func (s *Store) readAt(ctx context.Context, at bson.Timestamp, read func(context.Context) error) error {
	session, err := s.client.StartSession(options.Session().SetSnapshot(true).SetSnapshotTime(at))
	if err != nil {
		return err
	}
	defer session.EndSession(ctx)
	return read(mongo.NewSessionContext(ctx, session))
}

// A snapshot holds nothing on the server.
type snapshot struct {
	store  *Store
	pin    pin
	closed atomic.Bool
}

func (s *snapshot) Head() store.Head { return s.pin.head.head() }

func (s *snapshot) Close() { s.closed.Store(true) }

func (s *snapshot) Get(ctx context.Context, keys []string) (values [][]byte, err error) {
	err = s.read(ctx, func(ctx context.Context, rows rowSet) (err error) {
		values, err = rows.get(ctx, keys)
		return err
	})
	return values, err
}

func (s *snapshot) Scan(ctx context.Context, ranges []store.Range, limit int) (found [][]store.Row, err error) {
	err = s.read(ctx, func(ctx context.Context, rows rowSet) (err error) {
		found, err = rows.scan(ctx, ranges, limit, unionPlan)
		return err
	})
	return found, err
}

func (s *snapshot) read(ctx context.Context, read func(context.Context, rowSet) error) error {
	if s.closed.Load() {
		return errSnapshotClosed
	}
	store.NoteTrip(ctx)
	// A reply can take 16 MiB, which must not be held while the request waits for memory.
	ctx, _ = memory.Scratch(ctx)
	err := memory.WithoutWaiting(ctx, func() error {
		return s.store.readAt(ctx, s.pin.at, func(ctx context.Context) error {
			return read(ctx, s.store.rowsOf(s.pin.head.ID))
		})
	})
	if err != nil && ctx.Err() == nil {
		// The server may have lost the history of this time; later readers get another.
		s.store.pins.Invalidate(s.pin.head.Name)
		s.store.timelines.Invalidate(s.pin.head.Name)
	}
	if hasCode(err, codeSnapshotTooOld) {
		return unavailable(fmt.Errorf(
			"the read outlasted the history that MongoDB keeps; raise its minSnapshotHistoryWindowInSeconds: %w", err))
	}
	return classify(err)
}
