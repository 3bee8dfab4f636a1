package console

import (
	"fmt"
	"testing"

	"github.com/precept-gql/precept/internal/cli/demo"
	"github.com/precept-gql/precept/test/support/browser"
	"github.com/precept-gql/precept/test/support/harness"
)

func demoAdmin(t *testing.T) *Caller {
	t.Helper()
	return harness.Start(t, func(s *harness.Settings) { s.Demo = true }).Caller(t, demo.Metalake, harness.Admin)
}

func TestAStewardFindsWhatIsUnmaskedAndMasksIt(t *testing.T) {
	t.Parallel()
	v := signIn(t, demoAdmin(t))
	harness.Equal(t, v.Text(".figures"), "7 tagged columns 6 masked (85%) 1 without a mask")
	v.Click("1 without a mask")
	v.hasRows("main", "iban crm / public / payments | text | payment")

	v.open("policies", "?new=1")
	v.Choose("Policy type", "Column mask")
	v.Fill("Groups", "public")
	v.Fill("If it were on the tag", "payment")
	v.Click("Preview the effect")
	v.See("2 tagged columns")

	v.open("policies", "last_four")
	v.Fill("Columns", "iban")
	v.Fill("For the user", "seller_de")
	v.Click("Preview the effect")
	v.See("What seller_de would get, on 1 table", "iban: SHOW_LAST_4")
	v.Click("Save changes")
	v.See("Saved last_four")
	v.Click("Overview")
	v.See("7 masked (100%)")
}

func TestAnEmptyMetalakeShowsTheCommandsThatFillIt(t *testing.T) {
	t.Parallel()
	signIn(t, harness.Start(t).NewLake(t)).See("precept sync", "precept import")
}

func TestColumnsAreTaggedTogetherAndTheListKeepsItsPlace(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	var columns []string
	for i := range 300 {
		columns = append(columns, fmt.Sprintf("c%03d text", i))
	}
	admin.RegisterObjects(harness.Ref("TABLE catalog1.sales.wide", harness.Columns(columns...)))
	admin.CreateTag("pii")
	v := signIn(t, admin)
	v.open("explore", "table", "catalog1.sales.wide")
	v.Fill("Filter the columns", "c01")
	v.Gone("c020")
	v.Settle()
	v.Click("Select all shown")
	v.Fill("Filter the columns", "")
	v.Click("Show more")
	v.Click("Select c250")
	v.See("11 selected")
	scrolled := v.Eval("scrollY")
	v.Eval(`[...document.querySelectorAll(".contents button")].find((button) => button.textContent === "+ Tag").click()`)
	v.Click("pii")
	v.confirm("Assign tag")
	harness.Equal(t, len(v.Rows(".contents")), 300)
	harness.Equal(t, v.Eval("scrollY"), scrolled)
	harness.Equal(t, len(admin.Objects(M{"types": "COLUMN", "tagged": true}, 100)), 11)
}

func TestAnObjectIsGivenAwayAndItsHistorySaysSo(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	v := signIn(t, admin)
	v.open("explore", "table", "catalog1.sales.orders")
	admin.Drop("TABLE catalog1.sales.returns")
	v.Click("Change owner")
	v.Fill("New owner", "ann")
	v.confirm("Change owner")
	v.See("Owned by ann")
	v.Gone("returns")
	harness.Holds(t, v.Text("main section:last-child tbody tr"), "ann")
}

func TestAnAuditorReviewsAndDownloads(t *testing.T) {
	t.Parallel()
	admin := demoAdmin(t)
	admin.Allow("=sum", "CATALOG crm", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	v := signIn(t, admin)
	v.Click("Review")
	v.Fill("Full name", "crm.public.payments")
	v.Click("Show access")
	v.See("seller_de", "card_number")
	v.Eval(`{ const make = URL.createObjectURL; window.saved = new Promise((resolve) => { URL.createObjectURL = (blob) => (resolve(blob.text()), make(blob)); }); }; null`)
	v.Click("Download CSV")
	harness.Holds(t, v.Eval("saved"), `"USER","contractor","crm.public.payments"`, `"'=sum"`)
	v.open("review", "?by=USER&name=contractor&at=2999-01-01T00:00:00Z")
	v.See("This is how it was")
}

func TestAUserIsEditedAndOffboardedAfterThePlanIsShown(t *testing.T) {
	t.Parallel()
	admin := demoAdmin(t)
	admin.Give("TABLE crm.public.leads", "contractor")
	v := signIn(t, admin)
	v.Click("Users")
	v.Click("contractor")
	v.See("country = FR", "Their own name")
	v.Click("Edit")
	v.Fill("Groups", "support")
	v.confirm("Save user")
	harness.Is(t, admin.Lake(`user(name: "contractor") { groups }`), `{"user": {"groups": ["external", "support"]}}`)
	v.open("roles", "seller")
	v.Click("+ Members")
	v.Fill("Users", "contractor")
	v.Click("Add members")
	v.See("The membership of contractor has an end")
	v.open("users", "contractor")
	v.Click("Off-board")
	v.Fill("New owner", "helpdesk")
	v.Click("Show the plan")
	harness.Holds(t, v.Text("dialog ul"), "crm.public.leads", "seller")
	owner := func() string {
		return admin.Object("TABLE crm.public.leads", "owner { name }").Get("owner.name").String()
	}
	harness.Equal(t, owner(), "contractor")
	v.confirm("Off-board")
	harness.Equal(t, owner(), "helpdesk")
}

func TestBackAfterARenameFindsThePolicy(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreatePolicy("old")
	v := signIn(t, admin)
	v.open("policies", "old", "versions")
	v.Click("Definition")
	v.Fill("Policy name", "new")
	v.Click("Save changes")
	v.See("Version 2")
	v.Eval("history.back()")
	v.See("Roll back to version 1")
}

func TestPlaygroundSaysWhatItCouldNotLoad(t *testing.T) {
	t.Parallel()
	// The browser of the tests resolves no name, so nothing leaves the machine.
	browser.Open(t, harness.Start(t).URL+"/playground", "https://cdn.jsdelivr.net").See("could not load GraphiQL from")
}
