package mongo

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"

	"github.com/precept-gql/precept/internal/store"
)

// grace lets a command in flight finish after the caller has gone. Cutting it off
// could leave the lock behind, or a commit in doubt.
const grace = 500 * time.Millisecond

// A transaction is one attempt at a write.
type transaction struct {
	store   *Store
	session *mongo.Session
	ctx     context.Context // carries the session, and outlasts the caller's by grace
	release func()

	head headDocument // as locked; it has no ID if the lock made the document
}

func (s *Store) begin(ctx context.Context) (*transaction, error) {
	session, err := s.client.StartSession()
	if err != nil {
		return nil, err
	}
	if err := session.StartTransaction(options.Transaction().SetReadConcern(readconcern.Snapshot())); err != nil {
		session.EndSession(ctx)
		return nil, err
	}
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return &transaction{
		store:   s,
		session: session,
		ctx:     mongo.NewSessionContext(lingering, session),
		release: func() {
			stop()
			cancel()
		},
	}, nil
}

// end aborts the transaction unless it was committed.
func (t *transaction) end() {
	defer t.release()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), cleanupTimeout)
	defer cancel()
	t.session.EndSession(ctx)
}

// lock writes to the head, so it fails if another transaction is writing to it or
// has done since this one's snapshot. For a new name it inserts a document, on whose
// _id rival creators conflict in the same way.
func (t *transaction) lock(name string) error {
	ctx, cancel := context.WithTimeout(t.ctx, commandTimeout)
	defer cancel()
	update := bson.M{"$inc": bson.M{"turns": int64(1)}, "$setOnInsert": bson.M{"name": name}}
	before, err := t.store.metalakes.FindOneAndUpdate(ctx, byID(name), update, options.FindOneAndUpdate().SetUpsert(true)).Raw()
	if errors.Is(err, mongo.ErrNoDocuments) {
		t.head = headDocument{Name: name}
		// Only the doorkeeper can tell whether a new head may have this format.
		_, err = t.store.findHead(ctx, t.store.metalakes, doorkeeper)
		return err
	}
	if err != nil {
		return err
	}
	t.head, err = t.store.openHead(before)
	return err
}

// apply writes commit, which may be nil, and leaves no document for a name without a head.
func (t *transaction) apply(commit *store.Commit) error {
	if commit == nil {
		if t.head.ID == "" {
			return t.deleteHead()
		}
		return nil
	}
	if !commit.Remove && (t.head.Name == "" || commit.Head.ID == "" || strings.Contains(commit.Head.ID, separator)) {
		return fmt.Errorf("%w: it needs a name, and an id without %q, but has %q and %q",
			errBadHead, separator, t.head.Name, commit.Head.ID)
	}

	// A removal stores its rows too, so that its receipt can be found.
	id := t.rowsID(commit)
	if id != "" {
		if err := t.store.rowsOf(id).replace(t.ctx, commit.Put, commit.Delete); err != nil {
			return err
		}
	}
	if t.head.ID != "" && (commit.Remove || commit.Head.ID != t.head.ID) {
		if err := t.leaveToReclaim(); err != nil {
			return err
		}
	}
	if commit.Remove {
		return t.deleteHead()
	}
	return t.putHead(t.headAfter(commit))
}

func (t *transaction) leaveToReclaim() error {
	ctx, cancel := context.WithTimeout(t.ctx, commandTimeout)
	defer cancel()
	_, err := t.store.removed.InsertOne(ctx, byID(t.head.ID))
	return err
}

// headAfter returns the head that a commit leaves, which may be nil.
func (t *transaction) headAfter(commit *store.Commit) headDocument {
	if commit == nil {
		return t.head
	}
	if commit.Remove {
		return headDocument{Name: t.head.Name}
	}
	return headDocument{
		Name:     t.head.Name,
		ID:       commit.Head.ID,
		Revision: commit.Head.Revision,
		Stamp:    commit.Head.Stamp,
		Untidy:   commit.Head.Untidy,
		Commits:  t.head.Commits + 1,
	}
}

func (t *transaction) putHead(head headDocument) error {
	sealed, err := sealHead(head)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(t.ctx, commandTimeout)
	defer cancel()
	_, err = t.store.metalakes.UpdateOne(ctx, byID(t.head.Name), bson.M{"$set": sealed})
	return err
}

// rowsID returns the id of the metalake that the rows of commit go to.
func (t *transaction) rowsID(commit *store.Commit) string {
	if commit.Remove {
		return t.head.ID
	}
	return commit.Head.ID
}

func (t *transaction) deleteHead() error {
	if t.head.Name == doorkeeper {
		return nil
	}
	ctx, cancel := context.WithTimeout(t.ctx, commandTimeout)
	defer cancel()
	_, err := t.store.metalakes.DeleteOne(ctx, byID(t.head.Name))
	return err
}

// commit asks until it learns the outcome. MongoDB commits a transaction once,
// however often it is asked, and a new primary knows what the old one replicated.
func (t *transaction) commit() error {
	for tries := 0; ; tries++ {
		ctx, cancel := context.WithTimeout(t.ctx, commandTimeout)
		err := t.session.CommitTransaction(ctx)
		cancel()
		if err == nil || isAborted(err) || !isTransient(err) || t.store.rounds.stopped() || backOff(t.ctx, tries) != nil {
			return err
		}
	}
}

// A transactionReader is what decide reads through.
type transactionReader struct {
	tx *transaction

	mu       sync.Mutex // a session is for one goroutine at a time
	detached bool
	failure  error // of the first command that failed, which may have ended the transaction
}

func (r *transactionReader) Head() store.Head { return r.tx.head.head() }

func (r *transactionReader) Get(ctx context.Context, keys []string) ([][]byte, error) {
	values := make([][]byte, len(keys))
	err := r.read(ctx, func(rows rowSet) (err error) {
		values, err = rows.get(r.tx.ctx, keys)
		return err
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}

func (r *transactionReader) Scan(ctx context.Context, ranges []store.Range, limit int) ([][]store.Row, error) {
	found := make([][]store.Row, len(ranges))
	err := r.read(ctx, func(rows rowSet) (err error) {
		found, err = rows.scan(r.tx.ctx, ranges, limit, lookupPlan(r.tx.store.metalakes, r.tx.head.Name))
		return err
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// read heeds ctx only before it starts: decide may call off a read that it no longer
// needs, and that must not cost the transaction.
func (r *transactionReader) read(ctx context.Context, read func(rowSet) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.detached:
		return errSnapshotClosed
	case ctx.Err() != nil:
		return unavailable(ctx.Err())
	case r.failure == nil && r.tx.head.ID != "":
		r.failure = read(r.tx.store.rowsOf(r.tx.head.ID))
	}
	return classify(r.failure)
}

// detach waits for a read in progress, and fails later ones.
func (r *transactionReader) detach() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.detached = true
}

// transact runs one step of a restore or an upgrade as a transaction, again after a conflict.
func (s *Store) transact(ctx context.Context, write func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	session, err := s.client.StartSession()
	if err != nil {
		return err
	}
	defer session.EndSession(ctx)
	reaper := s.newReaper()
	var last error
	_, err = session.WithTransaction(ctx, func(inside context.Context) (any, error) {
		if hasCode(last, codeWriteConflict) {
			reaper.conflicted(ctx)
		}
		last = write(inside)
		return nil, last
	}, options.Transaction().SetReadConcern(readconcern.Snapshot()))
	return err
}
