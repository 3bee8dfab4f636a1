package review

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/backup"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestReviewEqualsAskingAboutEveryUserAndTable(t *testing.T) {
	t.Parallel()
	rows := 0
	for seed := range uint64(25) {
		w := newWorld(seed)
		admin := harness.Start(t, w.clock.option).NewLake(t)
		w.furnish(t, admin)
		for range 40 {
			w.step(t, admin)
		}
		for _, user := range users {
			admin.Mutate("setMetalakeUser", M{"name": user, "attributes": pick(w, M{"known": "yes"}, M{"region": "EU"}, M{"region": "US"})})
		}
		rows += compareReview(t, w, admin)
	}
	if rows < 200 {
		t.Errorf("only %d rows were compared", rows)
	}
}

func compareReview(t *testing.T, w *world, admin *harness.Caller) (compared int) {
	tables := admin.Objects(M{"types": "TABLE"}, 100)
	byKey := map[string]gjson.Result{}
	for _, row := range reviewRows(admin, M{}, 1+w.IntN(12)) {
		key := row.Get("principal.name").Str + " " + row.Get("table").Str
		if byKey[key].Exists() {
			t.Fatalf("%s has two rows", key)
		}
		byKey[key] = row
	}
	withTokens := decisions(admin, []M{{"user": "ann", "attributes": M{"region": "EU"}}}, tables, nil)
	for key, answer := range decisions(admin, everyUser(), tables, nil) {
		row := byKey[key]
		if !answer.Get("allowed").Bool() {
			if row.Exists() && !row.Get("conditional").Bool() {
				t.Fatalf("%s may not read, but has the row %s", key, row.Raw)
			}
			continue
		}
		compared++
		if row.Get("rowFilter").Raw != answer.Get("rowFilter").Raw || row.Get("maskedColumns").Raw != answer.Get("masks.#.column").Raw {
			t.Fatalf("%s gets %s, but has the row %s", key, answer.Raw, row.Raw)
		}
	}
	storesRegion := strings.Contains(admin.Lake(`user(name: "ann") { attributes }`).Raw, "region")
	for key, answer := range withTokens {
		if answer.Get("allowed").Bool() && !storesRegion && !byKey[key].Exists() {
			t.Fatalf("%s can read with an attribute in a token, but has no row", key)
		}
	}
	for _, row := range reviewRows(admin, M{"user": "bob"}, 3) {
		harness.Equal(t, row.Raw, byKey["bob "+row.Get("table").Str].Raw)
	}
	for _, table := range tables {
		comparePairs(t, admin, table)
	}
	return compared
}

// comparePairs has a stranger bring any two groups, and looks for both among those who read a column raw.
func comparePairs(t *testing.T, admin *harness.Caller, table string) {
	listed := strings.Join(who(admin, M{"object": harness.Ref("COLUMN " + table + ".ssn"), "unmasked": true}), " ")
	readsRaw := func(brought ...string) bool {
		answer := admin.Ask("dataAccess", M{"table": table, "columns": "ssn", "subject": M{"user": "nobody", "groups": brought}}, "allowed masks { column }")
		return answer.Get("allowed").Bool() && answer.Get("masks.#").Int() == 0
	}
	known := strings.Join(who(admin, M{}), " ") + admin.Lake("policyBundle users { nodes { groups } }").Raw
	for i, a := range groups {
		for _, b := range groups[:i] {
			both := strings.Contains(listed, "@"+a) && strings.Contains(listed, "@"+b)
			areKnown := strings.Contains(known, `"`+a+`"`) && strings.Contains(known, `"`+b+`"`) && !strings.Contains(known, "expiresAt")
			if areKnown && !both && readsRaw(a, b) && !readsRaw(a) && !readsRaw(b) {
				t.Fatalf("%s and %s together read %s raw, but the review has only %s", a, b, table, listed)
			}
		}
	}
}

