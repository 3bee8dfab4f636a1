package bolt

import (
	"context"
	"errors"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

// Verify implements store.Upkeep. The structure of the files was checked when they were opened.
func (s *Store) Verify(ctx context.Context, found func(*store.Damage)) (store.Verified, error) {
	for _, f := range []*file{s.file, s.log} {
		if err := f.requireCurrent(); err != nil {
			return store.Verified{}, err
		}
	}
	v := &verifier{store: s, found: found}
	if err := s.db.View(func(tx *bbolt.Tx) error { return v.metalakes(ctx, tx) }); err != nil {
		return v.counts, err
	}
	err := s.log.db.View(func(tx *bbolt.Tx) error { return v.log(ctx, tx) })
	return v.counts, err
}

type verifier struct {
	store  *Store
	found  func(*store.Damage)
	counts store.Verified
}

func (v *verifier) metalakes(ctx context.Context, tx *bbolt.Tx) error {
	return tx.Bucket(headsBucket).ForEach(func(name, stored []byte) error {
		v.counts.Metalakes++
		head, err := v.store.openHead(name, stored)
		if err != nil {
			return v.note(err)
		}
		rows, err := rowsOf(tx, head)
		if err != nil {
			return v.note(err)
		}
		seals := v.store.sealer(store.DamagedRow, head.ID)
		return rows.ForEach(func(key, stored []byte) error {
			v.counts.Rows++
			_, err := seals.open(key, stored)
			return errors.Join(v.note(err), ctx.Err())
		})
	})
}

func (v *verifier) log(ctx context.Context, tx *bbolt.Tx) error {
	log := tx.Bucket(logBucket)
	index := tx.Bucket(indexBucket)
	return log.ForEachBucket(func(id []byte) error {
		seals := v.store.log.sealer(store.DamagedEntry, string(id))
		return log.Bucket(id).ForEach(func(position, stored []byte) error {
			v.counts.LogEntries++
			value, err := seals.open(position, stored)
			if err == nil && !isIndexed(index, indexKeys(string(id), string(position), value)) {
				err = seals.damage(position)
			}
			return errors.Join(v.note(err), ctx.Err())
		})
	})
}

// note reports an error that is damage, and returns any other.
func (v *verifier) note(err error) error {
	damage, isDamage := errors.AsType[*store.Damage](err)
	if !isDamage {
		return err
	}
	v.found(damage)
	return nil
}
