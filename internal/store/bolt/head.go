package bolt

import (
	"encoding/binary"
	"strings"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

// A stored head is the revision in eight bytes, a byte for Untidy, the id, a zero byte and the stamp.
const (
	untidyOffset = 8
	idOffset     = 9
)

func encodeHead(head store.Head) []byte {
	data := make([]byte, idOffset, idOffset+len(head.ID)+1+len(head.Stamp))
	binary.BigEndian.PutUint64(data, uint64(head.Revision))
	if head.Untidy {
		data[untidyOffset] = 1
	}
	return append(data, head.ID+"\x00"+head.Stamp...)
}

func putHead(tx *bbolt.Tx, head store.Head) error {
	name := []byte(head.Name)
	seals := sealer{what: store.DamagedHead}
	return tx.Bucket(headsBucket).Put(name, seals.seal(name, encodeHead(head)))
}

func decodeHead(name string, data []byte) (store.Head, error) {
	if len(data) <= idOffset {
		return store.Head{}, &store.Damage{What: store.DamagedHead, Key: name}
	}
	id, stamp, _ := strings.Cut(string(data[idOffset:]), "\x00")
	return store.Head{
		Name:     name,
		ID:       id,
		Stamp:    stamp,
		Revision: int64(binary.BigEndian.Uint64(data)),
		Untidy:   data[untidyOffset] != 0,
	}, nil
}

// openHead checks and decodes what is stored under a name.
func (s *Store) openHead(name, stored []byte) (store.Head, error) {
	data, err := s.sealer(store.DamagedHead, "").open(name, stored)
	if err != nil {
		return store.Head{}, err
	}
	return decodeHead(string(name), data)
}

// loadHead returns a head with only a name when there is no such metalake.
func (s *Store) loadHead(tx *bbolt.Tx, name string) (store.Head, error) {
	data, err := s.sealer(store.DamagedHead, "").get(tx.Bucket(headsBucket).Cursor(), []byte(name))
	if err != nil {
		return store.Head{}, err
	}
	if data == nil {
		return store.Head{Name: name}, nil
	}
	return decodeHead(name, data)
}

// rowsOf returns the bucket of a metalake's rows, which is made along with its head.
func rowsOf(tx *bbolt.Tx, head store.Head) (*bbolt.Bucket, error) {
	rows := tx.Bucket(recordsBucket).Bucket([]byte(head.ID))
	if rows == nil {
		return nil, &store.Damage{What: store.DamagedHead, Key: head.Name}
	}
	return rows, nil
}
