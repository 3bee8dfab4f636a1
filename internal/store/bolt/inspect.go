package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// zeroedSector is in no value, as those are JSON.
var zeroedSector = make([]byte, 512)

var errEmpty = errors.New("it is empty")

func sizeOf(path string) (size int64, exists bool) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, false
	}
	return info.Size(), true
}

// A damageError words the error for a damaged file, as the way out differs between the two.
type damageError func(path string, cause error) error

func damagedRows(path string, cause error) error {
	return fmt.Errorf(
		"%s is damaged (%w); move it and %s aside, keep token.key, and run `precept restore` with the latest backup",
		path, cause, filepath.Base(logPath(path)))
}

func damagedLog(path string, cause error) error {
	return fmt.Errorf("%s is damaged (%w); move that one file aside and try again, which loses only the access log", path, cause)
}

// inspect checks the structure of a file, and changes nothing. bbolt trusts its pages, so
// damage would otherwise crash whichever request met it first, or hide rows from it.
// A changed byte within a row passes here, and fails its checksum when the row is read.
func inspect(path string, damaged damageError) error {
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
	size, _ := sizeOf(tx.DB().Path())
	if size < tx.Size() {
		return fmt.Errorf("it is cut off at %d of %d bytes", size, tx.Size())
	}
	if err := checkRoots(tx); err != nil {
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
	// Check counts through whatever length a page claims.
	stats := tx.Cursor().Bucket().Stats()
	if uint64(stats.BranchOverflowN+stats.LeafOverflowN) > pagesOf(tx) {
		return errors.New("a page is longer than the file")
	}
	for range tx.Check() {
		err = errors.New("its pages do not agree with each other")
	}
	return err
}

func checkBucket(bucket *bbolt.Bucket) error {
	var previous []byte
	return bucket.ForEach(func(key, value []byte) error {
		if bytes.Compare(previous, key) >= 0 || bytes.Contains(value, zeroedSector) {
			return errors.New("a row is overwritten")
		}
		previous = key
		if value == nil {
			return checkBucket(bucket.Bucket(key))
		}
		return nil
	})
}
