package console

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/browser"
	"github.com/precept-gql/precept/test/support/harness"
)

type (
	M      = harness.M
	Caller = harness.Caller
)

const (
	lake   = "CATALOG catalog1"
	sales  = "SCHEMA catalog1.sales"
	orders = "TABLE catalog1.sales.orders"
)

// newLake returns the owner of a metalake with two tables.
func newLake(t *testing.T) *Caller {
	t.Helper()
	admin := harness.Start(t).NewLake(t)
	admin.RegisterObjects(harness.Ref(orders, harness.Columns("id bigint", "email varchar", "region varchar")), harness.Ref("TABLE catalog1.sales.returns"))
	return admin
}

// A visit is a page on which a caller has signed in.
type visit struct {
	*browser.Page
	t      *testing.T
	caller *Caller
}

func signIn(t *testing.T, caller *Caller) visit {
	t.Helper()
	page := browser.Open(t, caller.Server.URL+"/#token="+caller.Token)
	page.See("Sign out")
	page.Settle()
	return visit{page, t, caller}
}

// open goes to a view of the caller's metalake by its URL, and loads it anew.
func (v visit) open(path ...string) {
	v.t.Helper()
	address := v.caller.Server.URL + "/#/" + v.caller.Metalake
	for _, part := range path {
		if strings.HasPrefix(part, "?") {
			address += part
		} else {
			address += "/" + url.PathEscape(part)
		}
	}
	v.Eval(fmt.Sprintf(`history.pushState(null, "", %q)`, address))
	v.Reload()
	v.See("Sign out")
	v.Settle()
}

// confirm sends the open dialog, and waits for the view to show the outcome.
func (v visit) confirm(button string) {
	v.t.Helper()
	v.Settle()
	v.Click(button)
	v.Gone("Reason")
	v.Settle()
}

func (v visit) offers(names ...string) {
	v.t.Helper()
	controls := v.Controls()
	for _, name := range names {
		if !slices.Contains(controls, name) {
			v.t.Fatalf("%q is not among the controls %q", name, controls)
		}
	}
}

func (v visit) offersNone(prefixes ...string) {
	v.t.Helper()
	for _, control := range v.Controls() {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(control, prefix) }) {
			v.t.Fatalf("%q is offered", control)
		}
	}
}

// hasRows compares the rows of the tables in an element. Each is its cells that have text, with bars between them.
func (v visit) hasRows(within string, want ...string) {
	v.t.Helper()
	var rows []string
	for _, cells := range v.Rows(within) {
		rows = append(rows, strings.Join(slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }), " | "))
	}
	harness.Are(v.t, rows, want...)
}
