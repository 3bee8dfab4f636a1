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
		head, err := s.openHead(name, data)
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
	head, err := s.loadHead(tx, name)
	if err == nil && head.ID == "" {
		err = store.ErrNoMetalake
	}
	if err != nil {
		rollback(tx)
		return nil, err
	}
	return &snapshot{reader{head: head, tx: tx, seals: s.sealer(store.DamagedRow, head.ID)}}, nil
}

// beginRead returns a transaction whose state is on disk. bbolt shows a commit to
// readers just before its last fsync, when a power cut could still undo it.
func (f *file) beginRead(ctx context.Context) (*bbolt.Tx, error) {
	if f.upgrading {
		return nil, store.ErrUpgrading
	}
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
	head  store.Head
	seals sealer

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

// cursor returns nil when there is no such metalake. The caller holds r.mu.
func (r *reader) cursor(ctx context.Context) (*bbolt.Cursor, error) {
	if r.tx == nil {
		return nil, errClosed
	}
	if err := ctx.Err(); err != nil {
		return nil, unavailable(err)
	}
	if r.rows == nil && r.head.ID != "" {
		bucket, err := rowsOf(r.tx, r.head)
		if err != nil {
			return nil, err
		}
		r.rows = bucket.Cursor()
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
		value, err := r.seals.get(cursor, sought)
		if err != nil {
			return nil, err
		}
		if err := store.ChargeRow(ctx, len(key), len(value)); err != nil {
			return nil, err
		}
		values[i] = bytes.Clone(value)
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
		rows[i], err = r.scanRange(ctx, cursor, span)
		if err != nil {
			return nil, err
		}
		total += len(rows[i])
	}
	return rows, nil
}

func (r *reader) scanRange(ctx context.Context, cursor *bbolt.Cursor, span store.Range) ([]store.Row, error) {
	prefix := []byte(span.Prefix)
	key, stored, err := r.seals.seek(cursor, []byte(max(span.Prefix, span.After)))
	if err != nil {
		return nil, err
	}
	if key != nil && string(key) == span.After {
		key, stored = cursor.Next()
	}

	var rows []store.Row
	size := 0
	for ; key != nil && bytes.HasPrefix(key, prefix); key, stored = cursor.Next() {
		value, err := r.seals.open(key, stored)
		if err != nil {
			return nil, err
		}
		if err := store.ChargeRow(ctx, len(key), len(value)); err != nil {
			return nil, err
		}
		rows = append(rows, store.Row{Key: string(key), Value: bytes.Clone(value)})
		size += len(value)
		if len(rows) == span.Limit || (span.Bytes > 0 && size >= span.Bytes) {
			return rows, nil
		}
	}
	// The key that ends the range may be one of the range's own, with a damaged prefix.
	if key != nil && !r.seals.hasWholeKey(key, stored) {
		return nil, r.seals.damage(key)
	}
	return rows, nil
}
