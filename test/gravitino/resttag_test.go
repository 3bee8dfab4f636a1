package gravitino

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestAClientCanLoadItsWayToATable(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	admin.RegisterObjects(harness.Ref(orders, harness.Columns("id bigint")))
	is(t, succeeded(t, admin.Send("GET", "/api/version", nil)).Get("version.version"), `"2.0.0"`)
	harness.Equal(t, succeeded(t, rest(admin, "GET ", nil)).Get("metalake.name").String(), admin.Metalake)
	is(t, succeeded(t, rest(admin, "GET /catalogs/lake", nil)).Get("catalog.[name,type]"), `["lake", "relational"]`)
	is(t, succeeded(t, rest(admin, "GET /catalogs/lake/schemas/sales/tables/orders", nil)).Get("table.columns"),
		`[{"name": "id", "type": {"type": "external", "catalogString": "bigint"}}]`)

	admin.Allow("ann", "CATALOG lake", "USE_CATALOG")
	threw(t, rest(admin.As("ann"), "GET /catalogs/lake/schemas/sales/tables/orders", nil), "404 1003 NoSuchTableException")
	threw(t, rest(admin.As("stranger"), "GET ", nil), "404 1003 NoSuchMetalakeException")
}

func TestATagCarriesAPolicyToWhatItIsOn(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	admin.Register(orders)
	admin.CreatePolicy("archive")
	admin.CreatePolicy("hash", harness.Mask("@public", "HASH"))
	succeeded(t, rest(admin, "POST /tags", `{"name": "pii", "comment": "People"}`))
	admin.AttachToTag("pii", "hash")
	is(t, succeeded(t, rest(admin, "POST /objects/schema/lake.sales/tags", `{"tagsToAdd": ["pii"]}`)).Get("names"), `["pii"]`)
	is(t, succeeded(t, rest(admin, "GET /objects/table/lake.sales.orders/tags?details=true", nil)).Get("tags.#.[name,inherited]"), `[["pii", true]]`)

	succeeded(t, rest(admin, "PUT /tags/pii/policies/archive", `{}`))
	is(t, succeeded(t, rest(admin, "GET /tags/pii/policies", nil)).Get("names"), `["archive"]`)
	is(t, succeeded(t, rest(admin, "GET "+onOrders, nil)).Get("names"), `["archive"]`)
	threw(t, rest(admin, "DELETE /tags/pii/policies/hash", nil), "404 1003 NoSuchPolicyException")
	rest(admin, "DELETE /tags/pii/policies/archive", nil)
	are(t, admin.Effective(orders), "hash*")
}
