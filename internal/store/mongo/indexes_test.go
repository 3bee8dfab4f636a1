package mongo_test

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestEveryQueryInNormalUseHasAnIndex(t *testing.T) {
	uri := mongotest.URI(t)
	db := database(t, uri)
	var mu sync.Mutex
	sent := map[string]bson.Raw{} // by shape
	s := open(t, uri, beforeCommands(func(name string, command bson.Raw) {
		if !slices.Contains([]string{"find", "aggregate", "count", "distinct", "findAndModify", "update", "delete"}, name) {
			return
		}
		if collection, ok := command.Lookup(name).StringValueOK(); ok {
			mu.Lock()
			defer mu.Unlock()
			sent[name+" "+collection+" "+shape(bson.RawValue{Type: bson.TypeEmbeddedDocument, Value: command})] = slices.Clone(command)
		}
	}))
	useNormally(t, s)

	mu.Lock()
	commands := maps.Clone(sent)
	mu.Unlock()
	for _, command := range commands {
		for _, plan := range explain(t, db, command) {
			if strings.Contains(plan, "COLLSCAN") {
				t.Errorf("%s\nreads a whole collection:\n%s", command, plan)
			}
		}
	}
	harness.Holds(t, strings.Join(slices.Collect(maps.Keys(commands)), "\n"),
		"find metalakes", "findAndModify metalakes", "update metalakes", "delete metalakes",
		"find records", "aggregate records", "delete records", "find removed", "delete removed", "find access_log", "delete access_log")
	t.Logf("%d shapes were explained", len(commands))

	// explain does show a missing index, even in a later branch of a union.
	unindexed, err := bson.Marshal(bson.D{{Key: "aggregate", Value: "records"}, {Key: "cursor", Value: bson.M{}}, {Key: "pipeline", Value: []bson.M{
		{"$match": bson.M{"_id": "a"}},
		{"$unionWith": bson.M{"coll": "records", "pipeline": []bson.M{{"$match": bson.M{"v": "a"}}}}},
	}}})
	must(t, err)
	harness.Holds(t, explain(t, db, unindexed)[0], "COLLSCAN")
}

func useNormally(t *testing.T, s store.Store) {
	const table = "TABLE lake.sales.orders"
	server := harness.Start(t, harness.On(s))
	admin := server.NewLake(t)
	admin.RegisterTables("lake", 300)
	admin.RegisterObjects(harness.Ref(table, harness.Columns("id", "email")))
	admin.Enforce("keep", "CATALOG lake")
	admin.Enforce("logged", table, harness.Control(nil, "LOG"))
	admin.CreateTag("pii")
	admin.Enforce("masked", "TAG pii", harness.Mask("ann", "HASH"))
	admin.Tag("COLUMN lake.sales.orders.email", "pii")
	admin.Mutate("updatePolicy", harness.M{"name": "keep", "comment": "for a month"})
	admin.Allow("ann", "CATALOG lake", "USE_CATALOG", "USE_SCHEMA")
	admin.Allow("ann", table, "SELECT_TABLE")

	ann := admin.As("ann")
	for _, caller := range []*harness.Caller{admin, ann} {
		for _, filter := range []harness.M{nil, {"search": "ord"}, {"under": harness.Ref("SCHEMA lake.sales")}, {"policyTypes": "CUSTOM"}} {
			caller.Objects(filter, 100)
		}
		caller.Effective(table)
		caller.Query(`query($m: String!) { metalakes { name } policies(metalake: $m, filter: {search: "ee"}) { totalCount } }`, nil)
	}
	admin.Object(table, "children { nodes { effectiveTags { name } } } grants { totalCount }")
	admin.Policy("keep", "attachedObjects { totalCount } attachedTags { totalCount }")
	admin.Lake(`tags { nodes { attachedObjects { totalCount } } } roles { nodes { grants { totalCount } members { totalCount } } }`)
	ann.Ask("dataAccess", harness.M{"table": "lake.sales.orders"}, "allowed")
	harness.Eventually(t, "the access is logged", func() bool {
		return admin.Lake(`accessLog(filter: {user: "ann"}) { nodes { user } }`).Get("accessLog.nodes.#").Int() > 0
	})
	must(t, s.ExpireLog(t.Context(), time.Now().Add(time.Hour)))

	admin.Rename(table, "lake.sales.purchases")
	admin.Drop("SCHEMA lake.s0")
	admin.Mutate("deletePolicy", harness.M{"name": "keep"})
	harness.Rows(t, s, admin.Metalake)
	passing := server.NewLake(t)
	passing.Mutate("deleteMetalake", harness.M{"name": passing.Metalake})
	must(t, s.Reclaim(t.Context()))
}

// shape keeps the names and types in a value. A list has each shape of its items once.
func shape(value bson.RawValue) string {
	var parts []string
	if document, ok := value.DocumentOK(); ok {
		elements, _ := document.Elements() // the driver wrote it
		for _, element := range elements {
			parts = append(parts, element.Key()+":"+shape(element.Value()))
		}
	} else if list, ok := value.ArrayOK(); ok {
		items, _ := list.Values()
		for _, item := range items {
			parts = append(parts, shape(item))
		}
	} else {
		return value.Type.String()
	}
	slices.Sort(parts)
	return "{" + strings.Join(slices.Compact(parts), ",") + "}"
}

// explain returns the plan of a command, or one for each statement of a bulk write.
func explain(t *testing.T, db *driver.Database, sent bson.Raw) (plans []string) {
	t.Helper()
	var command bson.D
	must(t, bson.Unmarshal(sent, &command))
	command = slices.DeleteFunc(command, func(e bson.E) bool {
		return strings.HasPrefix(e.Key, "$") ||
			slices.Contains([]string{"lsid", "txnNumber", "autocommit", "startTransaction", "readConcern", "writeConcern", "maxTimeMS"}, e.Key)
	})
	run := func() {
		plan, err := db.RunCommand(t.Context(), bson.D{{Key: "explain", Value: command}, {Key: "verbosity", Value: "queryPlanner"}}).Raw()
		must(t, err)
		harness.Holds(t, plan.String(), "winningPlan")
		plans = append(plans, plan.String())
	}
	bulk := slices.IndexFunc(command, func(e bson.E) bool { return e.Key == "updates" || e.Key == "deletes" })
	if bulk < 0 {
		run()
		return plans
	}
	for _, statement := range command[bulk].Value.(bson.A) {
		command[bulk].Value = bson.A{statement}
		run()
	}
	return plans
}
