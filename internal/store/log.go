package store

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// A Log keeps entries for each metalake, apart from its revisions. It takes no
// metalake's lock, and may be used while a Snapshot is open or a Write is deciding.
type Log interface {
	// AppendLog stores entries durably. One whose metalake and position are there
	// already is left as it was. After a failure any of them may be stored, and the
	// call is safe to repeat.
	AppendLog(ctx context.Context, entries []LogEntry) error

	// ReadLog returns up to limit entries of a metalake, or all for 0, from the greatest
	// position down. Unless before is empty, their positions are less than it. It reflects
	// each AppendLog that returned before the call, through any replica. What it returns
	// belongs to the caller, and can be appended to another store as it is.
	ReadLog(ctx context.Context, metalakeID, before string, limit int) ([]LogEntry, error)

	// ExpireLog deletes the entries from before a time, those of removed metalakes too,
	// in steps that hold no append up for long. If it is interrupted, the next call carries on.
	ExpireLog(ctx context.Context, before time.Time) error
}

// A LogEntry has a value of valid UTF-8 that is not empty.
type LogEntry struct {
	MetalakeID string
	Position   string // from LogPosition
	Value      []byte
}

const maxLogNameBytes = 256

// LogPosition returns a position that sorts by time, and then by tiebreak. Times
// outside the years 1970 to 2262 count as the nearer end of that span.
func LogPosition(at time.Time, tiebreak string) string {
	nanoseconds := at.UnixNano()
	if at.Before(time.Unix(0, 0)) {
		nanoseconds = 0
	} else if at.After(time.Unix(0, math.MaxInt64)) {
		nanoseconds = math.MaxInt64
	}
	return fmt.Sprintf("%016x%s", nanoseconds, tiebreak)
}

// CheckLog says why a store must refuse entries, before it appends any of them.
func CheckLog(entries []LogEntry) error {
	for _, entry := range entries {
		if !isLogName(entry.MetalakeID) || !isLogName(entry.Position) {
			return fmt.Errorf("a log entry needs a metalake id and a position of 1 to %d bytes of printable text, but has %q and %q",
				maxLogNameBytes, entry.MetalakeID, entry.Position)
		}
		if len(entry.Value) == 0 || len(entry.Value) > MaxValueBytes || !utf8.Valid(entry.Value) {
			return fmt.Errorf("log entry %q needs a value of 1 to %d bytes of valid UTF-8; it has %d bytes",
				entry.Position, MaxValueBytes, len(entry.Value))
		}
	}
	return nil
}

func isLogName(name string) bool {
	return name != "" && len(name) <= maxLogNameBytes && utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
}
