package record

import (
	"errors"
	"fmt"

	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
)

// A Batch collects what one mutation writes, in memory, until Commit turns it into a [store.Commit]. Beside the
// rows it gathers the items of the change record, and the fingerprints of the cache entries that the rows end.
//
// Write objects, policies, tags, roles and grants with the Save methods, which keep the indexes. The last write
// to a key counts. The zero value is ready to use. A Batch is for one goroutine.
type Batch struct {
	rows    map[string][]byte // nil deletes
	touched map[Fingerprint]struct{}
	newborn map[string]bool // the keys that noteBirth gave
	items   []catalog.ChangedItem
	bytes   int
	untidy  bool
	err     error
}

// Put writes a row. A failure to encode it is reported by Commit.
func Put[V any](b *Batch, key Key[V], value *V) {
	text, err := catalog.NewJSON(value)
	b.err = errors.Join(b.err, err)
	b.set(key.Text, key.cachedAs, []byte(text))
}

// Delete removes a row, if there is one.
func Delete[V any](b *Batch, key Key[V]) { b.set(key.Text, key.cachedAs, nil) }

// Decode reads the value of a row, and returns nil for a row that is absent.
func Decode[V any](text []byte) (*V, error) {
	if text == nil {
		return nil, nil
	}
	value := new(V)
	// This reads as encoding/json does, and faster. Decoding is most of what a cold read takes.
	if err := jsonv1.Unmarshal(text, value); err != nil {
		return nil, fmt.Errorf("decoding a stored %T: %w", *value, err)
	}
	return value, nil
}

func (b *Batch) set(key, cachedAs string, value []byte) {
	if b.rows == nil {
		b.rows = map[string][]byte{}
	}
	b.rows[key] = value
	b.bytes += len(key) + len(value)
	if cachedAs != "" {
		b.touch(cachedAs)
	}
}

// touch ends the cache entry of a key or prefix.
func (b *Batch) touch(cachedAs string) {
	if b.touched == nil {
		b.touched = map[Fingerprint]struct{}{}
	}
	b.touched[FingerprintOf(cachedAs)] = struct{}{}
}

// Discard removes a row that no reader can see any longer.
func (b *Batch) Discard(key string) { b.set(key, "", nil) }

// Log adds an item to the change record.
func (b *Batch) Log(item catalog.ChangedItem) { b.items = append(b.items, item) }

// Items returns the change record so far.
func (b *Batch) Items() []catalog.ChangedItem { return b.items }

// Touched returns the fingerprints of the cached keys and prefixes that the batch writes to. They must not be changed.
func (b *Batch) Touched() map[Fingerprint]struct{} { return b.touched }

// Len returns the number of rows written or removed so far.
func (b *Batch) Len() int { return len(b.rows) }

// Bytes returns about how much has been written so far.
func (b *Batch) Bytes() int { return b.bytes }

// Commit returns the batch as the revision after head, with its change record, or
// nil if nothing was logged. receipt must be unique to this attempt.
func (b *Batch) Commit(head store.Head, change catalog.Change, receipt catalog.ID) (*store.Commit, error) {
	if len(b.items) == 0 {
		return nil, b.err
	}
	if len(b.items) > catalog.MaxChangedItems {
		return nil, catalog.Errorf(catalog.LimitExceeded,
			"this would change %d things; the limit for one mutation is %d, so split it", len(b.items), catalog.MaxChangedItems)
	}
	head.Revision++
	head.Stamp = string(receipt)
	head.Untidy = head.Untidy || b.untidy
	change.Revision = head.Revision
	change.Items = len(b.items)
	for i := range b.items {
		Put(b, Item(head.Revision, i), &b.items[i])
	}
	Put(b, Change(head.Revision), &ChangeHeader{Change: change, Receipt: receipt, Touched: packFingerprints(b.touched), KeptPast: true})
	commit, err := b.Housekeeping(head)
	if err != nil {
		return nil, err
	}
	commit.Receipt = Change(head.Revision).Text
	return commit, checkSize(commit)
}

// Housekeeping returns the batch as a commit that makes no revision and ends no
// cache entry, so it must change nothing that a reader can see.
func (b *Batch) Housekeeping(head store.Head) (*store.Commit, error) {
	commit := &store.Commit{Head: head}
	for key, value := range b.rows {
		if value == nil {
			commit.Delete = append(commit.Delete, key)
		} else {
			commit.Put = append(commit.Put, store.Row{Key: key, Value: value})
		}
	}
	return commit, b.err
}

func checkSize(commit *store.Commit) error {
	total := 0
	for _, row := range commit.Put {
		if len(row.Value) > store.MaxValueBytes {
			return catalog.Errorf(catalog.LimitExceeded,
				"one record would take %d bytes; the limit is %d, so shorten its comments", len(row.Value), store.MaxValueBytes)
		}
		total += len(row.Key) + len(row.Value)
	}
	if total > catalog.MaxWrittenBytes {
		return catalog.Errorf(catalog.LimitExceeded, "this would write %d bytes; the limit for one mutation is %d, so split it",
			total, catalog.MaxWrittenBytes)
	}
	return nil
}
