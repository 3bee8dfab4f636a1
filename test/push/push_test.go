package push

import (
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

func TestDryRunPrintsWhatAPushRunsAndASecondChangesNothing(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	harness.Holds(t, s.push(0), "Nothing to change; views: 1, users: 1")
	harness.Holds(t, s.push(0, "--remove"), "Removed")
	harness.Equal(t, s.rows(s.db, "SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|inf)'"), "(public) (sales)")
	s.push(3, "--check")
	s.exec("BEGIN;" + s.admin.Run(t, s.pushArguments("--dry-run")...).Succeeded(t) + "COMMIT")
	s.reads("ann", everyone, first)
	s.push(0, "--check")

	s.exec("ALTER VIEW sales_governed.people RESET (security_barrier)")
	s.push(3, "--check")
	harness.Holds(t, s.push(0), "made anew: 1")
	harness.Holds(t, s.push(1, "--catalog", "shp"), `no catalog "shp"`)
	harness.Holds(t, s.push(1, "--readers", "nobody"), `no role "nobody"`)
	s.reads("ann", everyone, first)
}

func TestNamesAndValuesStayText(t *testing.T) {
	t.Parallel()
	const user, region = `o'n"e\; --`, `'); DROP TABLE x; --\' $$ $1`
	s := newShop(t, harness.Start(t), `CREATE SCHEMA "a'b"; CREATE TABLE "a'b"."t"".\ $1" AS
		SELECT $x$`+region+`$x$::text AS region, 'secret'::text AS "c'"", d" UNION ALL SELECT 'other', 'secret'`, user)
	s.admin.Allow(s.prefix+user, "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	s.setRegion(user, region)
	s.admin.Enforce("own", "CATALOG shop", harness.Filter("@public", "region = ${user.region}"))
	s.admin.Enforce("hide", "CATALOG shop", harness.Mask("@public", "REDACT", M{"columns": "c*"}))
	s.url += "&standard_conforming_strings=off"
	s.push(0)
	s.url = strings.TrimSuffix(s.url, "&standard_conforming_strings=off")
	s.reads(user, `SELECT "c'"", d" FROM "a'b_governed"."t"".\ $1"`, "(xxxxxx)")
}

func TestReaderGainsNothingBySettingARoleOrThroughDefaultPrivileges(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	s.push(0, "--remove")
	s.addUser("sue")
	s.setRegion("sue", "US")
	s.exec(`GRANT @@sue TO @@ann; ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC; ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO PUBLIC`)
	s.push(0)
	s.run(s.session("ann"), "SET ROLE @@sue")
	s.reads("ann", everyone, first)
	for statement, words := range map[string]string{
		"DELETE FROM precept_push.views":      "permission denied",
		"SELECT * FROM precept_push.subjects": "permission denied",
		"DELETE FROM sales_governed.people":   "cannot delete from view",
	} {
		_, err := s.session("ann").Exec(t.Context(), statement)
		harness.Holds(t, err.Error(), words)
	}
}

func TestPreparedStatementFollowsAChange(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	s.addUser("sue")
	s.setRegion("sue", "US")
	s.push(0)
	ann := s.session("ann")
	s.run(ann, "PREPARE q AS SELECT min(id) FROM sales_governed.people")
	execute := func() (id int, err error) {
		err = ann.QueryRow(t.Context(), "EXECUTE q").Scan(&id)
		return id, err
	}
	wantID := func(want int) {
		t.Helper()
		id, err := execute()
		harness.Equal(t, err, nil)
		harness.Equal(t, id, want)
	}
	swap := func(anns, sues string) {
		s.setRegion("ann", anns)
		s.setRegion("sue", sues)
		harness.Holds(t, s.push(0), "made anew: 0")
	}
	wantID(1)
	swap("US", "EU")
	wantID(2)

	// A plan that is made under an old snapshot outlives it, and is caught when it is run.
	s.run(ann, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	swap("EU", "US")
	wantID(2)
	s.run(ann, "COMMIT")
	_, err := execute()
	harness.Holds(t, err.Error(), "your access has changed", "40001")
	wantID(1)
}

func TestWhatAViewCannotDoIsClosedAndNamed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		content M
		words   string
	}{
		"context": {harness.Control(M{"requirements": M{"name": "r", "test": M{"condition": "user.name.endsWith('sue') || !has(context.app)"}}}), "reads context"},
		"clock":   {harness.Control(M{"requirements": M{"name": "r", "test": M{"condition": "user.name.endsWith('sue') || now.getHours() < 24"}}}), "--watch"},
		"column":  {harness.Control(M{"rowFilters": []M{{"name": "a", "expression": "TRUE"}, {"name": "b", "expression": "tenant = 1", "when": M{"attribute": "region", "value": "EU"}}}}), `column "tenant" does not exist`},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := withAnn(t)
			s.addUser("sue")
			s.setRegion("sue", "US")
			s.admin.Enforce("odd", "TABLE shop.sales.people", c.content)
			harness.Holds(t, s.push(0), "shop.sales.people is closed for ann", c.words)
			s.reads("ann", everyone, "")
			s.reads("sue", everyone, second)
			harness.Holds(t, s.push(0), "Nothing to change", c.words)
		})
	}
	s, _ := withAnn(t)
	s.admin.Enforce("log", "CATALOG shop", harness.Control(M{}, "LOG"))
	harness.Holds(t, s.push(0), "closed for ann", "--without-log")
	s.reads("ann", everyone, "")
	s.push(0, "--without-log")
	s.reads("ann", everyone, first)
	harness.Is(t, s.admin.Lake("accessLog { nodes { user } }"), `{"accessLog": {"nodes": []}}`)
}

