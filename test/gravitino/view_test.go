package gravitino

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestViewPermissions(t *testing.T) {
	t.Parallel()
	const daily, weekly = "VIEW lake.sales.daily", "VIEW lake.sales.weekly"
	views := func(c *Caller) []string { return c.Objects(M{"types": "VIEW"}, 10) }
	owner := func(c *Caller, target string) string {
		return c.Object(target, "owner { name }").Get("owner.name").String()
	}
	play(t, []scenario{
		{"49 CREATE_VIEW creates a view that its creator owns", func(t *testing.T, admin *Caller) {
			const monthly = "VIEW lake.sales.monthly"
			ann := admin.As("ann")
			ann.Refused(forbidden, "CREATE_VIEW").Register(monthly)
			admin.Allow("ann", sales, "CREATE_VIEW")
			ann.Register(monthly)
			harness.Equal(t, owner(admin, monthly), "ann")
		}},
		{"50 SELECT_VIEW neither drops, alters nor renames", func(t *testing.T, admin *Caller) {
			admin.Allow("ann", daily, "SELECT_VIEW")
			ann := admin.As("ann")
			ann.Refused(forbidden).Drop(daily)
			ann.Refused(forbidden, "ALTER_VIEW").RegisterObjects(harness.Ref(daily, harness.Columns("total decimal")))
			ann.Refused(forbidden).Rename(daily, "lake.sales.nightly")
			are(t, views(ann), "lake.sales.daily")
		}},
		// Gravitino: forbidden.
		{"51 a denial on a view hides it though its schema allows it", func(t *testing.T, admin *Caller) {
			admin.Allow("ann", sales, "SELECT_VIEW")
			admin.Deny("ann", daily, "SELECT_VIEW")
			ann := admin.As("ann")
			is(t, ann.Object(daily, "name"), "null")
			is(t, ann.Object(weekly, "name"), `{"name": "weekly"}`)
		}},
		{"52 a list of views grows with what the caller owns", func(t *testing.T, admin *Caller) {
			ann := admin.As("ann")
			are(t, views(ann))
			admin.Give(daily, "ann")
			are(t, views(ann), "lake.sales.daily")
			admin.Give(sales, "ann")
			are(t, views(ann), "lake.sales.daily", "lake.sales.weekly")
		}},
		{"53 the owner of a view or of its schema drops it", func(t *testing.T, admin *Caller) {
			ann := admin.As("ann")
			admin.Give(daily, "ann")
			ann.Drop(daily)
			are(t, views(admin), "lake.sales.weekly")
			admin.Give(sales, "ann")
			ann.Drop(weekly)
			are(t, views(admin))
		}},
		{"54 a move takes CREATE_VIEW at the destination and keeps the owner", func(t *testing.T, admin *Caller) {
			const reports = "SCHEMA lake.reports"
			admin.Register(reports)
			admin.Allow("ann", reports, "USE_SCHEMA")
			admin.Give(daily, "ann")
			ann := admin.As("ann")
			ann.Refused(forbidden, "CREATE_VIEW").Rename(daily, "lake.reports.daily")
			admin.Allow("ann", reports, "CREATE_VIEW")
			ann.Rename(daily, "lake.reports.daily")
			are(t, views(admin), "lake.reports.daily", "lake.sales.weekly")
			harness.Equal(t, owner(admin, "VIEW lake.reports.daily"), "ann")
		}},
		{"55 CREATE_VIEW reaches into a nested schema", func(t *testing.T, admin *Caller) {
			const nested = "VIEW lake.sales:eu.daily"
			admin.Register("SCHEMA lake.sales:eu")
			admin.Allow("ann", sales, "CREATE_VIEW")
			admin.As("ann").Register(nested)
			harness.Equal(t, owner(admin, nested), "ann")
		}},
	}, func(admin *Caller) {
		admin.Register(daily, weekly)
		admin.Allow("ann", lake, "USE_CATALOG")
		admin.Allow("ann", sales, "USE_SCHEMA")
	})
}
