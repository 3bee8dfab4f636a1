package mongo_test

import (
	"fmt"
	"testing"

	"github.com/precept-gql/precept/internal/store/mongo"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/internal/store/storetest"
)

// The lease is far longer than a write takes, so this fails if a writer does not wait, or does not learn the stored lease.
func TestReaderWithALeaseSeesWhatAnotherHasAcknowledged(t *testing.T) {
	t.Parallel()
	uri := mongotest.URI(t)
	reader, err := mongo.OpenWithLease(t.Context(), uri, mongo.MaxLease/2)
	must(t, err)
	t.Cleanup(func() { must(t, reader.Close()) })
	writer := open(t, uri)
	for count := int64(1); count <= 4; count++ {
		must(t, storetest.Increment(t.Context(), writer, lake, fmt.Sprint(count)))
		wantCount(t, reader, count)
		wantCount(t, reader, count) // this one leaves a fresh lease
	}
}
