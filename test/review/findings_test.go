package review

import (
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

func findings(caller *harness.Caller) (lines []string) {
	for _, finding := range caller.Lake("findings { nodes { kind policy { name } object { fullName } } }").Get("findings.nodes").Array() {
		lines = append(lines, finding.Get("kind").Str+" "+finding.Get("policy.name").Str+" "+finding.Get("object.fullName").Str)
	}
	return lines
}

type findingCase struct {
	cause func(admin *harness.Caller)
	want  []string
}

var findingCases = map[string]findingCase{
	"sound policies": {func(admin *harness.Caller) {
		admin.Enforce("a", lake, maskWith(rule("public", "REDACT")))
		admin.Enforce("b", orders, maskWith(rule("public", "REDACT")))
		admin.Enforce("c", orders, maskWith(rule("support", "NONE")))
		admin.Enforce("d", lake, harness.Filter("@public", `"Region" IN (SELECT r FROM sec.regions WHERE u = ${user.name}) AND current_date > DATE '2020-01-01'`))
		admin.Enforce("e", lake, harness.Filter("@public", "id > 0"), M{"priority": 1})
	}, nil},
	"two names as one pattern": {func(admin *harness.Caller) {
		admin.Enforce("p", lake, harness.Mask("@public", "NULLIFY", M{"columns": []string{"ssn", "region, id"}}))
	}, []string{"MATCHES_NOTHING p "}},
	"a table's pattern": {func(admin *harness.Caller) {
		admin.Enforce("p", lake, harness.Filter("@public", "id > 0", M{"tables": "order"}))
	}, []string{"MATCHES_NOTHING p "}},
	"a column that one table lacks": {func(admin *harness.Caller) {
		admin.RegisterObjects(harness.Ref("TABLE lake.sales.items", harness.Columns("id")))
		admin.Enforce("p", sales, harness.Filter("@public", "lower(region) = 'eu'"))
	}, []string{"UNKNOWN_COLUMN p lake.sales.items"}},
	"unknown people": {func(admin *harness.Caller) {
		admin.Enforce("p", orders, maskWith(rule("Analysts", "REDACT"), M{"audience": M{"roles": "nobody"}, "maskType": "NONE"}))
	}, []string{"UNKNOWN_AUDIENCE p ", "UNKNOWN_AUDIENCE p "}},
	"a tie": {func(admin *harness.Caller) {
		admin.Enforce("a", lake, maskWith(rule("analysts", "NONE")))
		admin.Enforce("b", orders, maskWith(rule("analysts", "REDACT")))
	}, []string{"OVERRIDDEN b lake.sales.orders.ssn"}},
	"a short column": {func(admin *harness.Caller) {
		admin.Enforce("p", lake, maskWith(rule("public", "HASH")))
	}, []string{"MASK_DOES_NOT_FIT p lake.sales.orders.ssn"}},
	"a value without a mask": {func(admin *harness.Caller) {
		admin.CreateTag("pii")
		admin.Enforce("p", "TAG pii=high", harness.Mask("@public", "NULLIFY"))
		admin.Tag(ssn, "pii=hihg")
		admin.Tag("COLUMN lake.sales.orders.id", "pii=high")
	}, []string{"UNMASKED_TAG  lake.sales.orders.ssn"}},
	"views": {func(admin *harness.Caller) {
		admin.Enforce("p", orders, maskWith(rule("public", "REDACT")))
		admin.RegisterObjects(harness.Ref("VIEW lake.sales.near", M{"dependsOn": "lake.sales.orders"}))
		admin.RegisterObjects(harness.Ref("VIEW lake.marts.far", M{"dependsOn": "lake.sales.near"}))
		admin.RegisterObjects(harness.Ref("VIEW lake.marts.vetted", M{"dependsOn": "lake.sales.orders", "trusted": true}))
	}, []string{"VIEW_BYPASS  lake.marts.far", "VIEW_BYPASS  lake.sales.near"}},
	"a table that has gone": {func(admin *harness.Caller) {
		admin.Enforce("p", orders, maskWith(rule("public", "REDACT")))
		admin.Mutate("syncMetadataObjects", M{"catalog": "lake", "gone": admin.Object(orders, "id").Get("id").Str})
	}, []string{"MISSING_OBJECT  lake.sales.orders"}},
	"a grant alone": {func(admin *harness.Caller) {
		admin.Allow("eve", orders, "SELECT_TABLE")
		admin.Allow("@temps", orders, "SELECT_TABLE")
		admin.Mutate("setMetalakeUser", M{"name": "tim", "groups": []string{"temps", "analysts"}})
	}, []string{"INEFFECTIVE_GRANT  lake.sales"}},
	"two keys": {func(admin *harness.Caller) {
		content := M{"content": M{"icebergEncryption": M{"allowedKeys": M{"provider": "kms", "keyId": "k"}}}}
		admin.Enforce("a", lake, content)
		admin.Enforce("b", sales, content)
	}, []string{"ENCRYPTION_CONFLICT b lake.sales"}},
}

func TestEachKindIsFoundAndNothingElse(t *testing.T) {
	t.Parallel()
	for name, c := range findingCases {
		t.Run(name, func(t *testing.T) {
			admin := newLake(t)
			c.cause(admin)
			harness.Equal(t, findings(admin), c.want)
			admin.Allow("member", "METALAKE", "CREATE_TAG")
			harness.Are(t, findings(admin.As("member")))
		})
	}
}

func TestCheckFailsForATagThatMustBeMasked(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreateTag("pii")
	admin.Tag(ssn, "pii")
	harness.Holds(t, admin.Run(t, "check").Succeeded(t), "No findings")
	outcome := admin.Run(t, "check", "--tag", "pii")
	harness.Equal(t, outcome.Code, 3)
	harness.Holds(t, outcome.Stdout, "UNMASKED_TAG: column lake.sales.orders.ssn")
	admin.Run(t, "check", "--tag", "pii", "--kind", "view-bypass").Succeeded(t)
	admin.Run(t, "check", "--tag", "pi").Failed(t, `tag "pi" does not exist`)
	admin.Refused(catalog.NotFound).Lake(`findings(tags: "pi") { totalCount }`)
}

func TestApplyWarnsOfTheFindingsThatItBrings(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.RegisterObjects(harness.Ref("TABLE lake.hr.pay", harness.Columns("iban")))
	admin.Enforce("old typo", orders, harness.Mask("@public", "NULLIFY", M{"columns": "snn"}))
	warnings := func(dryRun bool, column string, targets ...M) []string {
		mask := M{"columns": []string{column}, "masks": []M{{"audience": M{"groups": []string{"public"}}, "maskType": "NULLIFY"}}}
		bundle := M{"version": 1, "policies": []M{{"name": "new", "content": M{"columnMask": mask}, "attachedObjects": targets}}}
		return harness.Strings(admin.Mutate("applyPolicyBundle", M{"bundle": bundle, "dryRun": dryRun}, "warnings").Get("warnings"))
	}
	typo := `policy "new" reaches no column that matches "ibn"; correct the pattern, or remove it`
	harness.Are(t, warnings(true, "ibn", harness.Ref(lake)), typo)
	harness.Are(t, warnings(false, "ibn", harness.Ref(lake)), typo)
	harness.Are(t, warnings(false, "iban", harness.Ref("SCHEMA lake.hr")))
	// It still matches where it was attached before.
	harness.Are(t, warnings(true, "iban", harness.Ref("SCHEMA lake.hr"), harness.Ref(orders)))
}
