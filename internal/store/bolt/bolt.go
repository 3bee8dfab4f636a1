// Package bolt keeps a store in one bbolt file, for one process at a time.
package bolt

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/precept-gql/precept/internal/store"
)

var (
	metaBucket    = []byte("meta")      // formatKey -> the format, in decimal
	headsBucket   = []byte("metalakes") // name -> encoded head
	recordsBucket = []byte("records")   // metalake id -> a bucket of its rows
	removedBucket = []byte("removed")   // metalake id -> its last name, until reclaimed

	formatKey = []byte("format")
)

const lockTimeout = 500 * time.Millisecond

// Store implements store.Store.
type Store struct {
	db *bbolt.DB

	// writer stands in front of bbolt's own lock, which ignores contexts.
	writer chan struct{}
	latest atomic.Pointer[flush]
}

var _ store.Store = (*Store)(nil)

// Open opens the file at path, or creates it for its owner's eyes only. Its
// directory must exist.
func Open(path string) (*Store, error) {
	db, err := openMapped(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s is in use by another process; stop that one, or use another data directory", path)
	}
	if err != nil {
		return nil, fmt.Errorf("open the store at %s: %w", path, err)
	}
	if err := ensureFormat(db); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store at %s: %w", path, err), db.Close())
	}
	return &Store{db: db, writer: make(chan struct{}, 1)}, nil
}

func openMapped(path string) (db *bbolt.DB, err error) {
	for _, size := range mapSizes() {
		db, err = bbolt.Open(path, 0o600, &bbolt.Options{
			Timeout:         lockTimeout,
			InitialMmapSize: size,
			FreelistType:    bbolt.FreelistMapType,
			NoStatistics:    true,
		})
		if !errors.Is(err, syscall.ENOMEM) {
			break
		}
	}
	return db, err
}

// mapSizes lists the address space to ask for, best first. A file that outgrows
// its mapping must wait for every open snapshot, and space that is only reserved
// costs nothing, except on Windows, where the file is made as large as the mapping.
func mapSizes() []int {
	if strconv.IntSize < 64 || runtime.GOOS == "windows" {
		return []int{0}
	}
	gib := 1 << 30
	return []int{64 * gib, gib, 0}
}

func ensureFormat(db *bbolt.DB) error {
	tx, err := db.Begin(true)
	if err != nil {
		return err
	}
	defer rollback(tx)

	if meta := tx.Bucket(metaBucket); meta != nil {
		return checkFormat(meta.Get(formatKey))
	}
	if name, _ := tx.Cursor().First(); name != nil {
		return errForeign
	}
	for _, name := range [][]byte{metaBucket, headsBucket, recordsBucket, removedBucket} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	if err := tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(store.Format))); err != nil {
		return err
	}
	return tx.Commit()
}

var errForeign = errors.New("the file holds another program's data; use another data directory")

func checkFormat(recorded []byte) error {
	format, err := strconv.Atoi(string(recorded))
	if err != nil {
		return errForeign
	}
	if format > store.Format {
		return fmt.Errorf("the data has format %d, and this version of Precept reads up to format %d; upgrade Precept", format, store.Format)
	}
	return nil
}

// Ping implements store.Store.
func (s *Store) Ping(ctx context.Context) error {
	tx, err := s.beginRead(ctx)
	if err != nil {
		return err
	}
	rollback(tx)
	return nil
}

// Close implements store.Store.
func (s *Store) Close() error {
	return s.db.Close()
}

// rollback ends tx. That fails only when it has ended already.
func rollback(tx *bbolt.Tx) {
	_ = tx.Rollback()
}

func unavailable(cause error) error {
	return fmt.Errorf("%w: %w", store.ErrUnavailable, cause)
}
