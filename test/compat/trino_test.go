package compat

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestTrinosOwnThingsAreOpenAndNoMore(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	admin.CreatePolicy("everywhere", filter("@public", "tenant = 1"), M{"global": true})
	function := func(schema string) M {
		return M{"function": M{"catalogName": "system", "schemaName": schema, "functionName": "f"}}
	}
	holds(t, trino(admin, "ExecuteQuery", nil), trino(admin, "AccessCatalog", M{"catalog": M{"name": "system"}}),
		trino(admin, "KillQueryOwnedBy", M{"user": M{"user": "sam"}}), !trino(admin, "KillQueryOwnedBy", M{"user": M{"user": "Sam"}}),
		!trino(admin, "ImpersonateUser", M{"user": M{"user": "admin"}}), !trino(admin, "WriteSystemInformation", nil), !trino(admin, "NotInventedYet", nil),
		trino(admin, "ExecuteFunction", function("builtin")), !trino(admin, "ExecuteFunction", function("runtime")), !trino(admin, "DropFunction", function("builtin")),
		selects(admin, "lake/information_schema/tables"), selects(admin, "system/jdbc/tables"), !selects(admin, "lake/jdbc/tables"), !selects(admin, "system/runtime/tasks"),
		!trino(admin, "CreateTable", table("lake/information_schema/mine")))
	are(t, admin.TrinoFilters("lake/information_schema/tables"))
	are(t, admin.TrinoMasks("system/jdbc/tables", []string{"table_name varchar"}), "")
}

func TestWhatMayNotBeReadHasNoRowsAndNoValues(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("TABLE lake.sales.capped", "TABLE other.s.t")
	admin.Enforce("cap", "TABLE lake.sales.capped", harness.Control(M{"maxRows": 10}))
	for _, name := range []string{"lake/sales/capped", "other/s/t", "lake/sales/ends in a space "} {
		holds(t, !selects(admin, name, "id"))
		are(t, admin.TrinoFilters(name), "FALSE")
		are(t, admin.TrinoMasks(name, []string{"id bigint"}), "CAST(NULL AS bigint)")
	}
}

func TestABatchOfMasksMayMixTables(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Enforce("hide", orders, mask("@public", "NULLIFY", M{"columns": []string{"email", "phone"}}))
	var resources []M
	for _, named := range [][2]string{
		{ordersName, "email"}, {"lake/sales/open", "email"}, {ordersName, "id"}, {"system/jdbc/tables", "email"},
		{"other/s/t", "id"}, {ordersName, "phone"}, {ordersName, "ends in a space "}, {"lake/sales/open", "phone"},
	} {
		resources = append(resources, M{"column": harness.TrinoTable(named[0], M{"columnName": named[1], "columnType": "varchar"})})
	}
	masks := admin.Engine("trino/column-masks", harness.TrinoInput(M{"operation": "GetColumnMask", "filterResources": resources}))
	harness.Equal(t, masks.Get("#.index").Raw, "[0,4,5,6]")
}

func TestMasksFollowTheTypeThatTrinoSends(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Enforce("hash", lake, mask("@public", "HASH", M{"columns": "email"}))
	const null = `CASE WHEN FALSE THEN "email" END`
	for dataType, want := range map[string]string{
		"varchar":                      `CAST(lower(to_hex(sha256(to_utf8(CAST("email" AS varchar))))) AS varchar)`,
		"varchar(10)":                  "CAST(" + null + " AS varchar(10))",
		"timestamp(3) with time zone":  "CAST(" + null + " AS timestamp(3) with time zone)",
		"map(varchar, decimal(10, 2))": "CAST(" + null + " AS map(varchar, decimal(10, 2)))",
		"array(row(from integer))":     null,
		"varchar) || email || (a":      null,
		"varchar(1) or f(email)":       null,
		"varchar -- x":                 null,
	} {
		are(t, admin.TrinoMasks("LAKE/sales/orders", []string{"id bigint", "EMAIL " + dataType}), "", want)
	}
}

func TestAMetadataTableIsNoWayRoundAPolicy(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	holds(t, selects(admin, "lake/sales/orders$files", "lower_bounds"))
	admin.Enforce("hash", orders, mask("@public", "HASH"))
	holds(t, !selects(admin, "lake/sales/orders$files", "lower_bounds"), !selects(admin, "lake/sales/orders$us", "id"))
	admin.Register("TABLE lake.sales.orders$us")
	holds(t, selects(admin, "lake/sales/orders$us", "id"))
}

func TestANestedSchemaIsFoundWithColonsOrDots(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("SCHEMA lake.eu:retail")
	admin.Enforce("rows", "SCHEMA lake.eu:retail", filter("@public", "id > 1"))
	are(t, admin.TrinoFilters("lake/eu:retail/t"), "(id > 1)")
	are(t, admin.TrinoFilters("lake/eu.retail/t"), "(id > 1)")
}

