package sync

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

const visits = `CREATE SCHEMA sales; CREATE SCHEMA parts;
	CREATE TABLE sales.visits (year int, region text, email text) PARTITION BY LIST (year);
	CREATE TABLE parts.y26 PARTITION OF sales.visits FOR VALUES IN (2026) PARTITION BY LIST (region);
	CREATE TABLE parts.leaf PARTITION OF parts.y26 DEFAULT;
	INSERT INTO sales.visits VALUES (2026, 'EU', 'secret'), (2026, 'US', 'secret')`

func TestPartitionIsGovernedAsItsParentOnEveryPath(t *testing.T) {
	t.Parallel()
	s := newShop(t, harness.Start(t), visits)
	s.admin.Tag("COLUMN shop.sales.visits.email", "pii")
	s.admin.Enforce("nothing", "CATALOG shop", harness.Filter("@public", "FALSE"))
	s.admin.Enforce("eu", "SCHEMA shop.sales", harness.Filter("sam", "region = 'EU'", M{"tables": "visits"}))
	s.reads("SELECT * FROM parts.leaf", "(2026,EU,)")
	harness.Are(t, s.admin.TrinoFilters("shop/parts/leaf"), "(region = 'EU')")
	harness.Holds(t, s.admin.TrinoMasks("shop/parts/leaf", []string{"email varchar"})[0], "WHEN FALSE")
	harness.Are(t, s.admin.Effective("COLUMN shop.parts.leaf.email"), "nothing*", "eu*", "hide_pii*")
	harness.Is(t, s.admin.Object("COLUMN shop.parts.leaf.email", "effectiveTags { name source { fullName } } parent { partitionOf { name } }"),
		`{"effectiveTags": [{"name": "pii", "source": {"fullName": "shop.sales.visits.email"}}], "parent": {"partitionOf": {"name": "y26"}}}`)

	// What reaches only the partition adds to that, and cannot take from it.
	s.admin.Enforce("lax", "TABLE shop.parts.leaf", harness.Mask("sam", "NONE", M{"columns": "email"}))
	s.admin.Enforce("own", "TABLE shop.parts.leaf", harness.Mask("@public", "NULLIFY", M{"columns": "year"}))
	s.reads("SELECT * FROM parts.leaf", "(,EU,)")

	s.admin.Deny("sam", "TABLE shop.sales.visits", "SELECT_TABLE")
	harness.Holds(t, s.read("SELECT * FROM parts.leaf"), "may not read")
	harness.Are(t, s.admin.As("sam").Objects(M{"types": "TABLE"}, 1))
}

func TestDetachedPartitionKeepsItsProtection(t *testing.T) {
	t.Parallel()
	s := newShop(t, harness.Start(t), visits)
	s.admin.Tag("COLUMN shop.sales.visits.email", "pii")
	s.admin.Enforce("eu", "TABLE shop.sales.visits", harness.Filter("@public", "region = 'EU'"))
	s.after("ALTER TABLE parts.y26 DETACH PARTITION parts.leaf; ALTER TABLE parts.leaf RENAME email TO mail", 0)
	harness.Is(t, s.admin.Object("TABLE shop.parts.leaf", "partitionOf { name }"), `{"partitionOf": null}`)
	s.reads("SELECT * FROM parts.leaf", "(2026,EU,)")
}

func TestOwnerCannotOpenDataByWhatTheySayOfIt(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	admin.RegisterObjects(harness.Ref("TABLE c.s.part", M{"partitionOf": "c.s.whole"}), harness.Ref("TABLE c.s.whole"), harness.Ref("VIEW c.s.v"))
	admin.Enforce("few", "TABLE c.s.whole", harness.Filter("@public", "id < 5"))
	admin.RegisterObjects(harness.Ref("TABLE c.parts.far", M{"partitionOf": "c.guarded.whole"}), harness.Ref("TABLE c.guarded.whole"))
	admin.Enforce("inherited", "SCHEMA c.guarded", harness.Filter("@public", "id < 5"))
	admin.Mutate("syncMetadataObjects", M{"catalog": "c", "objects": M{"type": "VIEW", "path": []string{"s", "synced"}}})
	admin.Give("CATALOG c", "olga")
	olga := admin.As("olga").Refused(catalog.Forbidden, "ENFORCE_POLICY")
	olga.RegisterObjects(harness.Ref("TABLE c.s.part", M{"partitionOf": ""}))
	olga.Rename("TABLE c.s.part", "c.s.free")
	olga.Drop("SCHEMA c.parts")
	olga.Drop("TABLE c.guarded.whole")
	olga.Drop("VIEW c.s.synced")
	olga.RegisterObjects(harness.Ref("VIEW c.s.v", M{"trusted": true}))
	olga.RegisterObjects(harness.Ref("VIEW c.s.v", M{"dependsOn": []string{}}))
	olga.RegisterObjects(harness.Ref("TABLE c.s.v", M{"correctType": true}))
	olga.Mutate("syncMetadataObjects", M{"catalog": "c"})
	admin.Allow("job", "METALAKE", "MANAGE_REGISTRY")
	admin.As("job").Refused(catalog.Forbidden, "ENFORCE_POLICY").RegisterObjects(harness.Ref("VIEW c.s.v", M{"trusted": true}))
	admin.Refused(catalog.LimitExceeded, "partition of itself").RegisterObjects(harness.Ref("TABLE c.s.whole", M{"partitionOf": "c.s.part"}))
}

