package sync

import (
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

const maskedPeople = "(1,EU,,a) (2,US,,b)"

func TestNothingDiffersSoThereIsNoRevision(t *testing.T) {
	t.Parallel()
	harness.EachStore(t, func(t *testing.T, on store.Store) {
		s := newShop(t, harness.Start(t, harness.On(on)), people+`CREATE DOMAIN mail AS varchar(40); CREATE TABLE sales.t (a mail);
			COMMENT ON COLUMN sales.t.a IS 'where to write'; CREATE VIEW sales.v AS SELECT * FROM sales.t`)
		harness.Is(t, s.admin.Object("COLUMN shop.sales.t.a", "dataType comment mirrored"), `{"dataType": "character varying(40)", "comment": "where to write", "mirrored": true}`)
		revision := s.admin.Lake("revision").Raw
		harness.Holds(t, s.after("", 0), "Nothing to change")
		harness.Holds(t, s.after("CREATE TABLE sales.more (id int)", 0, "--dry-run"), "+ table shop.sales.more", "dry run")
		harness.Equal(t, s.admin.Lake("revision").Raw, revision)

		// What someone changes in the registry is put right.
		s.admin.Drop("COLUMN shop.sales.people.note")
		s.admin.Drop("TABLE shop.sales.t")
		s.after("", 0)
		s.reads("SELECT * FROM v", "")
		harness.Is(t, s.admin.Object("COLUMN shop.sales.people.note", "registered"), `{"registered": true}`)
	})
}

func TestWhatIsNewIsTaggedButNotInTheFirstSync(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	s.after("ALTER TABLE sales.people ADD spare text DEFAULT 'secret'; CREATE TABLE sales.copy AS SELECT email FROM sales.people", 0, "--tag-new", "unreviewed")
	s.reads("SELECT region, spare FROM people", "(EU,) (US,)")
	s.reads("SELECT * FROM copy", "() ()")
	s.sync(s.job, "--tag-new", "unreviewed").Failed(t, `tag "unreviewed"`)

	s.admin.Run(t, "sync", s.url, "--catalog", "again", "--tag-new", "unreviewed").Succeeded(t)
	harness.Is(t, s.admin.Object("TABLE again.sales.copy", "effectiveTags { name }"), `{"effectiveTags": []}`)
}

func TestRenamesKeepWhatTheyCarry(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	id := s.admin.Object("COLUMN shop.sales.people.email", "id").Raw
	s.after("ALTER TABLE sales.people RENAME email TO mail; ALTER TABLE sales.people RENAME TO persons; ALTER SCHEMA sales RENAME TO crm", 0)
	harness.Equal(t, s.admin.Object("COLUMN shop.crm.persons.mail", "id").Raw, id)
	harness.Are(t, s.admin.Objects(M{"types": []string{"SCHEMA", "TABLE"}}, 10), "shop.crm", "shop.crm.persons", "shop.public")
	s.reads("SELECT * FROM crm.persons", maskedPeople)
}

func TestChangeThatLiftsProtectionIsNamed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		on      string
		content M
		change  string
		words   string
	}{
		"a table's pattern":  {"CATALOG shop", harness.Mask("@public", "HASH", M{"tables": "peo*"}), "ALTER TABLE sales.people RENAME TO folk", "shop.sales.folk, which was shop.sales.people"},
		"a column's pattern": {"CATALOG shop", harness.Mask("@public", "HASH", M{"columns": "note"}), "ALTER TABLE sales.people RENAME note TO memo", `no longer covers its column "memo"`},
		"a schema's pattern": {"CATALOG shop", harness.Mask("@public", "HASH", M{"schemas": "sales"}), "ALTER SCHEMA sales RENAME TO crm", "shop.crm.people"},
		"a rebuilt table": {"CATALOG shop", harness.Mask("@public", "HASH", M{"columns": "note"}), `CREATE TABLE sales.next AS
			SELECT id, email, note AS memo FROM sales.people; DROP TABLE sales.people; ALTER TABLE sales.next RENAME TO people`, "people.note is gone"},
		"a move":            {"SCHEMA shop.sales", harness.Filter("@public", "id = 1"), "ALTER TABLE sales.people SET SCHEMA public", "no longer covers its rows"},
		"a filter's column": {"SCHEMA shop.sales", harness.Filter("@public", "region = 'EU'"), "ALTER TABLE sales.people RENAME region TO area", `may refer to its column "region"`},
		"a new parent": {"CATALOG shop", M{}, `CREATE TABLE sales.everyone (LIKE sales.people) PARTITION BY RANGE (id);
			ALTER TABLE sales.everyone ATTACH PARTITION sales.people DEFAULT`, "read through table shop.sales.everyone"},
	} {
		t.Run(name, func(t *testing.T) {
			s := withPeople(t)
			s.admin.Enforce("strict", c.on, c.content)
			harness.Holds(t, s.after(c.change, 3), "Alarm:", c.words)
			s.after("", 0)
		})
	}
}

