package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Each of bbolt's first two pages has this number after the page header.
const (
	magic       = 0xED0CDAED
	magicOffset = 16
)

// zeroedSector is in no value, as those are JSON.
var zeroedSector = make([]byte, 512)

func sizeOf(path string) (size int64, exists bool) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, false
	}
	return info.Size(), true
}

func damaged(path string, cause error) error {
	return fmt.Errorf("%s is damaged (%w); move the data directory aside, and run `precept restore` with the latest backup", path, cause)
}

// inspect reads a whole file, and changes nothing. bbolt trusts its pages, so damage
// would otherwise crash whichever request met it first, or hide rows from it.
func inspect(path string) error {
	db, err := bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, Timeout: lockTimeout, FreelistType: bbolt.FreelistMapType})
	if err != nil {
		_, ofFile := errors.AsType[*fs.PathError](err)
		_, ofSystem := errors.AsType[syscall.Errno](err)
		if ofFile || ofSystem || errors.Is(err, bolterrors.ErrTimeout) {
			return cannotOpen(path, err)
		}
		return damaged(path, err)
	}
	defer db.Close()
	if err := db.View(checkPages); err != nil {
		return damaged(path, err)
	}
	return nil
}

func checkPages(tx *bbolt.Tx) (err error) {
	if size, _ := sizeOf(tx.DB().Path()); size < tx.Size() {
		return fmt.Errorf("it is cut off at %d of %d bytes", size, tx.Size())
	}
	if err := checkRoots(tx.DB()); err != nil {
		return err
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errors.New("a page cannot be read")
		}
	}()
	// This goes first, as a fault in the goroutine of Check would end the process.
	if err := checkBucket(tx.Cursor().Bucket()); err != nil {
		return err
	}
	for range tx.Check() {
		err = errors.New("its pages do not agree with each other")
	}
	return err
}

// checkRoots wants both of the pages that commits take turns to write. With one
// gone bbolt would use the other, and might drop the last commit without a word.
func checkRoots(db *bbolt.DB) error {
	file, err := os.Open(db.Path())
	if err != nil {
		return err
	}
	defer file.Close()
	for page := range 2 {
		var found [4]byte
		if _, err := file.ReadAt(found[:], int64(page*db.Info().PageSize+magicOffset)); err != nil {
			return err
		}
		if binary.NativeEndian.Uint32(found[:]) != magic {
			return fmt.Errorf("page %d is overwritten", page)
		}
	}
	return nil
}

func checkBucket(bucket *bbolt.Bucket) error {
	var previous []byte
	return bucket.ForEach(func(key, value []byte) error {
		if bytes.Compare(previous, key) >= 0 || bytes.Contains(value, zeroedSector) {
			return errors.New("a row is overwritten")
		}
		if previous = key; value == nil {
			return checkBucket(bucket.Bucket(key))
		}
		return nil
	})
}
