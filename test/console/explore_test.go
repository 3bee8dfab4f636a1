package console

import (
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestTheTreeWorksByKeyboard(t *testing.T) {
	t.Parallel()
	v := signIn(t, newLake(t))
	v.open("explore")
	v.Fill("Search the catalog", "")
	for _, step := range [][2]string{{"Tab", "catalog1"}, {"ArrowRight", "catalog1"}, {"ArrowRight", "sales"}, {"ArrowRight", "sales"}, {"End", "returns"}, {"ArrowUp", "orders"}} {
		v.Press(step[0])
		v.Settle()
		harness.Equal(t, v.Focused(), step[1])
	}
	v.Press("Enter")
	v.See("Columns")
	harness.Equal(t, v.Text("h1"), "orders")
	v.Press("ArrowLeft", "ArrowLeft")
	harness.Equal(t, v.Focused(), "sales")
	v.Gone("returns")
}

func TestLongListsComeInPages(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.RegisterTables("big", 250)
	v := signIn(t, admin)
	v.open("explore", "schema", "big.s0")
	v.See("100 of 250")
	harness.Equal(t, v.Eval(`document.querySelectorAll("a[role=treeitem]").length`), "203")
	v.ClickNth("Show more", 1)
	v.See("200 of 250")
	v.open("explore", "table", "big.s0.t99")
	harness.Equal(t, v.Text("aside [aria-current]"), "t99")
	for text, want := range map[string]string{
		"ORD": "orders catalog1 / sales", "catalog1.sales.ret": "returns catalog1 / sales", "no.such": "No name has that in it.",
		"mai": "email catalog1 / sales / orders", "sales.orders": "orders catalog1 / sales", "turn": "returns catalog1 / sales",
		`catalog1."sales".orders."em`: "email catalog1 / sales / orders", "a..b": "No name has that in it.",
	} {
		v.Fill("Search the catalog", text)
		v.Settle()
		harness.Equal(t, v.Text(".results"), want)
	}
}

func TestThePictureShowsWhereEachPolicyEnters(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	const table = "catalog1.a:b:c:d:e.t"
	admin.Register("TABLE " + table)
	admin.CreatePolicy("everywhere", harness.Control(nil, "LOG"), M{"global": true})
	admin.Enforce("own", "TABLE "+table)
	admin.CreateTag("pii")
	admin.Enforce("tagged", "TAG pii")
	admin.Tag("SCHEMA catalog1.a:b", "pii=high")
	v := signIn(t, admin)
	v.open("explore", "table", table)
	harness.Equal(t, v.Text(".path"), "Everywhere everywhere catalog1 a b tagged by pii c d e t own")
	v.hasRows(".split", "own | Custom | Attached here", "tagged | Custom | pii on catalog1.a:b", "everywhere | Access control | Global", "pii = high | catalog1.a:b")
	v.offers("Detach own from " + table)
	v.offersNone("Detach tagged", "Detach everywhere", "Remove the tag")
}

func TestATagBringsAMaskThatAccessShows(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Allow("@staff", lake, "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	admin.CreatePolicy("hide", harness.Mask("@public", "NULLIFY"))
	admin.Enforce("rows", sales, harness.Filter("@staff", "region = 'EU'"))
	admin.Enforce("log", sales, harness.Control(nil, "LOG"))
	v := signIn(t, admin)
	v.Click("Tags")
	v.Click("+ Tag")
	v.Fill("Tag name", "pii")
	v.confirm("Create tag")
	v.Click("+ Policies")
	v.Click("hide")
	v.confirm("Update policies")
	v.open("explore", "table", "catalog1.sales.orders")
	v.Click("Select email")
	v.ClickNth("+ Tag", 1)
	v.Click("pii")
	v.confirm("Assign tag")
	v.hasRows(".contents", "id | bigint", "email | varchar | hide | pii", "region | varchar")

	v.Click("Check access")
	v.Fill("User", "sam")
	v.Press("Enter")
	v.See("Denied")
	v.Fill("Groups", "staff")
	v.Click("Check access")
	v.See("sam may read catalog1.sales.orders, with filtered rows and 1 masked column.")
	v.Reload()
	v.See("(region = 'EU')", "Nullify", "Applied")

	v.Click("Access log")
	v.See("Nothing is logged yet.")
	own := signIn(t, admin.As("sam", "staff"))
	own.open("access", "?table=catalog1.sales.orders")
	own.See("1 masked column", "One that you may not see")
	own.offersNone("User", "Groups")
	v.Reload()
	v.See("sam")
	harness.Equal(t, strings.Join(v.Rows()[0][1:], " | "), "sam | Read | catalog1.sales.orders | Allowed | log")
}

func TestAMaskThatComesThroughAColumnIsNotLiftedUnawares(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreateTag("pii")
	admin.Tag("COLUMN catalog1.sales.orders.email", "pii=high")
	admin.Enforce("hide", "TAG pii=high", harness.Mask("@public", "NULLIFY"))
	v := signIn(t, admin)
	v.open("tags", "pii")
	v.Click("Detach hide from the tag pii = high")
	v.See("it will stop acting on 1 tagged column.")
	v.open("explore", "column", "catalog1.sales.orders.email")
	v.Click("+ Tag")
	v.Click("pii")
	v.See("pii applies here already.")
	harness.Equal(t, v.Value("Value"), "high")
	v.open("access", "?table=catalog1.sales.orders&groups=other")
	v.See("Name the user")
}

func TestWhatLiesBelowAHiddenLevelOrIsOnlyOwnedCanBeReached(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("TABLE catalog1.eu:retail.t")
	admin.Allow("sam", lake, "USE_CATALOG")
	admin.Allow("sam", "SCHEMA catalog1.eu:retail", "USE_SCHEMA", "SELECT_TABLE")
	admin.Enforce("his", orders)
	admin.Give("POLICY his", "sam")
	v := signIn(t, admin.As("sam"))
	v.open("explore", "catalog", "catalog1")
	v.hasRows(".contents", "eu:retail | Schema")
	v.open("explore", "table", "catalog1.eu:retail.t")
	harness.Equal(t, v.Text("aside [aria-current]"), "t")
	v.open("policies")
	v.See("1 not shown")

	admin.Give(lake, "bob")
	v = signIn(t, admin.As("bob"))
	v.open("explore", "table", "catalog1.sales.orders")
	v.See("You see only what you own.", "email")
	v.offersNone("+ Grant", "Tags", "Roles")
}
