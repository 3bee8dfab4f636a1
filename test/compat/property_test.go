package compat

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// What an engine's request may not be allowed without, as GraphQL names it.
var (
	trinoNeeds = map[string]string{
		"ShowColumns": "DESCRIBE", "SelectFromColumns": "READ", "CreateViewWithSelectFromColumns": "READ", "InsertIntoTable": "WRITE", "UpdateTableColumns": "WRITE",
		"TruncateTable": "WRITE", "CreateTable": "CREATE", "AddColumn": "ALTER", "RenameTable": "RENAME", "DropTable": "DROP", "SetTableAuthorization": "GOVERN",
		"ExecuteTableProcedure": "EXPIRE_SNAPSHOTS",
	}
	polarisNeeds = map[string]string{
		"TABLE_EXISTS": "DESCRIBE", "LOAD_TABLE": "READ", "LOAD_TABLE_WITH_READ_DELEGATION": "READ", "LOAD_TABLE_WITH_WRITE_DELEGATION": "WRITE", "UPDATE_TABLE": "ALTER",
		"ADD_TABLE_SNAPSHOT": "WRITE", "CREATE_TABLE_DIRECT": "CREATE", "ADD_TABLE_SCHEMA": "ALTER", "DROP_TABLE_WITH_PURGE": "DROP", "REMOVE_TABLE_SNAPSHOTS": "EXPIRE_SNAPSHOTS",
	}
	allColumns = []string{"id", "email", "region"}
)

// A world is a metalake with random grants and policies.
type world struct {
	*testing.T
	*rand.Rand
	admin *Caller
	seen  map[string]bool
}

func (w *world) pick(options ...string) string { return options[w.IntN(len(options))] }

func (w *world) furnish() {
	admin := w.admin
	admin.RegisterObjects(harness.Ref(orders, harness.Columns("id varchar", "email varchar", "region varchar")))
	admin.Allow("@public", lake, "USE_CATALOG", "USE_SCHEMA")
	admin.Allow(w.pick("@public", "@red"), lake, "SELECT_TABLE")
	admin.Allow("@red", w.pick(lake, sales), "CREATE_TABLE", w.pick("MODIFY_TABLE", "MAINTAIN_TABLE"))
	admin.Deny("@blue", w.pick(sales, orders), w.pick("SELECT_TABLE", "MODIFY_TABLE"))
	admin.Give(w.pick(sales, orders), w.pick("@red", "@blue"))
	admin.CreateTag("pii")
	admin.Tag(w.pick(email, email, orders), "pii")
	for i := range w.IntN(4) {
		member, test := w.pick("@public", "@red", "sam"), M{"condition": w.pick(`"red" in user.groups`, `"id" in columns`, `!("id" in columns)`, `operation != "WRITE"`)}
		admin.Enforce(fmt.Sprint("p", i), w.pick(lake, orders, "TAG pii"), []M{
			mask(member, w.pick("HASH", "NONE"), M{"columns": w.pick("*", "email", "re*")}),
			filter(member, w.pick("", "id > '1'")),
			harness.Control(M{"maxRows": 5}),
			harness.Control(M{"requirements": M{"name": "r", "test": test}}),
			harness.Control(M{"rowFilters": M{"name": "r", "when": test, "expression": "region = 'EU'"}}, w.pick("MASK", "BLOCK", "NOTIFY")),
		}[w.IntN(5)])
	}
}

func (w *world) decision(groups []string, operation, target string, more ...M) (allowed, restricted bool) {
	request := M{"operation": operation, "object": harness.Ref(target)}
	for _, members := range more {
		for key, value := range members {
			request[key] = value
		}
	}
	answer := w.admin.Ask("accessDecisions", M{"subject": M{"user": "sam", "groups": groups}, "requests": request}, "allowed restricted")
	return answer.Get("0.allowed").Bool(), answer.Get("0.restricted").Bool()
}

func (w *world) implies(what string, route, graphQL bool) {
	w.Helper()
	if w.seen[fmt.Sprint(what, " ", route)] = true; route && !graphQL {
		w.Fatalf("%s gives more than GraphQL in\n%s", what, w.admin.Lake("policyBundle").Raw)
	}
}

