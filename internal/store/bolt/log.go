package bolt

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"time"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

// afterAllPositions sorts after any text.
const afterAllPositions = "\xff"

// ReadLog implements store.Log.
func (s *Store) ReadLog(ctx context.Context, metalakeID string, query store.LogQuery) ([]store.LogEntry, error) {
	terms := termsOf(metalakeID, query.Filter)
	if len(terms) > 0 {
		if err := s.log.requireCurrent(); err != nil {
			return nil, err
		}
	}
	tx, err := s.log.beginRead(ctx)
	if err != nil {
		return nil, err
	}
	defer rollback(tx)
	bucket := tx.Bucket(logBucket).Bucket([]byte(metalakeID))
	if bucket == nil {
		return nil, nil
	}

	before := []byte(cmp.Or(query.Before, afterAllPositions))
	matches := allBefore(bucket, before)
	if len(terms) > 0 {
		matches = indexedBefore(bucket, terms, before)
	}
	seals := s.log.sealer(store.DamagedEntry, metalakeID)
	var entries []store.LogEntry
	for position, stored := range matches {
		value, err := seals.open(position, stored)
		if err != nil {
			return nil, err
		}
		if err := store.ChargeRow(ctx, len(position), len(value)); err != nil {
			return nil, err
		}
		entries = append(entries, store.LogEntry{MetalakeID: metalakeID, Position: string(position), Value: bytes.Clone(value)})
		if len(entries) == query.Limit {
			break
		}
	}
	return entries, nil
}

// allBefore yields the positions that are less than before, from the greatest down, with what is stored there.
func allBefore(entries *bbolt.Bucket, before []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(position, stored []byte) bool) {
		cursor := entries.Cursor()
		position, stored := lastBefore(cursor, before)
		for position != nil && yield(position, stored) {
			position, stored = cursor.Prev()
		}
	}
}

// indexedBefore is allBefore for the entries that have every term.
func indexedBefore(entries *bbolt.Bucket, terms [][]byte, before []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(position, stored []byte) bool) {
		index := entries.Tx().Bucket(indexBucket).Cursor()
		// A damaged entry expires without its keys in the index, as they cannot be worked out.
		oldest, _ := entries.Cursor().First()
		position := lastWithTerms(index, terms, before)
		for position != nil && bytes.Compare(position, oldest) >= 0 && yield(position, entries.Get(position)) {
			position = lastWithTerms(index, terms, position)
		}
	}
}

func lastBefore(cursor *bbolt.Cursor, before []byte) (key, value []byte) {
	found, _ := cursor.Seek(before)
	if found == nil {
		return cursor.Last()
	}
	return cursor.Prev()
}

// ExpireLog implements store.Log.
func (s *Store) ExpireLog(ctx context.Context, before time.Time) error {
	if err := s.log.requireCurrent(); err != nil {
		return err
	}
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
	for _, id := range allKeys(log) {
		entries := log.Bucket(id)
		seals := sealer{what: store.DamagedEntry, metalakeID: string(id)}
		var expired, indexed [][]byte
		cursor := entries.Cursor()
		position, stored := cursor.First()
		for ; position != nil && bytes.Compare(position, end) < 0 && deleted < reclaimBatch; position, stored = cursor.Next() {
			// Damage does not keep an entry from expiring.
			value, _ := seals.open(position, stored)
			expired = append(expired, position)
			indexed = append(indexed, indexKeys(string(id), string(position), value)...)
			deleted++
		}
		if err := deleteKeys(log.Tx().Bucket(indexBucket), indexed); err != nil {
			return deleted, err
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
