package bolt

import (
	"bytes"
	"context"
	"errors"
	"sync"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

var errClosed = errors.New("read from a snapshot that is closed")

// Heads implements store.Store.
func (s *Store) Heads(ctx context.Context) ([]store.Head, error) {
	tx, err := s.beginRead(ctx)
	if err != nil {
		return nil, err
	}
	defer rollback(tx)

	var heads []store.Head
	cursor := tx.Bucket(headsBucket).Cursor()
	for name, data := cursor.First(); name != nil; name, data = cursor.Next() {
		head, err := decodeHead(string(name), data)
		if err != nil {
			return nil, err
		}
		heads = append(heads, head)
	}
	return heads, nil
}

// Read implements store.Store.
func (s *Store) Read(ctx context.Context, name string) (store.Snapshot, error) {
	tx, err := s.beginRead(ctx)
	if err != nil {
		return nil, err
	}
	head, err := loadHead(tx, name)
	if err == nil && head.ID == "" {
		err = store.ErrNoMetalake
	}
	if err != nil {
		rollback(tx)
		return nil, err
	}
	return &snapshot{reader{head: head, tx: tx}}, nil
}

// beginRead returns a transaction whose state is on disk. bbolt shows a commit to
// readers just before its last fsync, when a power cut could still undo it.
func (f *file) beginRead(ctx context.Context) (*bbolt.Tx, error) {
	if err := ctx.Err(); err != nil {
		return nil, unavailable(err)
	}
	tx, err := f.db.Begin(false)
	if err != nil {
		return nil, unavailable(err)
	}
	latest := f.latest.Load()
	if latest != nil && latest.txID == tx.ID() {
		if err := latest.wait(ctx); err != nil {
			rollback(tx)
			return nil, unavailable(err)
		}
	}
	return tx, nil
}

type snapshot struct{ reader }

func (s *snapshot) Close() {
	tx := s.detach()
	if tx != nil {
		rollback(tx)
	}
}

// A reader copies out what it returns, as bbolt's memory lasts only as long as tx.
type reader struct {
	head store.Head

	mu   sync.Mutex // a bbolt transaction is for one goroutine at a time
	tx   *bbolt.Tx  // nil once detached
	rows *bbolt.Cursor
}

func (r *reader) Head() store.Head { return r.head }

// detach waits for reads in progress, fails later ones, and hands back the
// transaction the first time that it is called.
func (r *reader) detach() *bbolt.Tx {
	r.mu.Lock()
	defer r.mu.Unlock()
	tx := r.tx
	r.tx = nil
	r.rows = nil
	return tx
}

// cursor returns nil when the metalake has no rows. The caller holds r.mu.
func (r *reader) cursor(ctx context.Context) (*bbolt.Cursor, error) {
	if r.tx == nil {
		return nil, errClosed
	}
	if err := ctx.Err(); err != nil {
		return nil, unavailable(err)
	}
	if r.rows == nil {
		bucket := r.tx.Bucket(recordsBucket).Bucket([]byte(r.head.ID))
		if bucket != nil {
			r.rows = bucket.Cursor()
		}
	}
	return r.rows, nil
}

func (r *reader) Get(ctx context.Context, keys []string) ([][]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	cursor, err := r.cursor(ctx)
	if err != nil {
		return nil, err
	}

	values := make([][]byte, len(keys))
	if cursor == nil {
		return values, nil
	}
	var sought []byte
	for i, key := range keys {
		sought = append(sought[:0], key...)
		found, value := cursor.Seek(sought)
		if bytes.Equal(found, sought) {
			values[i] = bytes.Clone(value)
		}
	}
	return values, nil
}

func (r *reader) Scan(ctx context.Context, ranges []store.Range, limit int) ([][]store.Row, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	cursor, err := r.cursor(ctx)
	if err != nil {
		return nil, err
	}

	rows := make([][]store.Row, len(ranges))
	if cursor == nil {
		return rows, nil
	}
	total := 0
	for i, span := range ranges {
		left := limit - total
		if limit > 0 && (span.Limit <= 0 || left < span.Limit) {
			if left == 0 {
				break
			}
			span.Limit = left
		}
		rows[i] = scanRange(cursor, span)
		total += len(rows[i])
	}
	return rows, nil
}

func scanRange(cursor *bbolt.Cursor, span store.Range) []store.Row {
	prefix := []byte(span.Prefix)
	key, value := cursor.Seek([]byte(max(span.Prefix, span.After)))
	if key != nil && string(key) == span.After {
		key, value = cursor.Next()
	}

	var rows []store.Row
	size := 0
	for ; key != nil && bytes.HasPrefix(key, prefix); key, value = cursor.Next() {
		rows = append(rows, store.Row{Key: string(key), Value: bytes.Clone(value)})
		size += len(value)
		if len(rows) == span.Limit || (span.Bytes > 0 && size >= span.Bytes) {
			break
		}
	}
	return rows
}
