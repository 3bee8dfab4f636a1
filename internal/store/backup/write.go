package backup

import (
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/store"
)

// logPage is small, as a read of the log has no bound in bytes.
const logPage = 500

// Write writes each metalake as of one revision, which has all that was acknowledged
// before the call. What a failure leaves in out lacks the last line, and restores nowhere.
func Write(ctx context.Context, from store.Store, out io.Writer, now time.Time) (Summary, error) {
	heads, err := from.Heads(ctx)
	if err != nil {
		return Summary{}, err
	}
	// Speed counts for more than size while a snapshot is open.
	packed, err := gzip.NewWriterLevel(out, gzip.BestSpeed)
	if err != nil {
		return Summary{}, err
	}
	sum := sha256.New()
	w := &writer{
		from:    from,
		lines:   json.NewEncoder(io.MultiWriter(sum, packed)),
		summary: Summary{Time: now.UTC().Truncate(time.Second)},
	}
	w.lines.SetEscapeHTML(false)
	if err := w.lines.Encode(header{kind, version, from.Format(), w.summary.Time}); err != nil {
		return Summary{}, err
	}
	for _, listed := range heads {
		id, err := w.rows(ctx, listed.Name)
		if errors.Is(err, store.ErrNoMetalake) {
			continue // deleted since it was listed
		}
		if err == nil {
			err = w.log(ctx, id)
		}
		if err != nil {
			return Summary{}, fmt.Errorf("backing up metalake %q: %w", listed.Name, err)
		}
	}
	if err := w.lines.Encode(line{SHA256: hex.EncodeToString(sum.Sum(nil))}); err != nil {
		return Summary{}, err
	}
	return w.summary, packed.Close()
}

type writer struct {
	from    store.Store
	lines   *json.Encoder
	summary Summary
}

// rows takes the head and every row from one snapshot, so a tombstone comes with all that is still to be swept.
func (w *writer) rows(ctx context.Context, name string) (metalakeID string, err error) {
	snapshot, err := w.from.Read(ctx, name)
	if err != nil {
		return "", err
	}
	defer snapshot.Close()
	pinned := snapshot.Head()
	w.summary.Metalakes = append(w.summary.Metalakes, pinned)
	if err := w.lines.Encode(line{Metalake: new(head(pinned))}); err != nil {
		return "", err
	}
	for after := ""; ; {
		found, err := snapshot.Scan(ctx, []store.Range{{After: after, Limit: batchRows, Bytes: batchBytes}}, 0)
		if err != nil || len(found[0]) == 0 {
			return pinned.ID, err
		}
		for _, row := range found[0] {
			if !isIntact(row.Key, row.Value) {
				return "", fmt.Errorf("the stored record %q is damaged; keep the earlier backups, and restore the latest", row.Key)
			}
			if err := w.lines.Encode(line{Key: row.Key, Value: string(row.Value)}); err != nil {
				return "", err
			}
			after = row.Key
			w.summary.Rows++
		}
	}
}

func (w *writer) log(ctx context.Context, metalakeID string) error {
	for before := ""; ; {
		entries, err := w.from.ReadLog(ctx, metalakeID, store.LogQuery{Before: before, Limit: logPage})
		if err != nil || len(entries) == 0 {
			return err
		}
		for _, entry := range entries {
			if !isIntact(entry.Position, entry.Value) {
				return fmt.Errorf("the access log entry %q is damaged; "+
					"delete it from MongoDB, or stop the server and move precept-log.db aside, which loses only the access log",
					entry.Position)
			}
			if err := w.lines.Encode(line{Position: entry.Position, Value: string(entry.Value)}); err != nil {
				return err
			}
			before = entry.Position
			w.summary.LogEntries++
		}
	}
}

// isIntact reports whether a record can be what was stored. What is not UTF-8, the encoder would replace without a word.
func isIntact(name string, value []byte) bool {
	return isText(name, maxKeyBytes) && len(value) <= store.MaxValueBytes && utf8.Valid(value) && json.Valid(value)
}
