package compat

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// These tests are about what a client chooses: its roles, its realm, whom it acts as, and how names are spelled.

const vend = "LOAD_TABLE_WITH_READ_DELEGATION"

func TestAClientCannotChooseTheRolesThatCount(t *testing.T) {
	t.Parallel()
	admin := newLake(t, func(s *harness.Settings) { s.Polaris.IgnoreRoles = true })
	admin.Allow("@writers", orders, "MODIFY_TABLE")
	admin.Enforce("rows", orders, filter("@contractors", "id > 1"))
	holds(t, polaris(admin, vend, ordersEntity, "hr"), !polaris(admin, "ADD_TABLE_SNAPSHOT", ordersEntity, "writers"))
	admin.Mutate("setMetalakeUser", M{"name": "sam", "groups": []string{"contractors", "writers"}})
	holds(t, !polaris(admin, vend, ordersEntity, "hr"), polaris(admin, "ADD_TABLE_SNAPSHOT", ordersEntity))
}

func TestBothSpellingsOfANamespaceFindTheSameTable(t *testing.T) {
	t.Parallel()
	for _, registered := range []string{`lake."eu.retail".people`, "lake.eu:retail.people"} {
		admin := newLake(t)
		admin.RegisterObjects(harness.Ref("TABLE "+registered, harness.Columns("email varchar")))
		admin.Enforce("hash", "TABLE "+registered, mask("@public", "HASH"))
		holds(t, !polaris(admin, vend, "TABLE_LIKE lake/eu/retail/people"), !polaris(admin, vend, "TABLE_LIKE lake/eu.retail/people"))
		harness.Holds(t, admin.TrinoMasks("lake/eu.retail/people", []string{"email varchar"})[0], "sha256")
		for _, asked := range []string{`lake."eu.retail".people`, "lake.eu:retail.people"} {
			harness.Is(t, admin.As("sam").Ask("dataAccess", M{"table": asked}, "masks { maskType }"), `{"masks": [{"maskType": "HASH"}]}`)
		}
	}
}

func TestASettingMatchesNamesInAnyLetterCase(t *testing.T) {
	t.Parallel()
	for _, anyCase := range []bool{false, true} {
		admin := newLake(t, func(s *harness.Settings) { s.AnyCase = anyCase })
		admin.Enforce("by group", orders, mask("@Contractors", "HASH", M{"columns": "email"}))
		admin.Enforce("by stored group", orders, mask("@interns", "HASH", M{"columns": "region"}))
		admin.Mutate("setMetalakeUser", M{"name": "Sam", "groups": "Interns"})
		admin.Allow("SAM", orders, "MODIFY_TABLE")
		masks := admin.TrinoMasks(ordersName, []string{"email varchar", "region varchar"}, "contractors")
		harness.Equal(t, []bool{masks[0] != "", masks[1] != "", trino(admin, "InsertIntoTable", table(ordersName))}, []bool{anyCase, anyCase, anyCase})
	}
}

func TestAMetalakeCanBeTiedToARealm(t *testing.T) {
	t.Parallel()
	server := harness.Serve(t, "--polaris-realm", "Tied=prod")
	admin := server.Caller(t, "tied", harness.Admin)
	admin.Mutate("createMetalake", M{"name": "tied"})
	admin.Register(orders)
	admin.Allow("sam", lake, "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	loads := func(context M) bool {
		input := polarisInput("LOAD_TABLE", ordersEntity, "")
		input["input"].(M)["context"] = context
		return admin.Engine("polaris/allow", input).Get("allow").Bool()
	}
	holds(t, loads(M{"realm": "prod"}), !loads(M{"realm": "test"}), !loads(M{}), !loads(nil))
	admin.Enforce("traced", orders, requirement(`context.request_id != ""`))
	holds(t, loads(M{"realm": "prod", "request_id": "1"}), !loads(M{"realm": "prod"}))
}

func TestImpersonationNeverReachesThoseWhoGovernOrAudit(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Allow("governor", "METALAKE", "MANAGE_GRANTS")
	admin.Allow("@auditors", "METALAKE", "VIEW_AUDIT")
	admin.Mutate("setMetalakeUser", M{"name": "auditor", "groups": "auditors"})
	actsAs := func(user string) bool { return trino(admin, "ImpersonateUser", M{"user": M{"user": user}}) }
	holds(t, !actsAs("ann"))
	admin.Allow("sam", "METALAKE", "IMPERSONATE_USER")
	holds(t, actsAs("ann"), !actsAs(harness.Admin), !actsAs("governor"), !actsAs("auditor"))
}

func TestATableOfAFederatedCatalogCouldBeAnyOfThem(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("SCHEMA lake.open")
	holds(t, polaris(admin, vend, "CATALOG lake"), polaris(admin, vend, "NAMESPACE lake/sales"))
	admin.Enforce("hash", orders, mask("@public", "HASH"))
	holds(t, !polaris(admin, vend, "CATALOG lake"), !polaris(admin, vend, "NAMESPACE lake/sales"), polaris(admin, vend, "NAMESPACE lake/open"))

	admin.Register("TABLE lake.open.closed")
	admin.Deny("sam", "TABLE lake.open.closed", "SELECT_TABLE")
	holds(t, !polaris(admin, "LOAD_TABLE", "NAMESPACE lake/open"))
}

func TestTheProbeForWriteCredentialsIsNotLogged(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Enforce("log", orders, harness.Control(nil, "LOG", "ALERT"))
	holds(t, !polaris(admin, "LOAD_TABLE_WITH_WRITE_DELEGATION", ordersEntity), polaris(admin, "LOAD_TABLE", ordersEntity))
	harness.Is(t, admin.Lake("accessLog { nodes { operation allowed } }").Get("accessLog.nodes"), `[{"operation": "READ", "allowed": true}]`)
}
