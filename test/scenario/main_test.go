// Package scenario tests the API as clients use it, against a server in the test's process.
package scenario

import (
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type (
	M      = harness.M
	Caller = harness.Caller
)

const (
	badInput  = catalog.BadInput
	conflict  = catalog.Conflict
	exists    = catalog.AlreadyExists
	forbidden = catalog.Forbidden
	notFound  = catalog.NotFound
	overLimit = catalog.LimitExceeded
)

const (
	lake   = "CATALOG lake"
	sales  = "SCHEMA lake.sales"
	email  = "COLUMN lake.sales.orders.email"
	orders = "TABLE lake.sales.orders"
)

var (
	are     = harness.Are
	is      = harness.Is
	ref     = harness.Ref
	columns = harness.Columns
	texts   = harness.Strings
)

// newLake returns the owner of a metalake that holds the table lake.sales.orders.
func newLake(t *testing.T, options ...harness.Option) *Caller {
	t.Helper()
	admin := harness.Start(t, options...).NewLake(t)
	admin.RegisterObjects(ref(orders, columns("id bigint", "email varchar", "region varchar")))
	return admin
}

// onEachStore runs a test with the owner of a newLake on each kind of store.
func onEachStore(t *testing.T, test func(*testing.T, *Caller)) {
	t.Helper()
	harness.EachStore(t, func(t *testing.T, s store.Store) { test(t, newLake(t, harness.On(s))) })
}

// reader returns a user who may read every table.
func reader(admin *Caller, name string) *Caller {
	admin.Allow(name, "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	return admin.As(name)
}

func revision(c *Caller) int64 { return c.Lake("revision").Get("revision").Int() }
