package compat

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// These tests are about what reaches a table's data without Trino asking for a filter or a mask.

func function(name string) M {
	named := harness.TrinoTable(name)
	return M{"function": M{"catalogName": named["catalogName"], "schemaName": named["schemaName"], "functionName": named["tableName"]}}
}

func TestTheChangesOfATableNeedAnUnrestrictedRead(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.RegisterObjects(harness.Ref("TABLE lake.sales.feed", harness.Columns("email varchar", "_change_type varchar")))
	holds(t, selects(admin, ordersName, "email", "_change_type"))
	admin.Enforce("hash", lake, mask("@public", "HASH", M{"columns": "email"}))
	holds(t, !selects(admin, ordersName, "id", "_change_type"), selects(admin, "lake/sales/feed", "email", "_change_type"),
		!selects(admin, "lake/sales/feed", "email", "_change_type", "_change_ordinal"))
}

func TestAProcedureNeedsAnOwnerOrItsOwnGrant(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("FUNCTION lake.system.rollback_to_snapshot", "FUNCTION lake.system.query")
	admin.Allow("sam", lake, "EXECUTE_FUNCTION")
	calls := func(name string) bool { return trino(admin, "ExecuteProcedure", function(name)) }
	runs := func(name string) bool { return trino(admin, "ExecuteFunction", function(name)) }
	holds(t, !calls("lake/system/rollback_to_snapshot"), !runs("lake/system/query"), runs("lake/system/table_changes"), runs("lake/sales/tax"),
		calls("system/runtime/kill_query"))

	admin.Allow("sam", "FUNCTION lake.system.rollback_to_snapshot", "EXECUTE_FUNCTION")
	holds(t, calls("lake/system/rollback_to_snapshot"), !calls("lake/system/register_table"), !runs("lake/system/query"))
	admin.Give(lake, "sam")
	holds(t, calls("lake/system/register_table"), runs("lake/system/query"))
}

func TestAStrictCreateAsksForTheRightToAlter(t *testing.T) {
	t.Parallel()
	admin := newLake(t, func(s *harness.Settings) { s.Trino.StrictCreate = true })
	admin.Allow("sam", sales, "CREATE_TABLE")
	holds(t, !trino(admin, "CreateTable", table("lake/sales/unregistered")))
	admin.Allow("sam", sales, "MODIFY_TABLE")
	holds(t, trino(admin, "CreateTable", table("lake/sales/unregistered")))
}

func TestHiddenRowsCannotBeDestroyed(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Allow("sam", sales, "MODIFY_TABLE", "CREATE_TABLE")
	admin.Enforce("rows", orders, filter("@eu", "region = 'EU'"))
	for _, operation := range []string{"TruncateTable", "CreateTable"} {
		holds(t, trino(admin, operation, table(ordersName)), !trino(admin, operation, table(ordersName), "eu"))
	}
	holds(t, trino(admin, "DeleteFromTable", table(ordersName), "eu"))
}

func TestAMaterializedViewIsKeptAsATableIs(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("VIEW lake.sales.totals")
	optimize := M{"table": harness.TrinoTable("lake/sales/totals"), "function": M{"functionName": "OPTIMIZE"}}
	may := func() []bool {
		return []bool{trino(admin, "ExecuteTableProcedure", optimize), trino(admin, "SetMaterializedViewComment", optimize)}
	}
	harness.Equal(t, may(), []bool{false, false})
	admin.Give("VIEW lake.sales.totals", "sam")
	harness.Equal(t, may(), []bool{true, true})
}
