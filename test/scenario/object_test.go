package scenario

import (
	"fmt"
	"slices"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestNamesMatchInAnyCaseAndNormalFormAndShowAsFirstWritten(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, admin *Caller) {
		admin.Register(`TABLE lake.eu:Café."Straße.v1"`)
		is(t, admin.Object("VIEW LAKE.EU:CAFE\u0301.\"STRASSE.V1\"", "type fullName path registered"),
			`{"type": "TABLE", "fullName": "lake.eu:Café.\"Straße.v1\"", "path": ["lake", "eu", "Café", "Straße.v1"], "registered": true}`)
		admin.Refused(badInput, "quote").Object("TABLE lake.sales.orders.v1", "id")
	})
}

func TestRegisteringUpdatesOnlyWhatIsGiven(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	listed := func() []string {
		return texts(admin.Object(orders, "children { nodes { name } }").Get("children.nodes.#.name"))
	}
	admin.RegisterObjects(ref(orders, M{"comment": "all orders"}))
	counts := admin.RegisterObjects(ref(orders, columns("total decimal", "ID int")), ref(sales), ref("VIEW lake.sales.recent"))
	is(t, counts.Get("{created,updated,unchanged}"), `{"created": 1, "updated": 1, "unchanged": 1}`)
	are(t, listed(), "id", "email", "region", "total")
	is(t, admin.Object(orders, "comment"), `{"comment": "all orders"}`)
	admin.RegisterObjects(ref(orders, columns("total decimal", "id int"), M{"replaceColumns": true}))
	are(t, listed(), "total", "id")
}

func TestRegisteringIsAllOrNothing(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Allow("ann", lake, "USE_CATALOG", "USE_SCHEMA", "CREATE_TABLE")
	admin.As("ann").Refused(forbidden, "CREATE_SCHEMA").Register("TABLE lake.sales.mine", "TABLE lake.fresh.mine")
	admin.Refused(exists, "table").Register("TABLE lake.sales.fine", "VIEW lake.sales.orders")
	are(t, admin.Objects(nil, 100), "lake", "lake.sales", "lake.sales.orders")
}

func TestMirroredCatalogTakesNamesOnlyFromItsOwnersAndSyncJobs(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.RegisterObjects(ref(lake, M{"mirrored": true}))
	admin.Allow("ann", lake, "USE_CATALOG", "USE_SCHEMA", "CREATE_TABLE")
	admin.Allow("sync", lake, "MANAGE_REGISTRY")
	admin.As("ann").Refused(forbidden, "mirrored", "MANAGE_REGISTRY").Register("TABLE lake.sales.claimed")
	sync := admin.As("sync")
	sync.Register("TABLE lake.sales.synced")
	is(t, sync.Object("TABLE lake.sales.synced", "owner { name } callerOperations"), `{"owner": {"name": "admin"}, "callerOperations": ["DESCRIBE"]}`)
	sync.Refused(forbidden).RegisterObjects(ref(lake, M{"mirrored": false}))
}

func TestListsAreFilteredBeforeTheyArePagedAndCounted(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, admin *Caller) {
		var all, visible []string
		for i := range 30 {
			all = append(all, fmt.Sprintf("TABLE lake.s%d.t%02d", i%3, i))
		}
		admin.Register(all...)
		admin.Allow("ann", lake, "USE_CATALOG", "USE_SCHEMA")
		for i := 0; i < len(all); i += 4 {
			admin.Allow("ann", all[i], "SELECT_TABLE")
			visible = append(visible, all[i][len("TABLE "):])
		}
		slices.Sort(visible)
		ann := admin.As("ann")
		for _, pageSize := range []int{1, 3, 100} {
			harness.Equal(t, ann.Objects(M{"types": "TABLE"}, pageSize), visible)
		}
		is(t, ann.Query("query($m: String!) { metadataObjects(metalake: $m, filter: {types: TABLE}, first: 0) { totalCount } }", nil), `{"totalCount": 8}`)
	})
}

func TestCursorSurvivesWritesAroundIt(t *testing.T) {
	t.Parallel()
	const page = `query($m: String!, $a: String) { metadataObjects(metalake: $m, filter: {types: TABLE}, first: 2, after: $a) { nodes { name } pageInfo { endCursor } } }`
	admin := newLake(t)
	admin.Register("TABLE lake.sales.b", "TABLE lake.sales.d")
	cursor := admin.Query(page, nil).Get("pageInfo.endCursor").String()
	admin.Register("TABLE lake.sales.a", "TABLE lake.sales.e")
	are(t, texts(admin.Query(page, M{"a": cursor}).Get("nodes.#.name")), "e", "orders")
	admin.Refused(badInput, "cursor").Query(page, M{"a": "nonsense"})
	admin.Refused(overLimit, "1000").Query("query($m: String!) { metadataObjects(metalake: $m, first: 1001) { totalCount } }", nil)
}

func TestBadRepresentationFailsAlone(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	table := func(kind string, path ...string) M {
		return M{"__typename": "MetadataObject", "metalake": admin.Metalake, "kind": kind, "path": path}
	}
	answer := admin.Raw("query($r: [_Any!]!) { _entities(representations: $r) { ... on MetadataObject { name } } }", M{"r": []M{
		table("table", "lake", "sales", "orders"), table("TABLE", "nowhere", "s", "t"), table("TABLE", "lake"), table("SCHEMA", "lake", "sales"),
	}})
	is(t, answer.Get("data._entities"), `[{"name": "orders"}, null, null, {"name": "sales"}]`)
	is(t, answer.Get("errors.#.{path,extensions}"), `[{"path": ["_entities", 2], "extensions": {"code": "BAD_USER_INPUT"}}]`)
}

func TestColumnCursorFailsRatherThanSkips(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	replace := func(names ...string) {
		admin.RegisterObjects(ref(orders, columns(names...), M{"replaceColumns": true}))
	}
	replace("id", "added", "email", "region")
	cursor := admin.Object(orders, "children(first: 2) { pageInfo { endCursor } }").Get("children.pageInfo.endCursor").Raw
	replace("id", "email", "region")
	admin.Refused(conflict, "reordered").Object(orders, "children(after: "+cursor+") { totalCount }")
}
