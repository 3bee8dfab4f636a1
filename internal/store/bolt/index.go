package bolt

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"strconv"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

// The log's index has a key for each thing that an entry can be found by: a term, and then
// the entry's position. A term is a hash, so that a long name makes no long key.
const termBytes = 12

// termsOf returns a term for each part of the filter that is set.
func termsOf(metalakeID string, filter store.LogFilter) [][]byte {
	var terms [][]byte
	add := func(field, value string) {
		hash := sha256.Sum256([]byte(metalakeID + "\x00" + field + "\x00" + value))
		terms = append(terms, hash[:termBytes])
	}
	if filter.User != nil {
		add("user", *filter.User)
	}
	if filter.Object != nil {
		add("object", store.ObjectKey(*filter.Object))
	}
	if filter.Violated != nil {
		add("violated", strconv.FormatBool(*filter.Violated))
	}
	return terms
}

// indexKeys returns the keys that an entry has in the index.
func indexKeys(metalakeID, position string, value []byte) [][]byte {
	var keys [][]byte
	for _, term := range termsOf(metalakeID, store.FilterOf(value)) {
		keys = append(keys, slices.Concat(term, []byte(position)))
	}
	return keys
}

func addToIndex(index *bbolt.Bucket, keys [][]byte) error {
	// Puts out of order take quadratic time.
	slices.SortFunc(keys, bytes.Compare)
	for _, key := range keys {
		if err := index.Put(key, nil); err != nil {
			return err
		}
	}
	return nil
}

func isIndexed(index *bbolt.Bucket, keys [][]byte) bool {
	cursor := index.Cursor()
	for _, key := range keys {
		found, _ := cursor.Seek(key)
		if !bytes.Equal(found, key) {
			return false
		}
	}
	return true
}

// lastWithTerms returns the greatest position that is less than before and has every term, or nil.
// The terms take turns to lower the candidate, so the rarest of them sets the number of steps.
func lastWithTerms(index *bbolt.Cursor, terms [][]byte, before []byte) []byte {
	var candidate []byte
	agreed := 0
	for turn := 0; agreed < len(terms); turn++ {
		term := terms[turn%len(terms)]
		key, _ := lastBefore(index, slices.Concat(term, before))
		position, hasTerm := bytes.CutPrefix(key, term)
		if !hasTerm {
			return nil
		}
		if !bytes.Equal(position, candidate) {
			candidate = position
			agreed = 0
			// Nothing sorts between a position and that position with a zero byte after it.
			before = slices.Concat(position, []byte{0})
		}
		agreed++
	}
	return candidate
}
