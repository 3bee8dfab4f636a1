package bolt

import (
	"bytes"
	"encoding/binary"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

// A stored value ends in a seal: four bytes of store.KeyChecksum, and four of store.Checksum.
// The first lets a search trust a key that it passes without reading that row's value.
const (
	checksumBytes = 4
	sealBytes     = 2 * checksumBytes
)

// A sealer writes and checks the seals of one bucket.
type sealer struct {
	what       string // for a store.Damage
	metalakeID string
	absent     bool // the file has format 1, which has no seals
}

func (f *file) sealer(what, metalakeID string) sealer {
	return sealer{what: what, metalakeID: metalakeID, absent: f.format == 1}
}

// seal returns what to store for a value.
func (s sealer) seal(key, value []byte) []byte {
	keyChecksum := store.KeyChecksum(s.metalakeID, key)
	stored := make([]byte, 0, len(value)+sealBytes)
	stored = append(stored, value...)
	stored = binary.BigEndian.AppendUint32(stored, keyChecksum)
	return binary.BigEndian.AppendUint32(stored, store.Checksum(keyChecksum, value))
}

// open checks what is stored under a key, and returns the part of it that is the value.
func (s sealer) open(key, stored []byte) ([]byte, error) {
	if s.absent {
		return stored, nil
	}
	if !s.hasWholeKey(key, stored) {
		return nil, s.damage(key)
	}
	value := stored[:len(stored)-sealBytes]
	seal := stored[len(value):]
	if store.Checksum(binary.BigEndian.Uint32(seal), value) != binary.BigEndian.Uint32(seal[checksumBytes:]) {
		return nil, s.damage(key)
	}
	return value, nil
}

func (s sealer) hasWholeKey(key, stored []byte) bool {
	if s.absent {
		return true
	}
	if len(stored) <= sealBytes {
		return false
	}
	return store.KeyChecksum(s.metalakeID, key) == binary.BigEndian.Uint32(stored[len(stored)-sealBytes:])
}

func (s sealer) damage(key []byte) *store.Damage {
	return &store.Damage{What: s.what, MetalakeID: s.metalakeID, Key: string(key)}
}

// seek moves the cursor to the first key that is not less than sought, and makes sure that it has missed none.
//
// A row whose key is damaged would otherwise just be absent, and an absent mask or denial opens data.
// Such a row keeps its place in the file, so it is one of the two between which the search ends.
func (s sealer) seek(cursor *bbolt.Cursor, sought []byte) (key, stored []byte, err error) {
	key, stored = cursor.Seek(sought)
	if key != nil && (!s.hasWholeKey(key, stored) || bytes.Compare(key, sought) < 0) {
		return nil, nil, s.damage(key)
	}
	if bytes.Equal(key, sought) {
		return key, stored, nil
	}

	step := cursor.Prev
	if key == nil {
		step = cursor.Last
	}
	before, storedBefore := step()
	if before == nil {
		key, stored = cursor.First()
		return key, stored, nil
	}
	if !s.hasWholeKey(before, storedBefore) || bytes.Compare(before, sought) >= 0 {
		return nil, nil, s.damage(before)
	}
	key, stored = cursor.Next()
	return key, stored, nil
}

// get returns the checked value of a key, or nil if it is certain that there is none.
func (s sealer) get(cursor *bbolt.Cursor, sought []byte) ([]byte, error) {
	key, stored, err := s.seek(cursor, sought)
	if err != nil || key == nil || !bytes.Equal(key, sought) {
		return nil, err
	}
	return s.open(key, stored)
}
