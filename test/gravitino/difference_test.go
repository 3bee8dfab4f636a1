package gravitino

import (
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

// These are the claims of docs/gravitino.md that no numbered scenario shows.
func TestFurtherDifferences(t *testing.T) {
	t.Parallel()
	play(t, []scenario{
		{"an unregistered table inherits", func(t *testing.T, admin *Caller) {
			admin.Attach(lake, "archive")
			are(t, admin.Effective("TABLE lake.hr.staff"), "archive*")
		}},
		{"letter case never matters", func(t *testing.T, admin *Caller) {
			admin.Attach("TABLE LAKE.Sales.ORDERS", "Archive")
			are(t, admin.Effective(orders), "archive")
			admin.CreateTag("pii")
			admin.Refused(exists).CreateTag("PII")
			admin.Mutate("createMetalakeRole", M{"name": "analyst"})
			admin.Refused(exists).Mutate("createMetalakeRole", M{"name": "Analyst"})
		}},
		{"a quoted name may hold a dot", func(t *testing.T, admin *Caller) {
			const topic = `TOPIC kafka.main."orders.v1"`
			admin.Register(topic)
			is(t, admin.Object(topic, "registered path"), `{"registered": true, "path": ["kafka", "main", "orders.v1"]}`)
		}},
		{"a schema is renamed and moved", func(t *testing.T, admin *Caller) {
			admin.Register("SCHEMA lake.eu")
			admin.Rename(sales, "lake.eu:retail")
			are(t, admin.Objects(M{"types": "TABLE"}, 10), "lake.eu:retail.orders")
		}},
		{"an inherited policy is detached only at its source", func(_ *testing.T, admin *Caller) {
			admin.Attach(lake, "archive")
			admin.Refused(catalog.Conflict, "from catalog lake").Detach(orders, "archive")
		}},
		{"views and functions carry policies", func(t *testing.T, admin *Caller) {
			for _, target := range []string{"VIEW lake.sales.daily", "FUNCTION lake.sales.vat"} {
				admin.Register(target)
				admin.Attach(target, "archive")
				are(t, admin.Effective(target), "archive")
			}
		}},
		{"policies of tags and of objects arrive together, nearest and highest first", func(t *testing.T, admin *Caller) {
			admin.CreatePolicy("urgent", M{"priority": 1})
			admin.CreateTag("pii")
			admin.AttachToTag("pii", "backup")
			admin.Tag(sales, "pii")
			admin.Attach(lake, "archive", "urgent")
			admin.Attach(orders, "cleanup")
			are(t, admin.Effective(orders), "cleanup", "backup*", "urgent*", "archive*")
		}},
		{"a policy cannot take another's name", func(_ *testing.T, admin *Caller) {
			admin.Refused(exists, "backup").Mutate("updatePolicy", M{"name": "archive", "newName": "backup"})
		}},
		{"an update from a stale version is refused", func(_ *testing.T, admin *Caller) {
			admin.Mutate("updatePolicy", M{"name": "archive", "priority": 5, "expectedVersion": 1})
			admin.Refused(catalog.Conflict, "version 2").Mutate("updatePolicy", M{"name": "archive", "priority": 7, "expectedVersion": 1})
		}},
		{"a tag has one value on an object, and is refused as a policy is", func(t *testing.T, admin *Caller) {
			admin.CreateTag("domain")
			admin.Tag(sales, "domain=retail")
			admin.Tag(sales, "domain=finance")
			is(t, admin.Object(orders, "effectiveTags { value }"), `{"effectiveTags": [{"value": "finance"}]}`)
			admin.Refused(notFound, "domian").Tag(sales, "domian")
			admin.Refused(catalog.Conflict, "from schema lake.sales").Untag(orders, "domain")
		}},
		{"a caller needs a token, and no entry as a user", func(t *testing.T, admin *Caller) {
			admin.WithToken("").Refused(catalog.Unauthenticated).Object(lake, "name")
			admin.Allow("@analysts", lake, "USE_CATALOG")
			is(t, admin.As("ann", "analysts").Object(lake, "name"), `{"name": "lake"}`)
		}},
		{"reading a policy or tag takes no right to apply it", func(t *testing.T, admin *Caller) {
			admin.CreateTag("pii")
			admin.Allow("ann", "METALAKE", "VIEW_POLICY", "VIEW_TAG")
			admin.Allow("bob", "METALAKE", "VIEW_AUDIT")
			for _, reader := range []*Caller{admin.As("ann"), admin.As("bob")} {
				are(t, policies(reader), "archive", "backup", "cleanup")
				is(t, reader.Lake(`tag(name: "pii") { name }`), `{"tag": {"name": "pii"}}`)
				reader.Refused(forbidden).AttachToTag("pii", "archive")
			}
		}},
		{"ALTER_VIEW alters a view, and neither drops nor renames it", func(t *testing.T, admin *Caller) {
			const daily = "VIEW lake.sales.daily"
			admin.Register(daily)
			admin.Allow("ann", lake, "USE_CATALOG", "USE_SCHEMA", "ALTER_VIEW")
			ann := admin.As("ann")
			is(t, ann.RegisterObjects(harness.Ref(daily, harness.Columns("total decimal"))).Get("updated"), "1")
			ann.Refused(forbidden).Drop(daily)
			ann.Refused(forbidden).Rename(daily, "lake.sales.nightly")
		}},
	}, threePolicies)
}
