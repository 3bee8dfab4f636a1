//go:build warehouse

package backup

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// Run with: go test -tags warehouse -run Warehouse -v ./test/backup
func TestWarehouseGoesToMongoDBAndBackWithTheSameAnswers(t *testing.T) {
	first := harness.Serve(t)
	admin := first.Caller(t, "warehouse", harness.Admin)
	admin.FillWarehouse(t)
	want := admin.Digests(t)
	moveAndBack(t, first, func(server *harness.Process) {
		harness.Equal(t, server.Caller(t, "warehouse", harness.Admin).Digests(t), want)
	})
}
