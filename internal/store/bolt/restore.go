package bolt

import (
	"context"
	"errors"
	"fmt"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

// restoreFill packs the pages of rows that arrive in order, and leaves some room for later writes.
const restoreFill = 0.9

type restorer struct {
	store *Store
	path  string
}

// Restore opens the files as Open does, to fill them. It discards what an unfinished restore left.
func Restore(ctx context.Context, path string) (store.Restorer, error) {
	s, err := openFiles(path)
	if err != nil {
		return nil, err
	}
	r := restorer{s, path}
	if err := r.begin(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return r, nil
}

func isRestoring(tx *bbolt.Tx) bool { return tx.Bucket(metaBucket).Get(restoringKey) != nil }

func refuseUnfinished(tx *bbolt.Tx) error {
	if isRestoring(tx) {
		return fmt.Errorf("%s holds a restore that did not finish; run `precept restore` again", tx.DB().Path())
	}
	return nil
}

func (r restorer) begin(ctx context.Context) error {
	err := r.store.update(ctx, func(tx *bbolt.Tx) (bool, error) {
		if isRestoring(tx) {
			return true, emptyBucket(tx, recordsBucket)
		}
		if err := refuseData(tx, headsBucket, recordsBucket, removedBucket); err != nil {
			return false, err
		}
		err := r.store.log.db.View(func(log *bbolt.Tx) error { return refuseData(log, logBucket) })
		if err != nil {
			return false, err
		}
		return true, tx.Bucket(metaBucket).Put(restoringKey, []byte("true"))
	})
	if err != nil {
		return err
	}
	if err := r.store.log.update(ctx, emptyLog); err != nil {
		return err
	}
	// Files that an older release made are empty by now, so there is no progress to report.
	return r.store.Upgrade(ctx, func(store.Progress) {})
}

func emptyLog(tx *bbolt.Tx) (bool, error) {
	if err := createIndex(tx); err != nil {
		return false, err
	}
	if err := emptyBucket(tx, indexBucket); err != nil {
		return false, err
	}
	return true, emptyBucket(tx, logBucket)
}

// refuseData counts what is left of a deleted metalake too, as a restored one may have its id.
func refuseData(tx *bbolt.Tx, buckets ...[]byte) error {
	for _, name := range buckets {
		key, _ := tx.Bucket(name).Cursor().First()
		if key != nil {
			return fmt.Errorf("%s %w; restore into a new data directory", tx.DB().Path(), store.ErrHasData)
		}
	}
	return nil
}

func emptyBucket(tx *bbolt.Tx, bucket []byte) error {
	if err := tx.DeleteBucket(bucket); err != nil {
		return err
	}
	_, err := tx.CreateBucket(bucket)
	return err
}

func (r restorer) PutRows(ctx context.Context, metalakeID string, rows []store.Row) error {
	return r.store.update(ctx, func(tx *bbolt.Tx) (bool, error) {
		bucket, err := tx.Bucket(recordsBucket).CreateBucketIfNotExists([]byte(metalakeID))
		if err != nil {
			return false, err
		}
		bucket.FillPercent = restoreFill
		return true, putRows(tx, metalakeID, rows)
	})
}

func (r restorer) PutLog(ctx context.Context, entries []store.LogEntry) error {
	return r.store.AppendLog(ctx, entries)
}

func (r restorer) Finish(ctx context.Context, heads []store.Head) error {
	return r.store.update(ctx, func(tx *bbolt.Tx) (bool, error) {
		for _, head := range heads {
			if _, err := tx.Bucket(recordsBucket).CreateBucketIfNotExists([]byte(head.ID)); err != nil {
				return false, fmt.Errorf("metalake %q: %w", head.Name, err)
			}
			if err := putHead(tx, head); err != nil {
				return false, fmt.Errorf("metalake %q: %w", head.Name, err)
			}
		}
		return true, tx.Bucket(metaBucket).Delete(restoringKey)
	})
}

func (r restorer) Location() string { return r.path }

func (r restorer) Close() error { return r.store.Close() }
