package scenario

import (
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestMovedObjectKeepsWhatHangsOnItAndInheritsAnew(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, admin *Caller) {
		admin.Register("SCHEMA lake.archive")
		for name, target := range map[string]string{"own": orders, "old": sales, "new": "SCHEMA lake.archive"} {
			admin.CreatePolicy(name)
			admin.Attach(target, name)
		}
		admin.Allow("ann", lake, "USE_CATALOG", "USE_SCHEMA")
		admin.Allow("ann", orders, "SELECT_TABLE")
		id := admin.Object(orders, "id").Raw

		admin.Rename(orders, "LAKE.Archive.orders_2025")
		are(t, admin.Effective("TABLE lake.archive.orders_2025"), "own", "new*")
		is(t, admin.Object("TABLE lake.archive.orders_2025", "id"), id)
		are(t, admin.As("ann").Objects(M{"types": "TABLE"}, 10), "lake.archive.orders_2025")
		admin.Register(orders)
		are(t, admin.Effective(orders), "old*")
		harness.Equal(t, admin.As("ann").Sees(orders), false)
	})
}

func TestImpossibleMovesAreRefused(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("VIEW lake.sales.recent", "SCHEMA other.sales", "SCHEMA lake.sales:eu:north", "SCHEMA lake."+strings.Repeat("d:", 13)+"d")
	admin.Refused(exists).Rename(orders, "lake.sales.RECENT")
	admin.Refused(exists).Rename(email, "lake.sales.orders.ID")
	admin.Refused(badInput, "catalog").Rename(orders, "other.sales.orders")
	admin.Refused(badInput, "table").Rename(email, "lake.sales.recent.email")
	admin.Refused(badInput, "itself").Rename(sales, "lake.sales:eu:sales")
	admin.Refused(notFound, "schema lake.nowhere").Rename(orders, "lake.nowhere.orders")
	admin.Refused(overLimit, "16 levels").Rename(sales, "lake."+strings.Repeat("d:", 14)+"sales")
	admin.Rename(sales, "lake."+strings.Repeat("d:", 13)+"sales")
}

func TestSyncJobOfACatalogCannotDropTheCatalog(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Allow("sync", lake, "MANAGE_REGISTRY")
	sync := admin.As("sync")
	sync.Refused(conflict, "cascade").Mutate("dropMetadataObject", M{"object": ref(sales)})
	sync.Drop(sales)
	sync.Refused(forbidden).Drop(lake)
	admin.Allow("sync", "METALAKE", "MANAGE_REGISTRY")
	sync.Drop(lake)
}

func TestOnlyAnOwnerChangesAViewsSecurityMode(t *testing.T) {
	t.Parallel()
	const view = "VIEW lake.sales.recent"
	admin := newLake(t)
	admin.RegisterObjects(ref(view, M{"securityMode": "INVOKER"}))
	admin.Allow("ann", lake, "USE_CATALOG", "USE_SCHEMA", "ALTER_VIEW")
	ann := admin.As("ann")
	ann.RegisterObjects(ref(view, M{"comment": "mine", "securityMode": "INVOKER"}))
	ann.Refused(forbidden).RegisterObjects(ref(view, M{"securityMode": "DEFINER"}))
	admin.Give(view, "ann")
	ann.RegisterObjects(ref(view, M{"securityMode": "DEFINER"}))
	is(t, ann.Object(view, "securityMode"), `{"securityMode": "DEFINER"}`)
}

func TestRenameAndDropTakeTheSameCommandsWhateverLiesBelow(t *testing.T) {
	t.Parallel()
	s, counter := mongotest.OpenCounting(t)
	admin := harness.Start(t, harness.On(harness.Unswept{Store: s})).NewLake(t)
	admin.RegisterTables("small", 1)
	admin.RegisterTables("large", 2000)
	commands := func(name string) []string {
		counter.Reset()
		admin.Rename("CATALOG "+name, name+"_old")
		admin.Drop("CATALOG " + name + "_old")
		return counter.Commands()
	}
	harness.Equal(t, commands("large"), commands("small"))
}

func TestSyncJobCannotMoveAnObjectIntoItsOwnReach(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("SCHEMA lake.open", "SCHEMA lake.closed:inner")
	admin.Allow("sync", lake, "MANAGE_REGISTRY", "USE_CATALOG", "USE_SCHEMA")
	admin.Allow("@public", "SCHEMA lake.open", "SELECT_TABLE")
	sync := admin.As("sync")
	sync.Refused(forbidden, "would give you rights").Rename(orders, "lake.open.orders")
	sync.Refused(forbidden, "would give you rights").Rename(sales, "lake.open:sales")
	sync.Rename(orders, "lake.closed:inner.orders")

	admin.Allow("sync", "TABLE lake.closed:inner.orders", "SELECT_TABLE")
	admin.Deny("sync", "SCHEMA lake.closed", "SELECT_TABLE")
	sync.Refused(forbidden, "would give you rights").Rename("SCHEMA lake.closed:inner", "lake.inner")
}