func TestWhatTheRegistryHasNotCaughtUpWithStaysClosed(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	s.exec(`CREATE VIEW public.mails AS SELECT email FROM sales.people; CREATE TABLE public.plain AS SELECT 'open'::text AS note`)
	s.sync()
	harness.Holds(t, s.push(0), "shop.public.mails is closed for ann: it reads table shop.sales.people")
	s.reads("ann", "TABLE public_governed.mails", "")
	s.reads("ann", "TABLE public_governed.plain", "(open)")

	s.exec(`ALTER TABLE sales.people ADD spare text DEFAULT 'secret'; ALTER TABLE sales.people RENAME email TO x;
		ALTER TABLE sales.people RENAME note TO email; ALTER TABLE sales.people RENAME x TO note`)
	harness.Holds(t, s.push(0), "sales.people.note, sales.people.email, sales.people.spare")
	s.reads("ann", "TABLE sales_governed.people", "(1,EU)")
	s.exec("DROP TABLE public.plain CASCADE; ALTER TABLE sales.people RENAME TO plain; ALTER TABLE sales.plain SET SCHEMA public")
	harness.Holds(t, s.push(0), "another table had its name")
	s.reads("ann", "TABLE public_governed.plain", "")
}

func TestReadersOwnViewNeitherBlocksAPushNorKeepsAccess(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	s.run(s.session("ann"), "CREATE TEMPORARY VIEW mine AS TABLE sales_governed.people")
	s.setRegion("ann", "US")
	s.push(0)
	s.reads("ann", "SELECT id, email FROM mine", second)
	s.admin.Enforce("more", "CATALOG shop", harness.Mask("@public", "NULLIFY", M{"columns": "region"}))
	s.push(0)
	s.reads("ann", "TABLE mine", "")
	s.reads("ann", "SELECT id, region FROM sales_governed.people", "(2,)")
	harness.Holds(t, s.push(0), "Nothing to change")
	harness.Holds(t, s.push(1, "--remove"), "mine", "Nothing was changed")
}

