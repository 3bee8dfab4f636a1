package console

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestARoleIsGivenGrantsAndMembers(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	v := signIn(t, admin)
	v.Click("Roles")
	v.Click("+ Role")
	v.Fill("Role name", "reader")
	v.confirm("Create role")
	v.Click("+ Grant")
	v.Choose("Grant on", "Catalog")
	v.Fill("Catalog", "catalog1")
	v.offersNone("CREATE_POLICY")
	for _, privilege := range []string{"USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE"} {
		v.Click(privilege)
	}
	v.confirm("Grant")
	v.Click("+ Members")
	v.Fill("Users", "sam")
	v.Fill("Reason", "joined the team")
	v.confirm("Add members")
	harness.Equal(t, admin.As("sam").Sees(orders), true)

	member := signIn(t, admin.As("sam"))
	member.open("roles")
	member.hasRows("main", "reader | 3 privileges | Not shown to you | admin")
	member.open("roles", "reader")
	member.offersNone("+", "Revoke", "Remove", "Delete")

	v.open("explore", "table", "catalog1.sales.orders")
	v.offersNone("Revoke")
	v.Click("+ Grant")
	v.Fill("Role", "reader")
	v.Click("SELECT_TABLE")
	v.Choose("Effect", "Deny, whatever else allows it")
	v.confirm("Grant")
	harness.Equal(t, admin.As("sam").Sees(orders), false)
	v.Click("Lift the denial of SELECT_TABLE on catalog1.sales.orders from reader")
	v.confirm("Revoke")
	harness.Equal(t, admin.As("sam").Sees(orders), true)

	v.Click("Change log")
	harness.Holds(t, v.Text("details"), "SELECT_TABLE on catalog1.sales.orders", "reader")
	v.See("joined the team", "sam")
}