// answers are all that can be asked about the past.
func answers(admin *harness.Caller, asOf *time.Time) string {
	var text strings.Builder
	for _, row := range reviewRows(admin, M{"asOf": asOf}, 1000) {
		text.WriteString(row.Raw + "\n")
	}
	found := decisions(admin, everyUser()[:2], allTables(), asOf)
	for _, key := range slices.Sorted(maps.Keys(found)) {
		text.WriteString(key + found[key].Raw + "\n")
	}
	bundle := admin.Query("query($m: String!, $t: DateTime) { metalake(name: $m) { policyBundle(asOf: $t) } }", M{"t": asOf})
	return text.String() + bundle.Raw
}

func TestThePastAnswersAsItDidThen(t *testing.T) {
	t.Parallel()
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		for seed := range uint64(3) {
			w := newWorld(100 + seed)
			admin := harness.Start(t, harness.On(harness.Unswept{Store: s}), w.clock.option).NewLake(t)
			w.furnish(t, admin)
			given := map[time.Time]string{}
			for i := range 90 {
				w.step(t, admin)
				if w.IntN(6) == 0 {
					if err := govern.NewSweeper(s).Sweep(t.Context()); err != nil {
						t.Fatal(err)
					}
				}
				if i%4 == 0 {
					given[w.clock.now()] = answers(admin, nil)
				}
			}
			w.clock.advance(time.Hour)
			restarted := harness.Start(t, harness.On(restored(t, s)), w.clock.option).Caller(t, admin.Metalake, harness.Admin)
			for then, answer := range given {
				harness.Equal(t, answers(admin, &then), answer)
				harness.Equal(t, answers(restarted, &then), answer)
			}
		}
	})
}

func restored(t *testing.T, from store.Store) store.Store {
	var file bytes.Buffer
	if _, err := backup.Write(t.Context(), from, &file, time.Now()); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "precept.db")
	open := func(ctx context.Context) (store.Restorer, error) { return bolt.Restore(ctx, path) }
	if _, err := backup.Restore(t.Context(), bytes.NewReader(file.Bytes()), open); err != nil {
		t.Fatal(err)
	}
	opened, err := bolt.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return opened
}

func (w *world) bundleMutation() (string, M) {
	policy := pick(w, policies...)
	entry := M{"name": policy, "content": w.content(policy), "attachedObjects": []M{harness.Ref(pick(w, w.carrier(), "SCHEMA lake.finance"))}}
	tag := M{"name": pick(w, tags...), "attachedObjects": []M{w.taggable()}[:w.IntN(2)]}
	role := M{"name": pick(w, roles...), "grants": []M{w.grant()}[:w.IntN(2)]}
	bundle := pick(w, M{"policies": []M{entry}}, M{"tags": []M{tag}}, M{"roles": []M{role}})
	bundle["version"] = 1
	return "applyPolicyBundle", M{"bundle": bundle, "prune": w.IntN(4) == 0, "scope": pick(w, nil, harness.Ref("SCHEMA lake.finance"))}
}

