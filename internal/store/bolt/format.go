package bolt

import (
	"errors"
	"strconv"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

var errForeign = errors.New("the file holds another program's data; use another data directory")

// Format implements store.Upkeep.
func (s *Store) Format() int { return min(s.format, s.log.format) }

// setUp learns the format of the file. A new file is given its buckets, and newFormat.
func (f *file) setUp(buckets [][]byte, newFormat int) error {
	tx, err := f.db.Begin(true)
	if err != nil {
		return err
	}
	defer rollback(tx)

	meta := tx.Bucket(metaBucket)
	if meta != nil {
		return f.readFormat(meta)
	}
	name, _ := tx.Cursor().First()
	if name != nil {
		return errForeign
	}
	for _, name := range append([][]byte{metaBucket}, buckets...) {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	if err := recordFormat(tx, newFormat); err != nil {
		return err
	}
	f.format = newFormat
	return tx.Commit()
}

func recordFormat(tx *bbolt.Tx, format int) error {
	return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(format)))
}

func (f *file) readFormat(meta *bbolt.Bucket) error {
	format, err := strconv.Atoi(string(meta.Get(formatKey)))
	if err != nil || format < 1 {
		return errForeign
	}
	if format > store.Format {
		return store.NewerFormat(format)
	}
	f.format = format
	f.upgrading = meta.Get(upgradingKey) != nil
	return nil
}

// requireCurrent refuses what only a file of the current format can do.
func (f *file) requireCurrent() error {
	if f.upgrading {
		return store.ErrUpgrading
	}
	if f.format < store.Format {
		return store.ErrOldFormat
	}
	return nil
}