func TestEveryWayRoundIsNamed(t *testing.T) {
	t.Parallel()
	for statements, words := range map[string]string{
		"GRANT SELECT ON sales.people TO PUBLIC":                                                                "ann can read sales.people, as it is granted to PUBLIC",
		"CREATE ROLE @@far; GRANT @@far TO @@readers; GRANT SELECT (email) ON sales.people TO @@far":            "column email of sales.people, as it is granted to role far",
		"CREATE VIEW a AS TABLE sales.people; CREATE VIEW b AS TABLE a; GRANT SELECT ON b TO @@ann":             "sales.people through public.b",
		"CREATE TABLE up (LIKE sales.people); ALTER TABLE sales.people INHERIT up; GRANT SELECT ON up TO @@ann": "sales.people through public.up",
		"ALTER TABLE sales.people OWNER TO @@readers":                                                           "role readers owns it",
		"GRANT pg_read_server_files TO @@ann":                                                                   "the server's files",
		"ALTER ROLE @@ann CREATEROLE":                                                                           "may make roles",
		"ALTER ROLE @@ann SUPERUSER":                                                                            "role ann is a superuser",
	} {
		t.Run(words, func(t *testing.T) {
			s, _ := withAnn(t)
			s.exec("CREATE ROLE @@other; GRANT SELECT ON sales.people TO @@other")
			s.push(0, "--check")
			s.exec(statements)
			harness.Holds(t, s.push(0), "Way round: ", words)
			harness.Holds(t, s.push(3, "--check"), words)
		})
	}
}

func TestOwnerOfTheTablesNeedsNoSuperuserAndOnlyToAudit(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	s.push(0, "--remove")
	s.exec(`CREATE USER @@pusher PASSWORD '` + postgres.RolePassword + `'; GRANT USAGE ON SCHEMA sales TO @@pusher;
		GRANT SELECT ON sales.people TO @@pusher; GRANT CREATE ON DATABASE ` + s.db.Config().Database + ` TO @@pusher`)
	s.admin.Allow("job", "METALAKE", "EVALUATE_ACCESS")
	arguments := s.pushArguments()
	arguments[1] += "&user=" + s.prefix + "pusher&password=" + postgres.RolePassword
	s.admin.As("job").Run(t, arguments...).Failed(t, "VIEW_AUDIT")
	s.admin.Allow("auditor", "METALAKE", "VIEW_AUDIT")
	s.admin.As("auditor").Run(t, arguments...).Succeeded(t)
	s.reads("ann", everyone, first)
	harness.Holds(t, s.push(1), `connect as its owner "pusher"`)
}

func TestMasksComeAndGoOnDomainsAndCollations(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	s.exec(`CREATE DOMAIN mail AS text; CREATE TABLE public.t (a mail, b text COLLATE "C"); INSERT INTO public.t VALUES ('a', 'b')`)
	s.sync()
	s.admin.Enforce("all", "TABLE shop.public.t", harness.Mask("@public", "REDACT"))
	for i, want := range []string{"(a,b)", "(x,x)", "(a,b)"} {
		s.admin.Mutate("updatePolicy", M{"name": "all", "enabled": i == 1})
		s.push(0)
		s.run(s.session("ann"), "CREATE OR REPLACE TEMPORARY VIEW mine AS TABLE public_governed.t")
		s.reads("ann", "TABLE mine", want)
	}
}

func TestFunctionThatAReaderCouldSwayIsClosedAndAMonitoredPolicyIsNot(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	s.admin.Enforce("trial", "CATALOG shop", harness.Control(M{"enforcementMode": "MONITOR", "requirements": M{"name": "r", "test": M{"condition": "context.ok"}}}))
	s.exec("CREATE FUNCTION sales.ok(r text) RETURNS bool LANGUAGE sql AS $$ SELECT lower(r) = 'eu' $$")
	s.admin.Enforce("called", "CATALOG shop", harness.Filter("@public", `"sales" . ok (region)`), M{"priority": 1})
	harness.Holds(t, s.push(0), "closed for ann: it calls sales.ok")
	s.exec("ALTER FUNCTION sales.ok SET search_path = pg_catalog, pg_temp")
	s.push(0)
	s.reads("ann", everyone, first)
}
