package bolt

import (
	"encoding/binary"
	"fmt"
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

func decodeHead(name string, data []byte) (store.Head, error) {
	if len(data) <= idOffset {
		return store.Head{}, fmt.Errorf("the stored head of metalake %q is damaged; "+
			"move the two .db files aside, keep token.key, and run `precept restore` with the latest backup", name)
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

// loadHead returns a head with only a name when there is no such metalake.
func loadHead(tx *bbolt.Tx, name string) (store.Head, error) {
	data := tx.Bucket(headsBucket).Get([]byte(name))
	if data == nil {
		return store.Head{Name: name}, nil
	}
	return decodeHead(name, data)
}