func TestStewardChangesNoDecisionOutsideTheScope(t *testing.T) {
	t.Parallel()
	outside := slices.DeleteFunc(allTables(), func(name string) bool { return strings.HasPrefix(name, "lake.finance.") })
	changedInside := 0
	for seed := range uint64(20) {
		w := newWorld(200 + seed)
		admin := harness.Start(t, w.clock.option).NewLake(t)
		w.furnish(t, admin)
		admin.RegisterObjects(tableInput("lake.finance.t0"), tableInput("lake.sales.t0"))
		if seed%3 == 0 {
			admin.RegisterObjects(harness.Ref("TABLE lake.sales.t0", M{"partitionOf": "lake.finance.t0"}))
		}
		admin.AttachToTag("pii", "p2")
		admin.Tag("COLUMN lake.sales.t0.ssn", "pii")
		admin.Give("TAG pii", "steward")
		admin.Give("POLICY p0", "steward")
		admin.Give("SCHEMA lake.finance", "steward")
		admin.Allow("steward", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE", "CREATE_POLICY", "CREATE_TAG", "APPLY_POLICY", "APPLY_TAG")
		admin.Allow("steward", "SCHEMA lake.finance", "ENFORCE_POLICY")
		subjects := append(everyUser(), M{"user": "steward"})
		state := func(tables []string) string { return fmt.Sprint(decisions(admin, subjects, tables, nil)) }
		before, inside := state(outside), state(allTables()[:3])
		for range 150 {
			mutation, input := pick(w, w.policyMutation, w.policyMutation, w.bundleMutation)()
			if !try(t, admin.As("steward"), mutation, input) {
				continue
			}
			if state(outside) != before {
				t.Fatalf("%s with %v changed a decision outside", mutation, input)
			}
			if now := state(allTables()[:3]); now != inside {
				changedInside++
				inside = now
			}
		}
	}
	if changedInside < 20 {
		t.Errorf("the steward changed decisions inside the scope only %d times", changedInside)
	}
}

// An expired member must be told from one who was removed by nothing.
func TestExpiredMemberHasWhatARemovedOneHas(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		var seen [2]string
		for variant := range seen {
			w := newWorld(300 + seed)
			server := harness.Start(t, w.clock.option, func(s *harness.Settings) { s.AnyCase = seed%2 == 0 })
			admin := server.Caller(t, "m", harness.Admin)
			admin.Mutate("createMetalake", M{"name": "m"})
			w.furnish(t, admin)
			admin.Mutate("grantPrivileges", M{"role": "r0", "grants": M{"on": harness.Securable("METALAKE"), "privileges": []string{"CREATE_TAG", "VIEW_AUDIT"}}})
			members := []M{harness.Principal("ann"), w.member(), harness.Principal("@public"), harness.Principal("@red")}
			for _, role := range roles[:2] {
				admin.Mutate("assignMetalakeRole", M{"role": role, "membersToAdd": members, "expiresAt": epoch.Add(time.Hour)})
			}
			harness.Equal(t, try(t, admin.As("ann"), "createMetadataTag", M{"name": "early"}), true)
			everyPath(t, admin) // so that all which can be cached is
			for _, role := range roles[:2*variant] {
				admin.Mutate("assignMetalakeRole", M{"role": role, "membersToRemove": members})
			}
			w.clock.advance(time.Hour)
			seen[variant] = everyPath(t, admin)
		}
		harness.Equal(t, seen[0], seen[1])
	}
}

func everyPath(t *testing.T, admin *harness.Caller) string {
	ann := admin.As("ann")
	trino := M{"input": M{"context": M{"identity": M{"user": "ann"}}, "action": M{"operation": "SelectFromColumns",
		"resource": M{"table": M{"catalogName": "lake", "schemaName": "sales", "tableName": "t0", "columns": []string{"id"}}}}}}
	return fmt.Sprintln(
		decisions(admin, everyUser(), allTables(), nil),
		reviewRows(admin, M{}, 1000),
		admin.Ask("groupedAccess", M{"tables": allTables(), "subjects": everyUser()}, "groupings answers { allowed rowFilter validUntil }").Raw,
		admin.Lake(`user(name: "ann") { roles { nodes { name } } } role(name: "r0") { members { nodes { name } } }`).Raw,
		admin.Send("POST", "/engines/trino/m/allow", trino).Body,
		ann.Objects(M{}, 100),
		ann.Lake("callerPrivileges").Raw,
		ann.Raw(ann.Operation("query", "rewriteQuery", M{"sql": "SELECT 1 FROM sales.t0", "defaultCatalog": "lake"}, "allowed")).Raw,
		ann.Send("GET", "/api/metalakes/m/policies", nil).Body,
		try(t, ann, "createMetadataTag", M{"name": "late"}) && try(t, ann, "deleteMetadataTag", M{"name": "late"}),
	)
}
