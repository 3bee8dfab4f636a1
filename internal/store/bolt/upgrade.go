package bolt

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

// These bound one transaction of an upgrade, and so its memory.
const (
	upgradeRows  = 20_000
	upgradeBytes = 16 << 20
)

// An upgrade takes one file from format 1 to format 2, in place.
type upgrade struct {
	file   *file
	part   string
	parent []byte // the bucket that has a bucket for each metalake

	begin   func(tx *bbolt.Tx) error
	rewrite func(tx *bbolt.Tx, metalakeID string, rows []store.Row) error
}

// A bookmark is the last row that an upgrade has rewritten. It is stored by the
// same transaction as that row, so no crash leaves a row sealed twice or not at all.
type bookmark struct {
	MetalakeID, Key []byte
	Done            int64
}

// Upgrade implements store.Upkeep.
func (s *Store) Upgrade(ctx context.Context, report func(store.Progress)) error {
	upgrades := []upgrade{
		{file: s.file, part: store.PartRows, parent: recordsBucket, begin: sealHeads, rewrite: putRows},
		{file: s.log, part: store.PartLog, parent: logBucket, begin: createIndex, rewrite: putEntries},
	}
	for _, u := range upgrades {
		if err := u.run(ctx, report); err != nil {
			return fmt.Errorf("upgrade %s to format %d: %w", u.file.db.Path(), store.Format, err)
		}
	}
	return nil
}

func (u upgrade) run(ctx context.Context, report func(store.Progress)) error {
	if u.file.requireCurrent() == nil {
		return nil
	}
	if !u.file.upgrading {
		if err := u.file.update(ctx, u.raiseFormat); err != nil {
			return err
		}
		u.file.format = store.Format
		u.file.upgrading = true
	}
	total, err := u.count()
	if err != nil {
		return err
	}
	for u.file.upgrading {
		var reached bookmark
		var finished bool
		err := u.file.update(ctx, func(tx *bbolt.Tx) (changed bool, err error) {
			reached, finished, err = u.step(tx)
			return true, err
		})
		if err != nil {
			return err
		}
		u.file.upgrading = !finished
		report(store.Progress{Part: u.part, Done: reached.Done, Total: total})
	}
	return nil
}

// raiseFormat comes first, so that the release that wrote format 1 refuses a file that is half done.
func (u upgrade) raiseFormat(tx *bbolt.Tx) (bool, error) {
	if err := recordFormat(tx, store.Format); err != nil {
		return false, err
	}
	if err := saveBookmark(tx, bookmark{}); err != nil {
		return false, err
	}
	return true, u.begin(tx)
}

func (u upgrade) count() (total int64, err error) {
	err = u.file.db.View(func(tx *bbolt.Tx) error {
		parent := tx.Bucket(u.parent)
		return parent.ForEachBucket(func(id []byte) error {
			total += int64(parent.Bucket(id).Stats().KeyN)
			return nil
		})
	})
	return total, err
}

// step rewrites the next rows after the bookmark. When there are none, it ends the upgrade.
func (u upgrade) step(tx *bbolt.Tx) (mark bookmark, finished bool, err error) {
	meta := tx.Bucket(metaBucket)
	if err := json.Unmarshal(meta.Get(upgradingKey), &mark); err != nil {
		return mark, false, fmt.Errorf("read how far it has come: %w", err)
	}
	parent := tx.Bucket(u.parent)
	metalakes := parent.Cursor()
	for id, _ := metalakes.Seek(mark.MetalakeID); id != nil; id, _ = metalakes.Next() {
		if !bytes.Equal(id, mark.MetalakeID) {
			mark.MetalakeID = bytes.Clone(id)
			mark.Key = nil
		}
		rows := rowsAfter(parent.Bucket(id), mark.Key)
		if len(rows) == 0 {
			continue
		}
		if err := u.rewrite(tx, string(id), rows); err != nil {
			return mark, false, err
		}
		mark.Key = []byte(rows[len(rows)-1].Key)
		mark.Done += int64(len(rows))
		return mark, false, saveBookmark(tx, mark)
	}
	return mark, true, meta.Delete(upgradingKey)
}

func saveBookmark(tx *bbolt.Tx, mark bookmark) error {
	encoded, err := json.Marshal(mark)
	if err != nil {
		return err
	}
	return tx.Bucket(metaBucket).Put(upgradingKey, encoded)
}

// rowsAfter returns one transaction's worth of rows, as they are stored.
func rowsAfter(bucket *bbolt.Bucket, after []byte) []store.Row {
	cursor := bucket.Cursor()
	key, value := cursor.Seek(after)
	if key != nil && bytes.Equal(key, after) {
		key, value = cursor.Next()
	}
	var rows []store.Row
	size := 0
	for ; key != nil && len(rows) < upgradeRows && size < upgradeBytes; key, value = cursor.Next() {
		rows = append(rows, store.Row{Key: string(key), Value: value})
		size += len(value)
	}
	return rows
}

func sealHeads(tx *bbolt.Tx) error {
	heads := tx.Bucket(headsBucket)
	seals := sealer{what: store.DamagedHead}
	for _, name := range allKeys(heads) {
		if err := heads.Put(name, seals.seal(name, heads.Get(name))); err != nil {
			return err
		}
	}
	return nil
}

func createIndex(tx *bbolt.Tx) error {
	_, err := tx.CreateBucketIfNotExists(indexBucket)
	return err
}
