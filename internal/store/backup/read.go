package backup

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/precept-gql/precept/internal/store"
)

var (
	// ErrCutOff is the cause when a backup ends before its last line.
	ErrCutOff = errors.New("the backup is cut off; copy it again, or use another")

	errForeign = errors.New("this is not a backup of Precept; give a file as `precept backup` wrote it, not unpacked or converted")
)

// Verify reads a backup to its end, and fails if Restore would not take it.
func Verify(ctx context.Context, in io.Reader) (Summary, error) {
	return read(ctx, in, func(string, line) error { return nil })
}

// A reader goes through a backup line by line, and checks their order and their sum.
type reader struct {
	unpacked *bufio.Reader
	text     []byte // the current line
	number   int
	sum      hash.Hash // of the lines before the current one

	summary  Summary
	ids      map[string]bool
	previous line
}

// read visits each row and log entry. Nothing that it visits is sure to be sound until it has returned.
func read(ctx context.Context, in io.Reader, visit func(metalakeID string, l line) error) (Summary, error) {
	unpacked, err := gzip.NewReader(in)
	r := &reader{sum: sha256.New(), ids: map[string]bool{}}
	if errors.Is(err, gzip.ErrHeader) {
		return Summary{}, errForeign
	}
	if err != nil {
		return Summary{}, r.explain(err)
	}
	r.unpacked = bufio.NewReaderSize(unpacked, 64<<10)
	if err := r.header(); err != nil {
		return Summary{}, err
	}
	for ctx.Err() == nil {
		if err := r.next(); err != nil {
			return Summary{}, err
		}
		var l line
		if json.Unmarshal(r.text, &l) != nil {
			return Summary{}, r.damaged("it is not JSON of the right shape")
		}
		if l.SHA256 != "" {
			return r.summary, r.end(l.SHA256)
		}
		if !r.admit(l) {
			return Summary{}, r.damaged("it is incomplete, repeated or out of order")
		}
		r.previous = l
		if l.Metalake == nil {
			if err := visit(r.summary.Metalakes[len(r.summary.Metalakes)-1].ID, l); err != nil {
				return Summary{}, err
			}
		}
	}
	return Summary{}, ctx.Err()
}

func (r *reader) next() error {
	r.sum.Write(r.text)
	r.text = r.text[:0]
	r.number++
	for len(r.text) <= maxLineBytes {
		part, err := r.unpacked.ReadSlice('\n')
		r.text = append(r.text, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return r.explain(err)
		}
	}
	return r.damaged("it is longer than any record")
}

func (r *reader) header() error {
	if err := r.next(); err != nil {
		return err
	}
	var h header
	// A later version may give the other members another shape.
	err := json.Unmarshal(r.text, &h)
	switch {
	case h.Kind != kind:
		return errForeign
	case h.Version > version:
		return fmt.Errorf(
			"the backup is a file of version %d, and this version of Precept reads up to version %d; upgrade Precept",
			h.Version, version)
	case h.Format > store.Format:
		return fmt.Errorf("the backup has data of format %d, and this version of Precept reads up to format %d; upgrade Precept",
			h.Format, store.Format)
	case err != nil || h.Version < 1 || h.Format < 1:
		return r.damaged("it is not a whole header")
	}
	r.summary.Time = h.Time
	return nil
}

// admit counts a line, and reports whether it may follow the previous one. The order rules out repeats.
func (r *reader) admit(l line) bool {
	lakes := r.summary.Metalakes
	switch {
	case l.Metalake != nil:
		fits := l.Metalake.valid() && !r.ids[l.Metalake.ID] && (len(lakes) == 0 || lakes[len(lakes)-1].Name < l.Metalake.Name)
		r.ids[l.Metalake.ID] = true
		r.summary.Metalakes = append(r.summary.Metalakes, store.Head(*l.Metalake))
		return fits && l.Key+l.Position+l.Value == ""
	case len(lakes) == 0 || !isText(l.Value, store.MaxValueBytes):
		return false
	case l.Position == "":
		r.summary.Rows++
		return isText(l.Key, maxKeyBytes) && r.previous.Position == "" && r.previous.Key < l.Key
	}
	r.summary.LogEntries++
	return l.Key == "" && (r.previous.Position == "" || l.Position < r.previous.Position) &&
		store.CheckLog([]store.LogEntry{l.entry(lakes[len(lakes)-1].ID)}) == nil
}

func (l line) entry(metalakeID string) store.LogEntry {
	return store.LogEntry{MetalakeID: metalakeID, Position: l.Position, Value: []byte(l.Value)}
}

func (r *reader) end(recorded string) error {
	if recorded != hex.EncodeToString(r.sum.Sum(nil)) {
		return r.damaged("the checksum does not match")
	}
	// gzip checks its own sum only at the end of the input.
	_, err := r.unpacked.ReadByte()
	if errors.Is(err, io.EOF) {
		return nil
	}
	if err == nil || errors.Is(err, gzip.ErrHeader) {
		return r.damaged("more follows the last line")
	}
	return r.explain(err)
}

func (r *reader) explain(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return ErrCutOff
	case corrupt || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader):
		return r.damaged(err.Error())
	}
	return err
}

func (r *reader) damaged(cause string) error {
	return fmt.Errorf("the backup is damaged at line %d (%s); copy it again, or use another", r.number, cause)
}
