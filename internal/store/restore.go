package store

import (
	"context"
	"errors"
)

// ErrHasData is the cause when a store cannot be restored into.
var ErrHasData = errors.New("already has data")

// A Restorer fills a store that was empty, or held only a restore that did not finish.
// Until Finish, the store refuses to open, and a process that has it open already sees
// none of the metalakes. It is for one goroutine.
type Restorer interface {
	// PutRows stores rows of a metalake. No key is given twice.
	PutRows(ctx context.Context, metalakeID string, rows []Row) error

	// PutLog stores entries of one metalake's log. No position is given twice.
	PutLog(ctx context.Context, entries []LogEntry) error

	// Finish makes all the metalakes appear at once.
	Finish(ctx context.Context, heads []Head) error

	// Location names the store for people.
	Location() string

	// Close releases the database, finished or not.
	Close() error
}
