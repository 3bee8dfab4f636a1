package store

import (
	"context"
	"errors"
	"fmt"
)

// Format is the version of the stored data that this program writes.
//
// Format 2 has a checksum on every row, head and log entry, and indexes on the log. Its
// commits keep what they overwrite, which is the work of package record.
const Format = 2

var (
	// ErrOldFormat refuses a write to data of an older format, and a search or a check of it.
	ErrOldFormat = errors.New("the data has an older format; start `precept serve` on it, which upgrades it")

	// ErrUpgrading refuses any use of data that is between two formats.
	ErrUpgrading = errors.New("an upgrade of the data has not finished; start `precept serve` on it, which carries on")

	// ErrNewerFormat is the cause of NewerFormat.
	ErrNewerFormat = errors.New("upgrade Precept")
)

// NewerFormat is the error for data that a later version of Precept wrote.
func NewerFormat(found int) error {
	return fmt.Errorf("the data has format %d, and this version of Precept reads up to format %d; %w", found, Format, ErrNewerFormat)
}

// Upkeep is what an operator does to a whole store.
//
// Opening a store never changes its format. Data of an older one can be read as it is, so
// that a backup made before an upgrade is one that the older release restores.
type Upkeep interface {
	// Format returns the format that the data has.
	Format() int

	// Upgrade brings the data to the current Format, and calls report after each step. It must
	// return before the store is put to other use. If it is interrupted, the next call carries on.
	Upgrade(ctx context.Context, report func(Progress)) error

	// Verify reads every head, row and log entry, and calls found for each that is damaged.
	Verify(ctx context.Context, found func(*Damage)) (Verified, error)
}

// Progress says how far an upgrade has come with one part of the data.
type Progress struct {
	Part        string // PartRows or PartLog
	Done, Total int64
}

// These are the parts of an upgrade, in order.
const (
	PartRows = "rows"
	PartLog  = "access log"
)

// Verified counts what Verify read, whether whole or damaged.
type Verified struct {
	Metalakes, Rows, LogEntries int64
}
