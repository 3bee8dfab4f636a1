// Package bolt keeps a store in two bbolt files, for one process at a time. The
// log has a file to itself, so that appending never waits for a snapshot or a Write.
package bolt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/precept-gql/precept/internal/store"
)

var (
	metaBucket    = []byte("meta")      // formatKey -> the format, in decimal; restoringKey -> anything; upgradingKey -> a bookmark
	headsBucket   = []byte("metalakes") // name -> encoded head
	recordsBucket = []byte("records")   // metalake id -> a bucket of its rows
	removedBucket = []byte("removed")   // metalake id -> its last name, until reclaimed
	logBucket     = []byte("log")       // in the log's file: metalake id -> a bucket of its entries
	indexBucket   = []byte("index")     // in the log's file: a term and a position -> nothing

	formatKey    = []byte("format")
	restoringKey = []byte("restoring")
	upgradingKey = []byte("upgrading")
)

const lockTimeout = 500 * time.Millisecond

// Store implements store.Store. A snapshot is a read transaction of bbolt, and a Write is a write
// transaction, of which a file has one at a time. So writes to different metalakes wait for each other too.
type Store struct {
	*file
	log     *file
	lostLog bool
	appends appendQueue
}

var _ store.Store = (*Store)(nil)

// A file is one bbolt database.
type file struct {
	db        *bbolt.DB
	format    int
	upgrading bool // some of its rows still have the format before

	// writer stands in front of bbolt's own lock, which ignores contexts.
	writer chan struct{}
	latest atomic.Pointer[flush]
}

// Open opens the file at path and the log's beside it (precept-log.db for
// precept.db), or creates them for their owner's eyes only. The directory must exist.
func Open(path string) (*Store, error) {
	s, err := openFiles(path)
	if err != nil {
		return nil, err
	}
	if err := s.db.View(refuseUnfinished); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// OpenExisting is Open for a store that must be there already, so an empty file is a damaged one.
func OpenExisting(path string) (*Store, error) {
	info, err := os.Stat(path)
	logSize, _ := sizeOf(logPath(path))
	if errors.Is(err, fs.ErrNotExist) && logSize == 0 {
		return nil, fmt.Errorf("%w at %s", ErrNoStore, path)
	}
	if err == nil && info.Size() == 0 {
		return nil, damagedRows(path, errEmpty)
	}
	return Open(path)
}

// ErrNoStore is the cause when OpenExisting finds neither file.
var ErrNoStore = errors.New("there is no store")

func openFiles(path string) (*Store, error) {
	// The log's file is made second, so beside one a missing or empty file is not a new one.
	logSize, hasLog := sizeOf(logPath(path))
	size, exists := sizeOf(path)
	if size == 0 && logSize > 0 {
		if !exists {
			return nil, fmt.Errorf("%s is missing, though its access log is there; put it back, or move %s aside, "+
				"keep token.key, and run `precept restore` with the latest backup", path, filepath.Base(logPath(path)))
		}
		return nil, damagedRows(path, errEmpty)
	}
	rows, err := openFile(path, damagedRows, mapSizes(), store.Format, headsBucket, recordsBucket, removedBucket)
	if err != nil {
		return nil, err
	}
	// Without metalakes, a missing or empty log is what a crash of the first start leaves.
	used, err := rows.hasMetalakes()
	if err == nil && used && hasLog && logSize == 0 {
		err = damagedLog(logPath(path), errEmpty)
	}
	if err != nil {
		return nil, errors.Join(err, rows.db.Close())
	}
	// No caller holds a transaction on the log open, so its mapping can grow as it does.
	log, err := openFile(logPath(path), damagedLog, []int{0}, rows.format, logBucket, indexBucket)
	if err != nil {
		return nil, errors.Join(err, rows.db.Close())
	}
	return &Store{file: rows, log: log, lostLog: used && !hasLog, appends: appendQueue{turn: make(chan struct{}, 1)}}, nil
}

func (f *file) hasMetalakes() (found bool, err error) {
	err = f.db.View(func(tx *bbolt.Tx) error {
		heads := tx.Bucket(headsBucket)
		if heads == nil {
			return damagedRows(f.db.Path(), errors.New("it has no list of metalakes"))
		}
		name, _ := heads.Cursor().First()
		found = name != nil
		return nil
	})
	return found, err
}

// LostLog returns the path of the log's file, and whether Open had to make it anew beside metalakes.
func (s *Store) LostLog() (path string, lost bool) { return s.log.db.Path(), s.lostLog }

func logPath(path string) string {
	extension := filepath.Ext(path)
	return strings.TrimSuffix(path, extension) + "-log" + extension
}

// ErrLocked is the cause when another process has the store open.
var ErrLocked = errors.New("in use by another process")

func openFile(path string, damaged damageError, sizes []int, newFormat int, buckets ...[]byte) (*file, error) {
	size, _ := sizeOf(path)
	if size > 0 {
		if err := inspect(path, damaged); err != nil {
			return nil, err
		}
	}
	db, err := openMapped(path, sizes)
	if size == 0 && isFull(err) {
		// The next start would take a part of the first pages for damage.
		_ = os.Remove(path)
	}
	if err != nil {
		return nil, cannotOpen(path, err)
	}
	f := &file{db: db, writer: make(chan struct{}, 1)}
	if err := f.setUp(buckets, newFormat); err != nil {
		return nil, errors.Join(cannotOpen(path, err), db.Close())
	}
	return f, nil
}

func cannotOpen(path string, cause error) error {
	switch {
	case errors.Is(cause, bolterrors.ErrTimeout):
		return fmt.Errorf("%s is %w; stop that one, or use another data directory", path, ErrLocked)
	case isFull(cause):
		return fmt.Errorf("the disk of %s is full (%w); make room, or use another data directory", path, cause)
	}
	return fmt.Errorf("open the store at %s: %w", path, cause)
}

func openMapped(path string, sizes []int) (db *bbolt.DB, err error) {
	for _, size := range sizes {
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
	return errors.Join(s.log.db.Close(), s.db.Close())
}

// rollback ends tx. That fails only when it has ended already.
func rollback(tx *bbolt.Tx) {
	_ = tx.Rollback()
}

func unavailable(cause error) error {
	return fmt.Errorf("%w: %w", store.ErrUnavailable, cause)
}
