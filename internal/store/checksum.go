package store

import (
	"errors"
	"fmt"
	"hash/crc32"
)

// ErrDamaged is the cause when stored bytes are not those that were written. Trying again does not help.
var ErrDamaged = errors.New("the store is damaged")

// A Damage says which row, head or log entry failed its checksum. It wraps ErrDamaged.
type Damage struct {
	What       string // DamagedRow, DamagedHead or DamagedEntry
	MetalakeID string // empty for a head
	Key        string // as it is stored now, so it may itself be the damaged part
}

// These are the things that can be damaged, as a message names them.
const (
	DamagedRow   = "row"
	DamagedHead  = "head of metalake"
	DamagedEntry = "access log entry"
)

func (d *Damage) Error() string {
	place := ""
	if d.MetalakeID != "" {
		place = fmt.Sprintf(" of the metalake with id %+q", d.MetalakeID)
	}
	return fmt.Sprintf("the %s %+q%s is damaged", d.What, d.Key, place)
}

func (d *Damage) Unwrap() error { return ErrDamaged }

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// KeyChecksum is the CRC-32C of a metalake's id, a zero byte, a key and a zero byte.
func KeyChecksum(metalakeID string, key []byte) uint32 {
	separator := []byte{0}
	sum := crc32.Checksum([]byte(metalakeID), castagnoli)
	sum = crc32.Update(sum, castagnoli, separator)
	sum = crc32.Update(sum, castagnoli, key)
	return crc32.Update(sum, castagnoli, separator)
}

// Checksum carries a KeyChecksum on over the row's value. So a row that has moved to
// another key or metalake fails it, as one with a changed value does.
func Checksum(keyChecksum uint32, value []byte) uint32 {
	return crc32.Update(keyChecksum, castagnoli, value)
}
