package review

import (
	"strings"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

var rawSSN = M{"object": harness.Ref(ssn), "unmasked": true}

func TestRowIsConditionalOnlyIfWhatARequestBringsMatters(t *testing.T) {
	t.Parallel()
	exemptIf := func(condition string) M {
		return maskWith(M{"audience": M{"groups": "analysts", "condition": condition}, "maskType": "NONE"}, rule("public", "NULLIFY"))
	}
	for name, c := range map[string]struct {
		policy M
		raw    []string
	}{
		"an attribute":          {requiring(M{"attribute": "level", "value": "high"}), []string{"@analysts?", "admin?", "ann", "bob?"}},
		"a failed attribute":    {requiring(M{"attribute": "level", "value": "top"}), []string{"@analysts?", "admin?", "bob?"}},
		"one in a condition":    {exemptIf("'high' in user.attributes.level"), []string{"@analysts?", "ann", "bob?"}},
		"the context":           {exemptIf("context.purpose == 'audit'"), []string{"@analysts?", "ann?", "bob?"}},
		"the time of day":       {exemptIf("now.getHours() > 99"), []string{"@analysts?", "ann?", "bob?"}},
		"a date":                {exemptIf("now < timestamp('2000-01-01T00:00:00Z')"), nil},
		"a name":                {exemptIf("user.name == 'ann'"), []string{"@analysts?", "ann"}},
		"a filter's attribute":  {harness.Filter("@analysts", "region = ${user.level}"), []string{"@analysts?", "admin", "ann", "bob?"}},
		"another column's mask": {harness.Mask("@public", "NULLIFY", M{"columns": "id"}), []string{"@analysts", "admin", "ann", "bob"}},
	} {
		t.Run(name, func(t *testing.T) {
			admin := newLake(t)
			admin.Mutate("setMetalakeUser", M{"name": "ann", "groups": "analysts", "attributes": M{"level": "high"}})
			admin.Mutate("setMetalakeUser", M{"name": "bob", "groups": "analysts"})
			admin.Enforce("p", orders, c.policy)
			harness.Equal(t, who(admin, rawSSN), c.raw)
		})
	}
}

func TestTwoGroupsThatOnlyTogetherReadRawAreBothListed(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Enforce("hide", lake, maskWith(rule("support", "NONE"), rule("public", "NULLIFY"), rule("visitors", "HASH")))
	harness.Are(t, who(admin, rawSSN), "@analysts?", "@support?")
	harness.Are(t, who(admin, M{"object": harness.Ref(orders)}), "@analysts?", "@support?", "admin")
}

func TestSomeoneWhoIsDeniedOneColumnIsListedForTheRest(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Enforce("no ssn", orders, requiring(M{"condition": "!('ssn' in columns)"}))
	harness.Is(t, admin.Ask("accessReview", M{"user": harness.Admin}, "nodes { maskedColumns conditional policies }").Get("nodes"),
		`[{"maskedColumns": ["ssn"], "conditional": true, "policies": ["no ssn"]}]`)
	harness.Are(t, who(admin, M{"object": harness.Ref(ssn)}))
}

func TestReviewShowsEachCallerTheirOwnPart(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("TABLE lake.hr.pay")
	admin.Enforce("secret", orders, harness.Filter("@public", "id > 0"), harness.Control(M{}, "LOG"))
	role := admin.Allow("gus", sales, "USE_SCHEMA", "MANAGE_GRANTS", "SELECT_TABLE")
	admin.Allow("gus", lake, "USE_CATALOG")
	gus, ann := admin.As("gus"), admin.As("ann", "analysts")

	harness.Are(t, who(gus, M{"object": harness.Ref(sales)}), "@analysts", "admin", "gus")
	row := gus.Ask("accessReview", M{"object": harness.Ref(orders), "user": "gus"}, "nodes { roles policies }").Get("nodes.0")
	harness.Holds(t, row.Raw, role, `"policies":[]`)
	gus.Refused(catalog.Forbidden).Ask("accessReview", M{}, "totalCount")
	gus.Refused(catalog.Forbidden, "VIEW_AUDIT").Ask("accessReview", M{"object": harness.Ref(sales), "asOf": time.Now()}, "totalCount")
	harness.Is(t, gus.Ask("accessReview", M{"object": harness.Ref("TABLE lake.hr.pay")}, "totalCount"), "null")
	harness.Is(t, admin.Ask("accessReview", M{"object": harness.Ref("COLUMN lake.sales.orders.snn")}, "totalCount"), "null")
	ann.Refused(catalog.Forbidden).Ask("accessReview", M{"user": "gus"}, "totalCount")
	harness.Are(t, who(ann, M{"user": "ann"}), "ann", "ann")
	admin.Ask("dataAccess", M{"table": "lake.sales.orders", "asOf": time.Now()}, "allowed")
	harness.Is(t, admin.Lake("accessLog { nodes { user } }").Get("accessLog.nodes"), "[]")
}

func TestTimeOutsideTheHistoryIsRefusedWithTheRange(t *testing.T) {
	t.Parallel()
	c := &clock{}
	admin := newLake(t, c.option)
	c.advance(time.Hour)
	for _, when := range []time.Time{epoch.Add(-time.Second), epoch.Add(2 * time.Hour)} {
		admin.Refused(catalog.BadInput, "from 2026-03-01T00:00:00.000Z to 2026-03-01T01:00:00.000Z").Ask("accessReview", M{"asOf": when}, "totalCount")
	}
}

func TestCommandsAnswerNowAndThen(t *testing.T) {
	t.Parallel()
	c := &clock{}
	admin := newLake(t, c.option)
	admin.Mutate("setMetalakeUser", M{"name": `=cmd|"x";@y`, "groups": "analysts"})
	admin.Enforce("hide", lake, maskWith(rule("public", "NULLIFY")))
	c.advance(48 * time.Hour)
	admin.Mutate("deletePolicy", M{"name": "hide"})
	admin.Rename(orders, "lake.sales.purchases")

	harness.Holds(t, admin.Run(t, "who-can", "column", "lake.sales.orders.ssn", "--at", "2026-03-02").Succeeded(t), "group analysts", "ssn", "hide")
	harness.Holds(t, admin.Run(t, "who-can", "TABLE", "lake.sales.purchases", "--csv").Succeeded(t), `,USER,"'=cmd|""x"";'@y",false,`)
	harness.Holds(t, admin.Run(t, "access", harness.Admin, "--json").Succeeded(t), `"table": "lake.sales.purchases"`)
	harness.Holds(t, admin.Run(t, "explain", "lake.sales.orders", "--at", "2026-03-02 10:00").Succeeded(t), "NULLIFY")
	harness.Holds(t, admin.Run(t, "export", "--at", "2026-03-02T00:00:00+02:00").Succeeded(t), "name: hide")
	admin.Run(t, "who-can", "TABLE", "lake.sales.orders").Failed(t, "no registered table")
	admin.Run(t, "export", "--at", "03/02/2026").Failed(t, "write it like")
}

func TestOffboardingIsOneRevisionThatLeavesNothing(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	role := admin.Allow("ann", "METALAKE", "CREATE_TAG")
	admin.Mutate("setMetalakeUser", M{"name": "ann", "groups": "analysts"})
	admin.CreateTag("hers")
	admin.CreatePolicy("hers", harness.Mask("ann", "NONE"))
	for _, target := range []string{orders, "TAG hers", "POLICY hers", "ROLE " + role} {
		admin.Give(target, "ann")
	}
	before := admin.Lake("revision").Get("revision").Int()
	admin.As("ann").Refused(catalog.Forbidden).Mutate("offboardMetalakeUser", M{"name": "ann", "newOwner": harness.Principal("bob")})
	harness.Holds(t, admin.Run(t, "offboard", "ann", "--to", "group:heirs", "--dry-run").Succeeded(t), `- user "ann"`, `- member user "ann"`, "dry run")
	done := admin.Mutate("offboardMetalakeUser", M{"name": "ann", "newOwner": harness.Principal("@heirs")}, "complete warnings")
	harness.Equal(t, done.Get("revision").Int(), before+1)
	harness.Holds(t, done.Raw, `"complete":true`, `policy \"hers\" still names`, `through the group \"analysts\"`)
	harness.Is(t, admin.As("ann").Lake("name"), "null")
	harness.Are(t, who(admin, M{"user": "ann"}))
	harness.Is(t, admin.Lake(`tag(name: "hers") { owner { name } } users { nodes { name } }`), `{"tag": {"owner": {"name": "heirs"}}, "users": {"nodes": []}}`)
}

func TestOwnerOfMoreThanOneRevisionHoldsIsOffboardedInSeveral(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.RegisterTables("large", 9100)
	admin.Run(t, "offboard", harness.Admin, "--to", "user:heir").Succeeded(t)
	harness.Are(t, admin.Objects(M{}, 10))
}

func TestBundleCarriesExpiries(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	apply := func(member string) harness.Outcome {
		command := admin.Command(t, "apply", "-")
		command.Stdin = strings.NewReader("version: 1\nroles:\n  - name: temps\n    members: [{type: USER, name: eve" + member + "}]\n")
		return harness.Finish(t, command)
	}
	harness.Holds(t, apply(", expiresAt: 2999-01-01T01:00:00+01:00").Succeeded(t), `member user "eve" until 2999-01-01T00:00:00Z`)
	harness.Holds(t, apply(`, expiresAt: "2999-01-01T00:00:00.000Z"`).Succeeded(t), "Nothing to change")
	harness.Holds(t, admin.Run(t, "export").Succeeded(t), "expiresAt", "2999-01-01T00:00:00Z")
	apply(", expiresAt: 2999-01-01").Failed(t, "a time and a zone")
	apply("").Succeeded(t)
	harness.Is(t, admin.Lake(`role(name: "temps") { members { edges { expiresAt } } }`).Get("role.members.edges"), `[{"expiresAt": null}]`)
}

func TestGroupThatCompletesWhatAUserHasIsListed(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Enforce("hide", lake, maskWith(M{"audience": M{"users": "ann"}, "maskType": "NONE"}, rule("public", "NULLIFY")))
	harness.Are(t, who(admin, rawSSN), "@analysts?")
}

func TestReviewReadsTheGrantsOfALargeRole(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.RegisterTables("wide", 300)
	var grants []M
	for _, table := range admin.Objects(M{"under": harness.Ref("SCHEMA wide.s0")}, 1000) {
		grants = append(grants, M{"on": harness.Securable("TABLE " + table), "privileges": "SELECT_TABLE"})
	}
	admin.Mutate("grantPrivileges", M{"role": admin.Allow("@a", "CATALOG wide", "USE_CATALOG", "USE_SCHEMA"), "grants": grants})
	for range 2 {
		harness.Are(t, who(admin, M{"object": harness.Ref("TABLE wide.s0.t7")}), "@a", "admin")
	}
}
