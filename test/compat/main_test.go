// Package compat tests the routes for Trino and Polaris.
package compat

import (
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type (
	M      = harness.M
	Caller = harness.Caller
)

const (
	lake   = "CATALOG lake"
	sales  = "SCHEMA lake.sales"
	orders = "TABLE lake.sales.orders"
	email  = "COLUMN lake.sales.orders.email"

	ordersName = "lake/sales/orders"
)

var (
	are    = harness.Are
	mask   = harness.Mask
	filter = harness.Filter
)

// newLake returns the owner of a metalake in which everyone may read the table lake.sales.orders.
func newLake(t *testing.T, options ...harness.Option) *Caller {
	t.Helper()
	admin := harness.Start(t, options...).NewLake(t)
	admin.RegisterObjects(harness.Ref(orders, harness.Columns("id bigint", "email varchar", "region varchar")))
	admin.Allow("@public", lake, "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	return admin
}

func table(name string, more ...M) M { return M{"table": harness.TrinoTable(name, more...)} }

func trino(c *Caller, operation string, resource M, groups ...string) bool {
	action := M{"operation": operation, "resource": resource, "targetResource": table("lake/sales/renamed")}
	return c.Engine("trino/allow", harness.TrinoInput(action, groups...)).Bool()
}

func selects(c *Caller, name string, columns ...string) bool {
	return trino(c, "SelectFromColumns", table(name, M{"columns": append([]string{}, columns...)}))
}

// entity returns something of Polaris's, given as a type and its names with slashes between them.
func entity(target string) M {
	entityType, name, _ := strings.Cut(target, " ")
	names, parents := strings.Split(name, "/"), []M{{"type": "ROOT", "name": "root_container"}}
	for i, parent := range names[:len(names)-1] {
		parents = append(parents, M{"type": map[bool]string{true: "CATALOG", false: "NAMESPACE"}[i == 0], "name": parent})
	}
	return M{"type": entityType, "name": names[len(names)-1], "parents": parents}
}

func polarisInput(action, target, secondary string, roles ...string) M {
	resource := M{"targets": []M{entity(target)}}
	if secondary != "" {
		resource["secondaries"] = []M{entity(secondary)}
	}
	return M{"input": M{"actor": M{"principal": "sam", "roles": roles}, "action": action, "resource": resource, "context": M{"request_id": "1"}}}
}

func polaris(c *Caller, action, target string, roles ...string) bool {
	return c.Engine("polaris/allow", polarisInput(action, target, "NAMESPACE lake/sales", roles...)).Get("allow").Bool()
}

// holds fails the test unless each claim is true.
func holds(t *testing.T, claims ...bool) {
	t.Helper()
	for i, claim := range claims {
		if !claim {
			t.Errorf("claim %d is false", i+1)
		}
	}
}
