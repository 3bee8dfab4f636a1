package bolt

import (
	"bytes"
	"context"
	"math"
	"time"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

// ReadLog implements store.Log.
func (s *Store) ReadLog(ctx context.Context, metalakeID, before string, limit int) ([]store.LogEntry, error) {
	tx, err := s.log.beginRead(ctx)
	if err != nil {
		return nil, err
	}
	defer rollback(tx)
	bucket := tx.Bucket(logBucket).Bucket([]byte(metalakeID))
	if bucket == nil {
		return nil, nil
	}

	var entries []store.LogEntry
	cursor := bucket.Cursor()
	for position, value := lastBefore(cursor, before); position != nil; position, value = cursor.Prev() {
		entries = append(entries, store.LogEntry{MetalakeID: metalakeID, Position: string(position), Value: bytes.Clone(value)})
		if len(entries) == limit {
			break
		}
	}
	return entries, nil
}

func lastBefore(cursor *bbolt.Cursor, before string) (key, value []byte) {
	if before != "" {
		found, _ := cursor.Seek([]byte(before))
		if found != nil {
			return cursor.Prev()
		}
	}
	return cursor.Last()
}

// ExpireLog implements store.Log.
func (s *Store) ExpireLog(ctx context.Context, before time.Time) error {
	end := []byte(store.LogPosition(before, ""))
	for more := true; more; {
		err := s.log.update(ctx, func(tx *bbolt.Tx) (bool, error) {
			deleted, err := expireSome(tx.Bucket(logBucket), end)
			more = deleted == reclaimBatch
			return deleted > 0, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// expireSome deletes up to reclaimBatch entries, and a metalake's bucket along with its last one.
func expireSome(log *bbolt.Bucket, end []byte) (deleted int, err error) {
	for _, id := range firstKeys(log, math.MaxInt) {
		entries := log.Bucket(id)
		var expired [][]byte
		cursor := entries.Cursor()
		position, _ := cursor.First()
		for ; position != nil && bytes.Compare(position, end) < 0 && deleted < reclaimBatch; position, _ = cursor.Next() {
			expired = append(expired, position)
			deleted++
		}
		if position == nil {
			err = log.DeleteBucket(id)
		} else {
			err = deleteKeys(entries, expired)
		}
		if err != nil {
			return deleted, err
		}
		if deleted == reclaimBatch {
			break
		}
	}
	return deleted, nil
}
