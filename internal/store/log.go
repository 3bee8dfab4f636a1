package store

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Log keeps entries for each metalake, apart from its revisions. It takes no
// metalake's lock, and may be used while a Snapshot is open or a Write is deciding.
type Log interface {
	// AppendLog stores entries durably. One whose metalake and position are there
	// already is left as it was. After a failure any of them may be stored, and the
	// call is safe to repeat.
	AppendLog(ctx context.Context, entries []LogEntry) error

	// ReadLog returns the entries of a metalake that a query asks for, from the greatest
	// position down, at a cost that follows their number. It reflects each AppendLog that
	// returned before the call, through any replica. What it returns belongs to the caller,
	// and can be appended to another store as it is.
	ReadLog(ctx context.Context, metalakeID string, query LogQuery) ([]LogEntry, error)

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

// A LogQuery asks for a part of a log.
type LogQuery struct {
	Before string // a position that all entries must be less than, or empty
	Limit  int    // the most entries to return; 0 for no limit
	Filter LogFilter
}

// A LogFilter is what a log is indexed by. An entry passes if it has each part that is set.
type LogFilter struct {
	User     *string `json:"user"`
	Object   *string `json:"object"` // compared by its ObjectKey
	Violated *bool   `json:"violated"`
}

// FilterOf returns the narrowest filter that an entry's value passes. A value
// that is not a JSON object passes only the filter that has nothing set.
func FilterOf(value []byte) LogFilter {
	// An entry leaves out the fields that are empty or false.
	filter := LogFilter{User: new(""), Object: new(""), Violated: new(false)}
	if err := json.Unmarshal(value, &filter); err != nil {
		return LogFilter{}
	}
	return filter
}

// ObjectKey returns what an object's name is indexed by, as names are compared without regard to case.
func ObjectKey(fullName string) string { return catalog.Fold(fullName) }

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