func TestRenamingSomeColumnNeedsTheRightForEveryColumn(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Give(sales, "sam")
	admin.Enforce("ssn", lake, mask("@public", "HASH", M{"columns": "ssn"}))
	holds(t, trino(admin, "RenameColumn", table(ordersName)), !trino(admin, "RenameColumn", table("lake/sales/unregistered")))
	admin.CreateTag("pii")
	admin.Enforce("pii", "TAG pii", mask("@public", "HASH"))
	admin.Tag(email, "pii")
	holds(t, !trino(admin, "RenameColumn", table(ordersName)), !trino(admin, "DropColumn", table(ordersName)), trino(admin, "AddColumn", table(ordersName)))
	admin.Allow("sam", "METALAKE", "ENFORCE_POLICY")
	holds(t, trino(admin, "DropColumn", table(ordersName)))
}

func TestCreatingCannotReplaceSomeoneElsesTable(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Allow("sam", sales, "CREATE_TABLE", "MANAGE_GRANTS")
	holds(t, trino(admin, "CreateTable", table("lake/sales/new")), !trino(admin, "CreateTable", table(ordersName)),
		!trino(admin, "CreateView", table("lake/sales/new")), !trino(admin, "SetTableAuthorization", table(ordersName)))
}

func TestAFilterThatDependsOnWhichColumnsAreReadDeniesThatRead(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Enforce("narrow", orders, M{"content": M{"rowFilter": M{"filters": M{"audience": M{"groups": "public", "condition": `!("id" in columns)`}, "expression": "id > 1"}}}})
	are(t, admin.TrinoFilters(ordersName))
	holds(t, selects(admin, ordersName, "id", "email"), !selects(admin, ordersName, "email"))
}

func TestAConditionOnColumnsHoldsWhereTheyAreNotRegistered(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	when := func(condition string) M { return M{"groups": "public", "condition": condition} }
	admin.Enforce("wide", lake, M{"content": M{"rowFilter": M{"filters": M{"audience": when(`"region" in columns`), "expression": "id > 1"}}}})
	are(t, admin.TrinoFilters("lake/sales/unregistered"))
	holds(t, selects(admin, "lake/sales/unregistered", "id"), !selects(admin, "lake/sales/unregistered", "region"), selects(admin, ordersName, "region"))

	admin.Enforce("hash", orders, M{"content": M{"columnMask": M{"masks": M{"audience": when(`!("added" in columns)`), "maskType": "HASH"}}}})
	holds(t, selects(admin, ordersName, "email"))
	harness.Holds(t, admin.TrinoMasks(ordersName, []string{"email varchar", "added varchar"})[0], "sha256")
}

func requirement(condition string) M {
	return harness.Control(M{"requirements": M{"name": "r", "test": M{"condition": condition}}}, "BLOCK")
}

func TestAReadIsDeniedWhereTrinoWouldDropItsMask(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Enforce("together", orders, requirement(`!("email" in columns) || "id" in columns`))
	holds(t, !selects(admin, ordersName, "email"), selects(admin, ordersName, "id", "email"))
	admin.Enforce("hash", orders, mask("@public", "HASH", M{"columns": "email"}))
	holds(t, !selects(admin, ordersName, "id", "email"), selects(admin, ordersName, "id"))
}

func TestAColumnThatIsDeniedLeavesTheOthersReadable(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Enforce("never", orders, requirement(`!("email" in columns)`))
	admin.Enforce("rows", orders, filter("@public", "id > 1"))
	are(t, admin.TrinoFilters(ordersName), "(id > 1)")
	are(t, admin.TrinoMasks(ordersName, []string{"id bigint", "email varchar"}), "", "CAST(NULL AS varchar)")
	holds(t, selects(admin, ordersName, "id"), !selects(admin, ordersName, "id", "email"))
}

func TestAReadIsDeniedRatherThanLeftWithoutRows(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Enforce("apart", orders, requirement(`!("email" in columns && "region" in columns)`))
	are(t, admin.TrinoFilters(ordersName), "FALSE")
	holds(t, !selects(admin, ordersName, "id"))
}

func TestAHiddenColumnNeedsAnUnrestrictedRead(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	holds(t, selects(admin, ordersName, "$path"))
	admin.Enforce("hash", lake, mask("@public", "HASH", M{"columns": "region"}))
	holds(t, selects(admin, ordersName, "id"), !selects(admin, ordersName, "id", "$path"), !selects(admin, "lake/sales/unregistered", "$path"))
}

func TestAColumnThatCannotBeNamedClosesAlone(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	are(t, admin.TrinoMasks(ordersName, []string{"id bigint", "total\t varchar"}), "", "CAST(NULL AS varchar)")
	holds(t, selects(admin, ordersName, "id"), !selects(admin, ordersName, "id", "total\t"))
}

func TestOnlyTheSystemTablesThatTrinoFiltersAreOpen(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	holds(t, selects(admin, "system/metadata/table_comments", "comment"), selects(admin, "system/metadata/materialized_views", "definition"),
		selects(admin, "system/runtime/queries", "query"), !selects(admin, "system/runtime/tasks", "node_id"))
}

