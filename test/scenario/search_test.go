package scenario

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestSearchGoesByNameInSmallAndLargeCatalogs(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("VIEW lake.a.Orders_eu", "TABLE other.s.order", "SCHEMA lake.ordering", "TABLE lake.a.reorders")
	admin.Allow("ann", lake, "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	check := func() {
		t.Helper()
		for _, pageSize := range []int{1, 100} {
			are(t, admin.Objects(M{"search": "ORDER"}, pageSize), "other.s.order", "lake.ordering", "lake.sales.orders", "lake.a.Orders_eu")
			are(t, admin.Objects(M{"search": "orders", "under": ref(lake), "types": "VIEW"}, pageSize), "lake.a.Orders_eu")
			are(t, admin.As("ann").Objects(M{"search": "order"}, pageSize), "lake.ordering", "lake.sales.orders")
			are(t, admin.Objects(M{"search": "lake", "under": ref(lake)}, pageSize))
			are(t, admin.Objects(M{"search": "em", "types": "COLUMN"}, pageSize), "lake.sales.orders.email")
			are(t, admin.Objects(M{"search": "order\x1f"}, pageSize))
		}
	}
	check()
	admin.RegisterTables("lake", 2500)
	check()
	harness.Equal(t, len(admin.Objects(M{"search": "t1"}, 400)), 1111)
	harness.Equal(t, len(admin.Objects(M{"search": "t", "under": ref("SCHEMA lake.s2")}, 400)), 500)
	harness.Equal(t, len(admin.As("ann").Objects(M{"search": "t"}, 1000)), 2500)
}

func TestPolicyTypesFindsWhatEnabledReadablePoliciesReach(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("TABLE lake.hr.pay", "TABLE lake.hr.staff", "TABLE other.s.t")
	admin.CreateTag("hot")
	compaction := M{"content": M{"icebergCompaction": M{}}}
	admin.CreatePolicy("nightly", compaction)
	admin.CreatePolicy("paused", compaction, M{"enabled": false})
	admin.CreatePolicy("custom")
	admin.Attach(sales, "nightly")
	admin.Attach("CATALOG other", "paused", "custom")
	admin.AttachToTag("hot=yes", "nightly")
	admin.Tag("SCHEMA lake.hr", "hot=yes")
	admin.Tag("TABLE lake.hr.pay", "hot=no")

	filter := M{"types": "TABLE", "policyTypes": "SYSTEM_ICEBERG_COMPACTION"}
	are(t, admin.Objects(filter, 1), "lake.hr.staff", "lake.sales.orders")
	are(t, reader(admin, "ann").Objects(filter, 1))
}
