package bolt

import (
	"encoding/binary"
	"fmt"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store"
)

// A stored head is the revision in eight bytes, a byte for Untidy, and the id.
const (
	untidyOffset = 8
	idOffset     = 9
)

func encodeHead(head store.Head) []byte {
	data := make([]byte, idOffset, idOffset+len(head.ID))
	binary.BigEndian.PutUint64(data, uint64(head.Revision))
	if head.Untidy {
		data[untidyOffset] = 1
	}
	return append(data, head.ID...)
}

func decodeHead(name string, data []byte) (store.Head, error) {
	if len(data) <= idOffset {
		return store.Head{}, fmt.Errorf("the stored head of metalake %q is damaged; restore the data directory from a backup", name)
	}
	return store.Head{
		Name:     name,
		ID:       string(data[idOffset:]),
		Revision: int64(binary.BigEndian.Uint64(data)),
		Untidy:   data[untidyOffset] != 0,
	}, nil
}

// loadHead returns a head with only a name when there is no such metalake.
func loadHead(tx *bbolt.Tx, name string) (store.Head, error) {
	data := tx.Bucket(headsBucket).Get([]byte(name))
	if data == nil {
		return store.Head{Name: name}, nil
	}
	return decodeHead(name, data)
}