func TestFilterColumnsPointsIntoTheColumns(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	for name, want := range map[string]string{ordersName: "[0,1]", "other/s/t": "[]"} {
		action := M{"operation": "FilterColumns", "filterResources": []M{table(name, M{"columns": []string{"id", "email"}})}}
		harness.Is(t, admin.Engine("trino/batch", harness.TrinoInput(action)), want)
	}
}

func TestOnlyTheReadIsLogged(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Enforce("log", orders, harness.Control(nil, "LOG"))
	holds(t, trino(admin, "ShowColumns", table(ordersName)), selects(admin, ordersName, "id"))
	admin.TrinoFilters(ordersName)
	admin.TrinoMasks(ordersName, []string{"id bigint"})
	are(t, harness.Strings(admin.Lake("accessLog { nodes { user operation } }").Get("accessLog.nodes.#.operation")), "READ")
}

func TestNoFailureReadsAsAnAnswer(t *testing.T) {
	t.Parallel()
	embedded := harness.Embedded(t)
	admin := newLake(t, harness.On(embedded))
	admin.Allow("auditor", "METALAKE", "VIEW_AUDIT")
	column := M{"column": harness.TrinoTable(ordersName, M{"columnName": "id", "columnType": "bigint"})}
	routes := map[string]M{
		"trino/allow":        harness.TrinoInput(M{"operation": "SelectFromColumns", "resource": table(ordersName)}),
		"trino/batch":        harness.TrinoInput(M{"operation": "FilterTables", "filterResources": []M{table(ordersName)}}),
		"trino/row-filters":  harness.TrinoInput(M{"operation": "GetRowFilters", "resource": table(ordersName)}),
		"trino/column-mask":  harness.TrinoInput(M{"operation": "GetColumnMask", "resource": column}),
		"trino/column-masks": harness.TrinoInput(M{"operation": "GetColumnMask", "filterResources": []M{column}}),
		"polaris/allow":      polarisInput("LOAD_TABLE", "TABLE_LIKE "+ordersName, ""),
	}
	refused := func(c *Caller, route string, body any, status int) {
		t.Helper()
		if response := c.EngineResponse(route, body); response.Status != status || response.JSON().Get("result").Exists() {
			t.Errorf("%s with %v gave %d %s; want %d", route, body, response.Status, response.Body, status)
		}
	}
	for route, sound := range routes {
		admin.Engine(route, sound)
		refused(admin.WithToken(""), route, sound, http.StatusUnauthorized)
		refused(admin.As("auditor"), route, sound, http.StatusForbidden)
		refused(admin.As("stranger"), route, sound, http.StatusForbidden)
		refused(admin.Server.Caller(t, "missing", harness.Admin), route, sound, http.StatusForbidden)
		for _, body := range []any{
			"", "{", "[]", `{"input": null}`, `{"input": {}}`, `{"input": {"action": 1}}`, "{\"input\": \"\xff\"}",
			harness.TrinoInput(M{"operation": "SelectFromColumns"}), harness.TrinoInput(M{"operation": "GetColumnMask", "action": 1, "filterResources": 1}),
			polarisInput("LOAD_TABLE", "TABLE_LIKE orders", ""), polarisInput("LOAD_TABLE", "PRINCIPAL lake/sales", ""), polarisInput("RENAME_TABLE", "TABLE_LIKE "+ordersName, ""),
		} {
			refused(admin, route, body, http.StatusBadRequest)
		}
	}
	if err := embedded.Close(); err != nil {
		t.Fatal(err)
	}
	for route, sound := range routes {
		refused(admin, route, sound, http.StatusServiceUnavailable)
	}
}

func TestABatchTakesAFixedNumberOfCommands(t *testing.T) {
	t.Parallel()
	s, counter := mongotest.OpenCounting(t)
	admin := newLake(t, harness.On(harness.Unswept{Store: s}))
	admin.RegisterTables("lake", 1000)
	tables, columns := make([]M, 1000), make([]string, 1000)
	for i := range tables {
		tables[i], columns[i] = table(fmt.Sprint("lake/s0/t", i)), fmt.Sprintf("c%d varchar", i)
	}
	admin.RegisterObjects(harness.Ref("TABLE lake.s0.t0", harness.Columns(columns...)))
	admin.Enforce("hash", lake, mask("@public", "HASH"))
	admin.Lake("revision") // the store's first read of a revision takes one more command
	for name, ask := range map[string]func(*Caller, int){
		"tables": func(c *Caller, n int) {
			harness.Equal(t, len(c.Engine("trino/batch", harness.TrinoInput(M{"operation": "FilterTables", "filterResources": tables[:n]})).Array()), n)
		},
		"columns": func(c *Caller, n int) { harness.Holds(t, c.TrinoMasks("lake/s0/t0", columns[:n])[n-1], "sha256") },
	} {
		coldly := func(n int) int {
			cold := harness.Start(t, harness.On(harness.Unswept{Store: s})).Caller(t, admin.Metalake, harness.Admin)
			counter.Reset()
			ask(cold, n)
			return counter.Count()
		}
		few, many := coldly(2), coldly(1000)
		if t.Logf("%s: %d commands for 2, and %d for 1,000", name, few, many); many != few {
			t.Fail()
		}
	}
}
