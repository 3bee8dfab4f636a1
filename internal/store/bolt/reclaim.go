package bolt

import (
	"bytes"
	"context"
	"math"

	"go.etcd.io/bbolt"
)

// reclaimBatch bounds one transaction, and so how long other writers wait for it.
const reclaimBatch = 5000

// Reclaim implements store.Store.
func (s *Store) Reclaim(ctx context.Context) error {
	if err := s.requireCurrent(); err != nil {
		return err
	}
	for more := true; more; {
		err := s.update(ctx, func(tx *bbolt.Tx) (bool, error) {
			id, _ := tx.Bucket(removedBucket).Cursor().First()
			more = id != nil
			if !more {
				return false, nil
			}
			return true, reclaimSome(tx, bytes.Clone(id))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// reclaimSome forgets the id only along with its last row.
func reclaimSome(tx *bbolt.Tx, id []byte) error {
	records := tx.Bucket(recordsBucket)
	rows := records.Bucket(id)
	if rows != nil {
		// Deleting under a cursor makes it skip rows, so the keys are gathered first.
		keys := firstKeys(rows, reclaimBatch)
		if len(keys) == reclaimBatch {
			return deleteKeys(rows, keys)
		}
		if err := records.DeleteBucket(id); err != nil {
			return err
		}
	}
	return tx.Bucket(removedBucket).Delete(id)
}

func allKeys(rows *bbolt.Bucket) [][]byte { return firstKeys(rows, math.MaxInt) }

func firstKeys(rows *bbolt.Bucket, limit int) [][]byte {
	var keys [][]byte
	cursor := rows.Cursor()
	for key, _ := cursor.First(); key != nil && len(keys) < limit; key, _ = cursor.Next() {
		keys = append(keys, key)
	}
	return keys
}

func deleteKeys(rows *bbolt.Bucket, keys [][]byte) error {
	for _, key := range keys {
		if err := rows.Delete(key); err != nil {
			return err
		}
	}
	return nil
}