func (w *world) compareDecisions(name string, groups, columns []string) {
	target := "TABLE " + strings.ReplaceAll(name, "/", ".")
	for operation, needs := range trinoNeeds {
		resource, more := table(name), M{}
		resource["function"] = M{"functionName": "EXPIRE_SNAPSHOTS"}
		if strings.HasSuffix(operation, "FromColumns") || operation == "UpdateTableColumns" {
			resource, more["columns"] = table(name, M{"columns": columns}), columns
		} else if needs == "RENAME" {
			more["newFullName"] = "lake.sales.renamed"
		}
		allowed, _ := w.decision(groups, needs, target, more)
		w.implies(operation, trino(w.admin, operation, resource, groups...), allowed)
	}
	everyColumn := true
	for _, column := range allColumns {
		allowed, _ := w.decision(groups, "RENAME", "COLUMN"+strings.TrimPrefix(target, "TABLE")+"."+column)
		everyColumn = everyColumn && allowed
	}
	w.implies("RenameColumn", trino(w.admin, "RenameColumn", table(name), groups...), everyColumn)
	visible, _ := w.decision(groups, "DESCRIBE", target)
	w.implies("FilterTables", len(w.admin.Engine("trino/batch", harness.TrinoInput(M{"operation": "FilterTables", "filterResources": []M{table(name)}}, groups...)).Array()) > 0, visible)
	readable, restricted := w.decision(groups, "READ", target)
	for action, needs := range polarisNeeds {
		allowed, _ := w.decision(groups, needs, target)
		w.implies(action, polaris(w.admin, action, "TABLE_LIKE "+name, groups...), allowed && (!strings.HasSuffix(action, "DELEGATION") || readable && !restricted))
	}
}

// compareRestrictions holds what Trino would apply to a read that it allows against dataAccess.
func (w *world) compareRestrictions(name string, groups, columns []string) {
	if !trino(w.admin, "SelectFromColumns", table(name, M{"columns": columns}), groups...) {
		return
	}
	want := w.admin.Ask("dataAccess", M{"table": strings.ReplaceAll(name, "/", "."), "columns": columns, "dialect": "TRINO", "subject": M{"user": "sam", "groups": groups}},
		"rowFilter maxRows masks { column expression }")
	w.implies("no row limit", true, want.Get("maxRows").Value() == nil)
	filters := strings.Join(w.admin.TrinoFilters(name, groups...), "")
	if filters == "FALSE" {
		return
	}
	for predicate := range strings.SplitSeq(want.Get("rowFilter").String(), " AND ") {
		w.implies("an unfiltered read", !strings.Contains(filters, predicate) || predicate == "", predicate == "")
	}
	masks := w.admin.TrinoMasks(name, []string{"id varchar", "email varchar", "region varchar"}, groups...)
	for _, column := range columns {
		action := M{"operation": "GetColumnMask", "resource": M{"column": harness.TrinoTable(name, M{"columnName": column, "columnType": "varchar"})}}
		single, wanted := w.admin.Engine("trino/column-mask", harness.TrinoInput(action, groups...)).Get("expression").String(), want.Get(`masks.#(column=="`+column+`").expression`).String()
		for _, got := range []string{single, masks[slices.Index(allColumns, column)]} {
			if !trino(w.admin, "SelectFromColumns", table(name, M{"columns": []string{column}}), groups...) {
				got = "" // as Trino has it
			}
			hidden := strings.Contains(got, "WHEN FALSE") || strings.HasPrefix(got, "CAST(NULL") || wanted != "" && strings.Contains(got, wanted)
			w.implies("an unmasked read", !hidden, wanted == "")
		}
	}
}

func TestNoRouteGivesMoreThanGraphQL(t *testing.T) {
	t.Parallel()
	server, w := harness.Start(t), &world{T: t, Rand: rand.New(rand.NewPCG(7, 7)), seen: map[string]bool{}}
	for range *worlds {
		w.admin = server.NewLake(t)
		w.furnish()
		for i, groups := range [][]string{{}, {"red"}, {"red", "blue"}} {
			for _, name := range []string{ordersName, "lake/sales/unregistered"} {
				columns := slices.DeleteFunc(slices.Clone(allColumns), func(string) bool { return w.IntN(3) == 0 })
				if w.compareRestrictions(name, groups, columns); w.IntN(3) == i {
					w.compareDecisions(name, groups, columns)
				}
			}
		}
	}
	// Each comparison but that of the row limit must have met both answers.
	harness.Equal(t, len(w.seen), 2*(len(trinoNeeds)+len(polarisNeeds)+4)+1)
}

var worlds = flag.Int("worlds", 30, "how many metalakes the comparison with GraphQL draws")
