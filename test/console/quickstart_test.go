package console

import (
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

const effective = ".split section:first-child"

func (v visit) attachToTheCatalog(offered ...string) {
	v.t.Helper()
	v.Click("Explore")
	v.Click("Select catalog1")
	v.Click("+ Policies")
	harness.Are(v.t, v.Controls(), append(append([]string{"Search policies"}, offered...), "Reason", "Update policies", "Cancel")...)
	v.Click("retention_30d")
	v.See("retention_30d will newly reach 4 objects that you may see.")
	v.confirm("Update policies")
	v.hasRows("main", "catalog1 | Catalog | retention_30d")
}

func (v visit) findItInheritedOnATable() {
	v.t.Helper()
	v.open("explore", "table", "catalog1.sales.orders")
	v.hasRows(effective, "retention_30d | Custom | catalog1")
	harness.Equal(v.t, v.Eval(`document.querySelectorAll("main [aria-label=Inherited]").length`), "1")
	v.offersNone("Detach")
	harness.Equal(v.t, v.Text(".path"), "catalog1 retention_30d sales orders")
	v.Click("+ Policies")
	v.offersNone("retention_30d")
	v.Click("Cancel")
}

func TestQuickStart(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	v := signIn(t, admin)
	v.Click("Policies")
	v.See("There is no policy")
	v.Click("+ Policy")
	v.Fill("Policy name", "retention_30d")
	harness.Equal(t, v.Value("Policy type"), "CUSTOM")
	for _, objectType := range []string{"Catalog", "Schema", "Table"} {
		v.Click(objectType)
	}
	v.Click("Add rule")
	v.Fill("Rule name", "retentionDays")
	v.Fill("Rule content", "30")
	v.Click("Create policy")
	v.See("Created retention_30d")
	v.See("Nothing")
	harness.Is(t, admin.Policy("retention_30d", "enabled comment content { supportedObjectTypes rules }"),
		`{"enabled": true, "comment": null, "content": {"supportedObjectTypes": ["CATALOG", "SCHEMA", "TABLE"], "rules": {"retentionDays": 30}}}`)

	v.attachToTheCatalog("retention_30d")
	v.Click("Policies")
	v.See("Attached to")
	v.hasRows("main", "retention_30d | Enabled | Custom | Catalog, Schema, Table | 1 object")
	v.findItInheritedOnATable()

	admin.CreatePolicy("second")
	v.Click("Policies")
	v.Click("Select retention_30d")
	v.Click("Select second")
	v.Click("Disable")
	v.confirm("Disable")
	for _, row := range v.Rows() {
		harness.Equal(t, row[2], "Disabled")
	}

	v.Click("retention_30d")
	v.Click("Delete")
	v.See("This detaches it from 1 object or tag.")
	v.confirm("Delete policy")
	harness.Are(t, admin.Effective(orders))
}

func TestQuickStartWithTheRightToApplyOnePolicy(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	for _, name := range []string{"retention_30d", "readable", "hidden"} {
		admin.CreatePolicy(name)
	}
	admin.Attach(sales, "hidden")
	admin.Allow("ann", lake, "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	admin.Allow("ann", "POLICY retention_30d", "APPLY_POLICY")
	admin.Allow("ann", "POLICY readable", "VIEW_POLICY")
	v := signIn(t, admin.As("ann"))

	v.Click("Policies")
	v.See("readable")
	v.offersNone("+ Policy", "Select", "hidden", "Change log", "Access log")
	v.Click("retention_30d")
	v.See("You may read this policy, but not change it.")
	v.offersNone("Save", "Delete", "Add", "Remove")

	v.attachToTheCatalog("retention_30d")
	v.offersNone("+ Tag")
	v.Click("Policies")
	v.See("1 object")
	v.findItInheritedOnATable()
	v.offersNone("+ Grant")

	admin.Attach(lake, "readable")
	v.open("explore", "catalog", "catalog1")
	v.offersNone("Detach readable")
	v.Click("Detach retention_30d from catalog1")
	v.See("it will stop acting on 4 objects")
	v.confirm("Detach")
	harness.Are(t, admin.Effective(lake), "readable")
}

func TestMarkupInNamesIsText(t *testing.T) {
	t.Parallel()
	const markup = `<img src=x onerror=alert(1)><b>#?/..%`
	admin := newLake(t)
	table := `catalog1.sales."` + markup + `"`
	admin.RegisterObjects(harness.Ref("TABLE "+table, M{"comment": markup}))
	admin.Enforce(markup, "TABLE "+table, M{"comment": markup, "reason": markup})
	admin.Mutate("createMetadataTag", M{"name": markup})
	admin.Mutate("createMetalakeRole", M{"name": markup})
	v := signIn(t, admin)
	for _, path := range [][]string{
		{"policies"}, {"policies", markup, "versions"}, {"policies", markup, "attachments"}, {"explore", "table", table},
		{"tags", markup}, {"roles", markup}, {"changes"}, {"access", "?table=" + strings.NewReplacer("%", "%25", "#", "%23").Replace(table)},
	} {
		v.open(path...)
		harness.Holds(t, v.Text("main"), markup)
		harness.Equal(t, v.Eval(`document.querySelectorAll("b, img:not(.brand img), [role=alert]").length`), "0")
	}
	v.Click("Policies")
	v.Click(markup)
	harness.Equal(t, v.Value("Policy name"), markup)
}
