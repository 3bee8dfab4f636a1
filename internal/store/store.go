// Package store is the contract between Precept and its databases.
//
// A store holds metalakes. Each is a Head and an ordered set of rows, and
// changes by whole commits. What the rows mean is the business of package
// record, so that both databases hold the same keys and values. Beside its rows,
// each metalake has a log.
package store

import (
	"context"
	"errors"

	"github.com/precept-gql/precept/internal/catalog"
)

// MaxValueBytes is the largest value that every store can hold.
const MaxValueBytes = 15 << 20

var (
	// ErrNoMetalake is what Read returns for a name that has no head.
	ErrNoMetalake = errors.New("no such metalake")

	// ErrUnavailable wraps a failure to reach the database, or to have it confirm
	// an answer in time. Nothing was written, unless it comes from AppendLog.
	ErrUnavailable = errors.New("the store is unavailable")

	// ErrOutcomeUnknown wraps a failure after which a commit may or may not stand.
	ErrOutcomeUnknown = errors.New("the store did not confirm the write")

	// ErrFull goes with ErrUnavailable when a write found no room. Its words are for the caller.
	ErrFull = catalog.Errorf(catalog.Unavailable,
		"the server's disk is full, so nothing was written; try again once its operator has made room")

	// ErrTooLarge goes with a refusal of a write that is within Precept's limits, but too large for the database as it is set up.
	ErrTooLarge = errors.New("the write is too large for the store")
)

// A Store is a database of metalakes. Read gives a [Snapshot] of one metalake at its latest revision, and Write
// replaces that revision with the next, by one [Commit]. No operation changes two metalakes.
//
// Packages bolt and mongo implement it, and package storetest holds both to what is promised here.
// A Store is safe for concurrent use.
type Store interface {
	Log
	Upkeep

	// Heads lists every metalake in the byte order of Head.Name. It reflects each
	// Write that returned before the call, through any replica.
	Heads(ctx context.Context) ([]Head, error)

	// Read pins the named metalake. The snapshot reflects each Write that returned
	// before the call, through any replica, and holds nothing that can be rolled back.
	Read(ctx context.Context, name string) (Snapshot, error)

	// Write locks the named metalake, which need not exist, and stores what decide
	// returns: all of it, durably, or none. Nothing changes between what decide
	// reads and the commit.
	//
	// decide may run again after a conflict, and only its last run counts. When it
	// returns a nil commit or an error, nothing is written and Write returns that
	// error, once it is certain that what decide read was current.
	Write(ctx context.Context, name string, decide func(Reader) (*Commit, error)) error

	// Reclaim deletes the rows of removed metalakes. If it is interrupted, the next
	// call carries on.
	Reclaim(ctx context.Context) error

	// Ping reports whether Read could be served now.
	Ping(ctx context.Context) error

	// Close releases the database. Snapshots must be closed first.
	Close() error
}

// A Head says which metalake has a name, and which revision it is at. A reader pins one, and a commit replaces it.
type Head struct {
	Name     string
	ID       string // scopes the rows; never reused, and empty while there is no such metalake
	Revision int64
	Stamp    string // tells this revision from one of the same number that a restored database lost
	Untidy   bool   // there are tombstones to sweep
}

// A Row has a key of valid UTF-8, at most 8 KiB long, and a value of valid UTF-8
// that is not empty. Keys sort by their bytes.
type Row struct {
	Key   string
	Value []byte
}

// A Range is the rows whose keys start with Prefix and are greater than After.
type Range struct {
	Prefix string
	After  string // a whole key, or empty
	Limit  int    // the most rows to take from this range; 0 for no limit

	// Bytes, unless 0, ends the range with the row that brings its values to this
	// size. It is for a Scan of one range.
	Bytes int
}

// A Reader reads one state of one metalake. It is safe for concurrent use, and
// what it returns belongs to the caller. A read that meets damage fails with ErrDamaged.
type Reader interface {
	Head() Head

	// Get returns a value for each key, nil where there is no such row. Keys may repeat.
	Get(ctx context.Context, keys []string) ([][]byte, error)

	// Scan returns the rows of each range in key order. It works through the ranges
	// as given, and stops once it has limit rows in all; 0 is no limit. Ranges may overlap.
	Scan(ctx context.Context, ranges []Range, limit int) ([][]Row, error)
}

// A Snapshot is one metalake as it was at one revision. Later writes do not affect it, so all that
// a request reads through it fits together, however many reads that takes.
//
// Close it promptly, and before calling Write: an open one can hold writers up.
type Snapshot interface {
	Reader

	// Close may be called twice. Reads that come after it fail.
	Close()
}

// A Commit is one atomic change to a metalake: its new head, and the rows to put and to delete. A store keeps
// all of it or none. No key appears in it twice. Mutations build theirs with a Batch of package record.
//
// A commit that keeps the revision is housekeeping: it may only take away what no reader
// can see, or add to an index that changes no answer. A snapshot of that revision reflects all of it or none, for
// as long as it is open.
type Commit struct {
	Head   Head // replaces the head, or creates it; its Name is the one given to Write
	Put    []Row
	Delete []string

	// Receipt is a key in Put that is never written again, and whose value no other
	// commit has. Finding that row settles whether a commit in doubt was stored.
	Receipt string

	// Remove deletes the head instead, and leaves the metalake's rows to Reclaim.
	Remove bool
}
