package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

const people = "lake.hr.people"

func lakeOfPeople(t *testing.T) *harness.Caller {
	t.Helper()
	admin := harness.Start(t).NewLake(t)
	admin.RegisterObjects(harness.Ref("TABLE "+people, harness.Columns("id bigint", "name varchar", "ssn varchar")))
	admin.Register("TABLE lake.hr.pay")
	return admin
}

func readsOf(c *harness.Caller, table string) string {
	return c.Ask("dataAccess", harness.M{"table": table}, "allowed rowFilter masks { maskType }").Get("[allowed,rowFilter,masks.#.maskType]").Raw
}

func rangerMask(resources, info, more string) string {
	return fmt.Sprintf(`{"name": "m", "policyType": 1, "resources": {%s}, %s "dataMaskPolicyItems": [
		{"groups": ["public"], "accesses": [{"type": "select"}], "dataMaskInfo": {%s}}]}`, resources, more, info)
}

const onSSN = `"database": {"values": ["hr"]}, "table": {"values": ["people"]}, "column": {"values": ["ssn"]}`

func TestRangersExportsApplyAsRangerReadsThem(t *testing.T) {
	t.Parallel()
	filters := func(expression string) string {
		return `{"name": "f", "policyType": 2, "resources": {"database": {"values": ["hr"]}, "table": {"values": ["people"]}}, "rowFilterPolicyItems": [
			{"groups": ["hr"], "accesses": [{"type": "select"}], "rowFilterInfo": {}},
			{"groups": ["public"], "accesses": [{"type": "select"}], "rowFilterInfo": {"filterExpr": "` + expression + `"}}]}`
	}
	const closing = "--close-untranslatable"
	for name, c := range map[string]struct{ file, flag, ofAnn, ofHR string }{
		"an item without a filter exempts": {filters("id > 1"), "", `[true,"(id > 1)",[]]`, `[true,null,[]]`},
		"a filter in Hive's own SQL":       {filters("name RLIKE 'a'"), closing, `[true,"FALSE",[]]`, `[true,null,[]]`},
		"a mask in Hive's own SQL": {
			rangerMask(onSSN, `"dataMaskType": "CUSTOM", "valueExpr": "mask_first_n({col})"`, ""), closing, `[true,null,["NULLIFY"]]`, `[true,null,["NULLIFY"]]`,
		},
		"a mask under both keys, with a cast": {
			rangerMask(onSSN, `"dataMaskType": "CUSTOM", "valueExpr": "cast('x' as {type})", "conditionExpr": "cast('x' as {type})"`, ""),
			"", `[true,null,["CUSTOM"]]`, `[true,null,["CUSTOM"]]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			admin := lakeOfPeople(t)
			admin.Allow("@public", "CATALOG lake", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
			flags := []string{"--catalog", "lake"}
			if c.flag != "" {
				applyForeign(t, admin, c.file, flags...).Failed(t, c.flag)
				flags = append(flags, c.flag)
			}
			applyForeign(t, admin, c.file, flags...).Succeeded(t)
			harness.Are(t, []string{readsOf(admin.As("ann"), people), readsOf(admin.As("hal", "hr"), people)}, c.ofAnn, c.ofHR)
		})
	}
}

func TestRangersConditionOnATagsAttributeBecomesItsValue(t *testing.T) {
	t.Parallel()
	admin := lakeOfPeople(t)
	condition := `"conditions": [{"type": "expression", "values": ["TAG.level == 'high'"]}],`
	outcome := applyForeign(t, admin, rangerMask(`"tag": {"values": ["PII"]}`, `"dataMaskType": "MASK_HASH"`, condition))
	harness.Holds(t, outcome.Succeeded(t)+outcome.Stderr, `attribute "level"`)
	admin.Tag("COLUMN "+people+".ssn", "PII=high")
	admin.Tag("COLUMN "+people+".name", "PII=low")
	harness.Is(t, admin.Ask("dataAccess", harness.M{"table": people}, "masks { column }"), `{"masks": [{"column": "ssn"}]}`)
}

func TestRangersAccessPoliciesBecomeRoles(t *testing.T) {
	t.Parallel()
	admin := lakeOfPeople(t)
	policy := func(name, table, column, items string) string {
		return fmt.Sprintf(`{"name": %q, "resources": {"database": {"values": ["hr"]}, "table": {"values": [%q]}, "column": {"values": [%q]}}, %s}`,
			name, table, column, items)
	}
	item := func(key, user string) string {
		return fmt.Sprintf(`%q: [{"users": [%q], "accesses": [{"type": "select", "isAllowed": true}]}]`, key, user)
	}
	file := "[" + policy("all", "*", "*", item("policyItems", "ann")) + "," + policy("pay", "pay", "*", item("denyPolicyItems", "ann")) + "," +
		policy("names", "people", "name", item("policyItems", "bob")) + "]"
	outcome := applyForeign(t, admin, file, "--catalog", "lake", "--grants")
	harness.Holds(t, outcome.Succeeded(t)+outcome.Stderr, `policy "names": an item that allows is skipped`)
	admin.Allow("bob", "CATALOG lake", "USE_CATALOG", "USE_SCHEMA")
	harness.Are(t, []string{readsOf(admin.As("ann"), people)[:5], readsOf(admin.As("ann"), "lake.hr.pay")[:6], readsOf(admin.As("bob"), people)[:6]},
		"[true", "[false", "[false")
}

func TestGravitinosAnswerAppliesAsItsPolicies(t *testing.T) {
	t.Parallel()
	admin := lakeOfPeople(t)
	applyForeign(t, admin, `{"code": 0, "names": ["kept"]}`).Failed(t, "details=true")
	applyForeign(t, admin, `{"code": 0, "policies": [{"name": "kept", "policyType": "custom", "enabled": true,
		"content": {"supportedObjectTypes": ["table"], "customRules": {"days": 3}}, "audit": {"creator": "ann"}}]}`).Succeeded(t)
	harness.Is(t, admin.Policy("kept", "content { rules }"), `{"content": {"rules": {"days": 3}}}`)
}

func TestOraclesColumnsTakeATextMaskThatIsWrittenInSmallLetters(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	inventory := filepath.Join(t.TempDir(), "columns.csv")
	rows := "OWNER,TABLE_NAME,COLUMN_NAME,DATA_TYPE,COLUMN_ID\n"
	for i, dataType := range []string{"VARCHAR2", "nvarchar(max)", "public.citext", "STRING", "NUMBER"} {
		rows += fmt.Sprintf("HR,PEOPLE,C%d,%s,%d\n", i, dataType, i+1)
	}
	if err := os.WriteFile(inventory, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	admin.Run(t, "import", inventory, "--catalog", "lake").Succeeded(t)
	applyForeign(t, admin, `{"version": 1, "policies": [{"name": "m", "global": true,
		"content": {"columnMask": {"masks": [{"audience": {"groups": ["public"]}, "maskType": "hash"}]}}}]}`).Succeeded(t)
	harness.Equal(t, readsOf(admin, people), `[true,null,["HASH","HASH","HASH","HASH","NULLIFY"]]`)
	harness.Holds(t, admin.Run(t, "explain", people).Succeeded(t), `HASH does not fit the type "NUMBER"`)
}