func TestSwappedNamesBothKeepTheirProtection(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	s.admin.Enforce("first", "TABLE shop.sales.people", harness.Filter("@public", "id = 1"))
	s.admin.Deny("eve", "TABLE shop.sales.people", "SELECT_TABLE")
	s.admin.Allow("eve", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	s.after(`CREATE TABLE sales.next AS TABLE sales.people; ALTER TABLE sales.people RENAME email TO mail;
		ALTER TABLE sales.people RENAME TO old; ALTER TABLE sales.next RENAME TO people`, 0)
	for _, table := range []string{"people", "old"} {
		s.reads("SELECT * FROM "+table, "(1,EU,,a)")
		harness.Is(t, s.admin.As("eve").Ask("dataAccess", M{"table": "shop.sales." + table}, "allowed"), `{"allowed": false}`)
	}
	s.after("ALTER TABLE sales.old RENAME mail TO x; ALTER TABLE sales.old RENAME note TO mail; ALTER TABLE sales.old RENAME x TO note", 0)
	s.reads("SELECT * FROM old", "(1,EU,,)")
}

func TestWhatIsGoneIsDroppedUnlessItCarriesSomething(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	s.after("CREATE TABLE public.bare (id int); CREATE TABLE public.stays (id int)", 0)
	harness.Holds(t, s.after("DROP TABLE public.bare; ALTER TABLE sales.people DROP note, DROP email", 3), "- table shop.public.bare", "people.email is gone")
	s.reads("SELECT * FROM people", "(1,EU) (2,US)")
	harness.Holds(t, s.after("", 0), "people.email is still missing", "Nothing to change")

	harness.Holds(t, s.after("DROP SCHEMA sales CASCADE", 3), "table shop.sales.people is gone", "schema shop.sales is gone")
	harness.Is(t, s.admin.Object("TABLE shop.sales.people", "missing"), `{"missing": true}`)
	s.after(people, 0)
	s.reads("SELECT * FROM people", maskedPeople)
	s.after("DROP SCHEMA sales CASCADE", 0, "--prune")
	harness.Are(t, s.admin.Objects(M{"types": []string{"SCHEMA", "TABLE"}}, 10), "shop.public", "shop.public.stays")

	harness.Holds(t, s.after("DROP TABLE public.stays", 1, "--prune"), "shows no table", "nothing was changed")
}

func TestOtherSchemasAreLeftAlone(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	s.after("DROP TABLE sales.people; CREATE TABLE public.t (id int); CREATE SCHEMA made; COMMENT ON SCHEMA made IS 'Made by precept push.'", 0, "--schema", "pub*", "--schema", "made")
	harness.Are(t, s.admin.Objects(M{"types": []string{"SCHEMA", "TABLE"}}, 10), "shop.public", "shop.public.t", "shop.sales", "shop.sales.people")
}

func TestCorrectedTypeKeepsItsDenials(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	s.admin.Deny("sam", "TABLE shop.sales.people", "SELECT_TABLE")
	s.after("DROP TABLE sales.people; CREATE VIEW sales.people AS SELECT 1 AS id, 'secret'::text AS email", 0)
	harness.Are(t, s.admin.Objects(M{"types": "VIEW"}, 10), "shop.sales.people")
	harness.Holds(t, s.read("SELECT * FROM people"), "refused", "may not read")
}

func TestAnotherDatabasesIdentitiesMeanNothing(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	restored := newShop(t, s.admin.Server, strings.ReplaceAll(people, "id int PRIMARY KEY, region text, email text", "id int, email text, region text"))
	s.url = restored.url
	s.after("", 0)
	harness.Are(t, harness.Strings(s.admin.Ask("dataAccess", M{"table": "shop.sales.people"}, "masks { column }").Get("masks.#.column")), "email")
}

func TestNamesThatDifferOnlyInCaseAreRefused(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	harness.Holds(t, s.after(`CREATE TABLE sales."People" (id int); CREATE TABLE sales.t ("A" int, a int); CREATE TABLE sales." odd" (id int)`, 0), "letter case", "left out")
	harness.Holds(t, s.read("SELECT * FROM people"), "refused", "letter case")
	harness.Holds(t, s.read("SELECT * FROM t"), "refused", "letter case")
}
