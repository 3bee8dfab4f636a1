package load

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

func grantsOn(from, to int, effect string) []M {
	return listOf(to-from, func(i int) M {
		return M{"on": harness.Securable("TABLE " + tableName(from+i)), "privileges": "SELECT_TABLE", "effect": effect}
	})
}

func reads(caller *harness.Caller, table int) bool {
	return caller.Ask("dataAccess", M{"table": tableName(table)}, "allowed").Get("allowed").Bool()
}

func TestCheckReadsOnlyTheGrantsOnItsPath(t *testing.T) {
	t.Parallel()
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		counted := watch(s)
		admin := harness.Start(t, harness.On(counted)).NewLake(t)
		admin.RegisterTables("lake", 3000)
		role := admin.Allow("ann", "CATALOG lake", "USE_CATALOG", "USE_SCHEMA")
		ann := admin.As("ann")
		for from := 0; from < 2000; from += 1000 {
			admin.Mutate("grantPrivileges", M{"role": role, "grants": grantsOn(from, from+1000, "ALLOW")})
		}
		harness.Equal(t, []bool{reads(ann, 1500), reads(ann, 2500)}, []bool{true, false})

		for _, step := range []struct {
			mutation, effect string
			allowed          bool
		}{{"grantPrivileges", "ALLOW", true}, {"revokePrivileges", "ALLOW", false}, {"grantPrivileges", "ALLOW", true}, {"grantPrivileges", "DENY", false}} {
			admin.Mutate(step.mutation, M{"role": role, "grants": grantsOn(2500, 2501, step.effect)})
			counted.rows.Store(0)
			harness.Equal(t, reads(ann, 2500), step.allowed)
			if rows := counted.rows.Load(); rows > 300 {
				t.Errorf("after %s, a check read %d rows", step.mutation, rows)
			}
		}

		counted.reads.Store(0)
		harness.Equal(t, len(ann.Objects(M{"types": "TABLE"}, 1000)), 2000)
		if commands := counted.reads.Load(); commands > 60 {
			t.Errorf("listing took %d commands, so the grants were not read in batches", commands)
		}
	})
}

func TestDenialInALargeRoleBeatsAGrantInASmallOne(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	admin.RegisterTables("lake", 400)
	admin.Allow("@public", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE", "VIEW_POLICY", "CREATE_TAG")
	admin.CreatePolicy("hidden")
	role := admin.Deny("ann", "POLICY hidden", "VIEW_POLICY")
	admin.Mutate("grantPrivileges", M{"role": role, "grants": grantsOn(0, 399, "DENY")})
	ann := admin.As("ann")
	harness.Equal(t, []bool{reads(ann, 398), reads(ann, 399)}, []bool{false, true})
	harness.Is(t, ann.Policy("hidden", "name"), "null")
	harness.Is(t, admin.Ask("dataAccess", M{"table": tableName(7), "subject": M{"user": "ann"}}, "allowed"), `{"allowed": false}`)
	ann.CreateTag("hers")
	admin.Mutate("grantPrivileges", M{"role": role, "grants": M{"on": harness.Securable("METALAKE"), "privileges": "CREATE_TAG", "effect": "DENY"}})
	ann.Refused(catalog.Forbidden).CreateTag("another")
}

func TestLaterPagesOfARolesGrantsReadNothing(t *testing.T) {
	t.Parallel()
	counted := watch(harness.Embedded(t))
	admin := harness.Start(t, harness.On(counted)).NewLake(t)
	admin.RegisterTables("lake", 500)
	role := admin.Allow("ann", "TABLE "+tableName(0), "MODIFY_TABLE")
	admin.Mutate("grantPrivileges", M{"role": role, "grants": grantsOn(0, 500, "ALLOW")})
	var names []string
	for after, more := "", true; more; {
		page := admin.Lake(fmt.Sprintf(`role(name: %q) { grants(first: 77, after: %q) { nodes { on { name } } pageInfo { hasNextPage endCursor } } }`, role, after)).Get("role.grants")
		if after == "" {
			counted.rows.Store(0)
		}
		names = append(names, harness.Strings(page.Get("nodes.#.on.name"))...)
		after, more = page.Get("pageInfo.endCursor").String(), page.Get("pageInfo.hasNextPage").Bool()
	}
	harness.Equal(t, names, slices.Sorted(slices.Values(append(listOf(500, tableName), tableName(0)))))
	harness.Equal(t, counted.rows.Load(), 0)
}

func TestRequestsThatMissTheSameEntryShareOneLoad(t *testing.T) {
	t.Parallel()
	counted := watch(harness.Embedded(t))
	admin := harness.Start(t, harness.On(counted)).NewLake(t)
	admin.RegisterTables("lake", 2)
	admin.Sees("TABLE " + tableName(0))
	counted.rows.Store(0)
	counted.reads.Store(0)
	gate := make(chan struct{})
	counted.gate.Store(&gate)
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() { admin.Sees("TABLE " + tableName(1)) })
	}
	harness.Eventually(t, "the first has asked the store", func() bool { return counted.reads.Load() > 0 })
	harness.Eventually(t, "the others are there too", func() bool {
		return strings.Contains(admin.Send(http.MethodGet, "/metrics", nil).Body, "precept_requests_in_flight 16")
	})
	close(gate)
	all.Wait()
	// One that has waited for a second loads the entry itself, which a busy machine can bring about.
	if rows := counted.rows.Load(); rows > 8 {
		t.Errorf("16 requests read the row %d times", rows)
	}
}

func TestTenThousandGroupsWorkOnEveryPath(t *testing.T) {
	t.Parallel()
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		admin := harness.Start(t, harness.On(s)).NewLake(t)
		admin.RegisterTables("lake", 2)
		admin.Allow("@group-9998", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
		admin.Deny("@group-9999", "TABLE "+tableName(1), "SELECT_TABLE")
		admin.Enforce("few", "CATALOG lake", harness.Filter("@group-9997", "id < 5"))
		groups := listOf(catalog.MaxGroups, func(i int) string { return fmt.Sprint("group-", i) })

		admin.Mutate("setMetalakeUser", M{"name": "stored", "groups": groups})
		for _, caller := range []*harness.Caller{admin.As("stored"), admin.As("asserted", groups...)} {
			harness.Equal(t, []bool{reads(caller, 0), reads(caller, 1)}, []bool{true, false})
		}
		harness.Is(t, admin.Ask("dataAccess", M{"table": tableName(0), "subject": M{"user": "x", "groups": groups}}, "rowFilter"), `{"rowFilter": "(id < 5)"}`)
		harness.Are(t, admin.TrinoFilters("lake/s0/t0", groups...), "(id < 5)")

		refusal := admin.Raw(admin.Operation("mutation", "setMetalakeUser", M{"name": "stored", "groups": append(groups, "more")}, "revision"))
		harness.Is(t, refusal.Get("errors.0.message"), `"10001 groups are more than the limit of 10000"`)
	})
}