func TestViewIsReadOnlyIfAllThatItReadsIsKnownAndOpen(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	s.after(`CREATE TABLE sales.regions AS SELECT 'EU'::text AS code; CREATE VIEW sales.codes AS TABLE sales.regions;
		CREATE MATERIALIZED VIEW sales.copied AS SELECT email FROM sales.people; CREATE VIEW sales.deep AS SELECT count(*) FROM sales.copied;
		CREATE FUNCTION peek() RETURNS text LANGUAGE sql AS 'SELECT max(email) FROM sales.people'; CREATE VIEW sales.called AS SELECT peek();
		CREATE VIEW sales.dumped AS SELECT query_to_xml('TABLE sales.people', true, true, '');
		CREATE VIEW sales.counted AS SELECT stavalues1::text FROM pg_statistic`, 0)
	s.reads("SELECT * FROM codes", "(EU)")
	s.reads("SELECT * FROM deep", "refused: view shop.sales.deep reads table shop.sales.people, which is restricted for sam, and the view is not trusted")
	for _, view := range []string{"called", "dumped", "counted"} {
		harness.Holds(t, s.read("SELECT * FROM "+view), "not all that view shop.sales."+view+" reads is known")
	}
	harness.Holds(t, s.admin.As("sam").Ask("dataAccess", M{"table": "shop.sales.deep"}, "notices").Raw, "shop.sales.people, which is restricted")
	harness.Is(t, s.admin.Object("VIEW shop.sales.deep", "trusted dependsOn { name }"), `{"trusted": false, "dependsOn": [{"name": "copied"}]}`)

	s.admin.RegisterObjects(harness.Ref("VIEW shop.sales.deep", M{"trusted": true}))
	s.after("", 0)
	s.reads("SELECT * FROM deep", "(2)")
	harness.Holds(t, s.after("DROP VIEW sales.deep; CREATE VIEW sales.deep AS TABLE sales.copied", 3), "no longer trusted")
	harness.Holds(t, s.read("SELECT * FROM deep"), "refused")
}

func TestMaskOnAFieldClosesItsColumn(t *testing.T) {
	t.Parallel()
	s := newShop(t, harness.Start(t), `CREATE SCHEMA sales; CREATE TYPE contact AS (name text, phone text);
		CREATE TABLE sales.orders (id int, buyer contact, seller contact, others contact[]);
		INSERT INTO sales.orders VALUES (1, '(a,secret)', '(b,open)', '{"(c,secret)"}')`)
	s.admin.Tag(`COLUMN shop.sales.orders."buyer.phone"`, "pii")
	s.admin.Enforce("by_pattern", "CATALOG shop", harness.Mask("@public", "HASH", M{"columns": "others.p*"}))
	s.reads("SELECT * FROM orders", `(1,,"(b,open)",)`)
	harness.Holds(t, s.admin.TrinoMasks("shop/sales/orders", []string{"buyer row(name varchar, phone varchar)"})[0], "WHEN FALSE")
	s.after("ALTER TYPE contact RENAME ATTRIBUTE name TO called; ALTER TABLE sales.orders RENAME buyer TO customer", 0)
	s.reads("SELECT customer FROM orders", "()")
}

func TestPartitionThatCameBeforeItsTableIsLinkedLater(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	harness.Holds(t, s.after(strings.Replace(visits, "CREATE SCHEMA sales;", "", 1), 0, "--schema", "parts"), "a table that is not registered")
	s.after("", 0, "--schema", "sales")
	s.admin.Tag("COLUMN shop.sales.visits.email", "pii")
	s.after("", 0)
	s.reads("SELECT email FROM parts.leaf", "() ()")
}

func TestViewDoesNotOpenThroughWhatHappensAroundIt(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	s.after(`CREATE VIEW sales.below AS SELECT region AS x FROM sales.people; CREATE VIEW sales.above AS TABLE sales.below;
		CREATE VIEW sales.mails AS SELECT email FROM sales.people`, 0)
	s.admin.RegisterObjects(harness.Ref("VIEW shop.sales.above", M{"trusted": true}))
	harness.Holds(t, s.after("CREATE OR REPLACE VIEW sales.below AS SELECT email AS x FROM sales.people", 3), "above has changed, and is no longer trusted")
	harness.Holds(t, s.admin.Lake("changes(afterRevision: 0) { items { nodes { after } } }").Raw, "no longer trusted")

	stale := saved(t, "manifest.json", `{"nodes": {"m": {"resource_type": "model", "database": "shop", "schema": "sales", "alias": "mails", "config": {"materialized": "table"}},
		"n": {"resource_type": "model", "database": "shop", "schema": "sales", "alias": "macro", "config": {"materialized": "view"},
			"raw_code": "select email from {{ target.schema }}.people"}}}`)
	s.admin.Run(t, "sync", filepath.Dir(stale)).Succeeded(t)
	harness.Holds(t, s.read("SELECT * FROM mails"), "refused")
	harness.Holds(t, s.read("SELECT * FROM macro"), "refused")

	harness.Holds(t, s.after("DROP VIEW sales.mails; CREATE TABLE sales.mails AS SELECT email FROM sales.people", 3, "--tag-new", "unreviewed"), "mails was a view")
	s.reads("SELECT * FROM mails", "() ()")
}
