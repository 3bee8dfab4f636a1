// Package backup writes all of a store to one file, and fills a store from one.
//
// The file is gzip around lines of JSON: a header, then each metalake followed by its
// rows and its log, and last the SHA-256 of all the lines before.
package backup

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/store"
)

const (
	kind = "precept-backup"

	// version is that of the file's layout. What its rows mean is store.Format.
	version = 1

	maxKeyBytes = 8 << 10

	// maxLineBytes allows for JSON's longest escape in place of every byte.
	maxLineBytes = 6*(maxKeyBytes+store.MaxValueBytes) + 64

	// A batch is read or written at once. It ends at whichever of these it reaches first.
	batchRows  = 5000
	batchBytes = 4 << 20
)

type header struct {
	Kind    string    `json:"kind"`
	Version int       `json:"version"`
	Format  int       `json:"format"`
	Time    time.Time `json:"time"`
}

// A line has Metalake, Key and Value, Position and Value, or SHA256.
type line struct {
	Metalake *head  `json:"metalake,omitempty"`
	Key      string `json:"key,omitempty"`
	Position string `json:"position,omitempty"`
	Value    string `json:"value,omitempty"`
	SHA256   string `json:"sha256,omitempty"`
}

type head struct {
	Name     string `json:"name"`
	ID       string `json:"id"`
	Revision int64  `json:"revision"`
	Stamp    string `json:"stamp"`
	Untidy   bool   `json:"untidy"`
}

func (h *head) valid() bool {
	return isText(h.Name, maxKeyBytes) && isText(h.ID, 256) && !strings.ContainsFunc(h.ID, unicode.IsControl)
}

func isText(text string, maxBytes int) bool {
	return text != "" && len(text) <= maxBytes && utf8.ValidString(text)
}

// A Summary says what a backup holds.
type Summary struct {
	Time       time.Time // when it was begun
	Metalakes  []store.Head
	Rows       int64
	LogEntries int64
}

func (s Summary) String() string {
	return fmt.Sprintf("metalakes: %d, rows: %d, access log entries: %d, taken: %s",
		len(s.Metalakes), s.Rows, s.LogEntries, s.Time.Format(time.RFC3339))
}
