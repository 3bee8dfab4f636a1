package record

import (
	"encoding/binary"
	"hash/fnv"
	"iter"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// A ChangeHeader is the row that records a revision.
type ChangeHeader struct {
	catalog.Change
	Receipt catalog.ID `json:"receipt"`
	Touched []byte     `json:"touched"` // packed fingerprints

	// KeptPast is false for a change made in format 1, which kept nothing of what it overwrote.
	KeptPast bool `json:"keptPast,omitempty"`
}

// A Fingerprint stands for a key or prefix that readers cache. A change lists those
// it wrote to, which is how every replica learns which entries ended there. Two keys
// with one fingerprint only end each other's entries early.
type Fingerprint uint64

// FingerprintOf returns the fingerprint of a key or prefix.
func FingerprintOf(key string) Fingerprint {
	hash := fnv.New64a()
	hash.Write([]byte(key))
	return Fingerprint(hash.Sum64())
}

// Fingerprints yields what the change wrote to.
func (h *ChangeHeader) Fingerprints() iter.Seq[Fingerprint] {
	return func(yield func(Fingerprint) bool) {
		for packed := range slices.Chunk(h.Touched, 8) {
			if !yield(Fingerprint(binary.BigEndian.Uint64(packed))) {
				return
			}
		}
	}
}

func packFingerprints(set map[Fingerprint]struct{}) []byte {
	packed := make([]byte, 0, 8*len(set))
	for fingerprint := range set {
		packed = binary.BigEndian.AppendUint64(packed, uint64(fingerprint))
	}
	return packed
}

// A Tombstone marks something deleted whose id other rows may still hold. Readers
// pass over such rows, because they check that what a row refers to exists.
type Tombstone struct {
	ID   catalog.ID          `json:"id"`
	Kind catalog.ChangedKind `json:"kind"`
}

// Key returns the key of the tombstone's own row.
func (t *Tombstone) Key() Key[Tombstone] { return Tombstones.entry(string(t.ID)) }

// Bury leaves a tombstone for the sweeper.
func (b *Batch) Bury(kind catalog.ChangedKind, id catalog.ID) {
	tombstone := &Tombstone{ID: id, Kind: kind}
	Put(b, tombstone.Key(), tombstone)
	b.untidy = true
}
