package mongo

import (
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/precept-gql/precept/internal/store"
)

// checksum is what the field "sum" of a head, a record or a log entry holds.
func checksum(metalakeID, key string, value []byte) int64 {
	return int64(store.Checksum(store.KeyChecksum(metalakeID, []byte(key)), value))
}

// unseal returns the value of a document, and whether it is the one that was stored under that key.
func unseal(metalakeID, key string, document bson.Raw) (value []byte, whole bool) {
	text, isText := document.Lookup("v").StringValueOK()
	sum, hasSum := document.Lookup("sum").AsInt64OK()
	value = []byte(text)
	return value, isText && hasSum && sum == checksum(metalakeID, key, value)
}
