package faults

import (
	"flag"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/internal/store/mongo"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

var tables = flag.Int("tables", 5000, "size of the catalog that is dropped")

// A stored server is the real binary, whose store the test can open while it is down.
type stored struct {
	*harness.Process
	open func() (store.Store, error)
}

func onEachStore(t *testing.T, test func(*testing.T, stored)) {
	t.Helper()
	t.Run("embedded", func(t *testing.T) {
		p := harness.Serve(t)
		test(t, stored{p, func() (store.Store, error) { return bolt.Open(filepath.Join(p.DataDir, "precept.db")) }})
	})
	t.Run("mongodb", func(t *testing.T) {
		uri := mongotest.URI(t)
		test(t, stored{harness.Serve(t, "--mongodb-uri", uri), func() (store.Store, error) { return mongo.Open(t.Context(), uri) }})
	})
}

// inspect looks at the store of a server that is down, and then restarts it.
func (s stored) inspect(t *testing.T, look func(store.Store)) {
	t.Helper()
	opened, err := s.open()
	if err != nil {
		t.Fatal(err)
	}
	look(opened)
	if err := opened.Close(); err != nil {
		t.Fatal(err)
	}
	s.Restart()
}

func untidy(t *testing.T, s store.Store) bool {
	t.Helper()
	heads, err := s.Heads(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return heads[0].Untidy
}

func TestKillDuringASweepLeavesNothingVisibleAndNothingBehind(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, server stored) {
		admin := server.NewLake(t)
		admin.CreatePolicy("keep")
		admin.CreateTag("pii")
		role := admin.Allow("ann", "METALAKE", "USE_CATALOG")
		keys := func(s store.Store) (keys []string) {
			for _, row := range harness.Rows(t, s, admin.Metalake) {
				keys = append(keys, row.Key)
			}
			return keys
		}
		var before []string
		server.Stop(syscall.SIGTERM)
		server.inspect(t, func(s store.Store) { before = keys(s) })

		const table = "TABLE big.z:nested.last"
		admin.RegisterTables("big", *tables)
		admin.RegisterObjects(harness.Ref(table, harness.Columns("email")))
		admin.Attach(table, "keep")
		admin.Tag("COLUMN big.z:nested.last.email", "pii")
		admin.Mutate("grantPrivileges", M{"role": role, "grants": M{"on": harness.Securable(table), "privileges": "SELECT_TABLE"}})
		server.Kill()
		// A server that sweeps could finish before it is killed, so the first state is made by one that does not.
		unswept := func(s store.Store, name string, use func(*testing.T, *harness.Caller)) {
			t.Run(name, func(t *testing.T) {
				use(t, harness.Start(t, harness.On(harness.Unswept{Store: s})).Caller(t, admin.Metalake, harness.Admin))
			})
		}
		showsNothing := func(t *testing.T, admin *harness.Caller) {
			harness.Are(t, admin.Objects(nil, 10))
			harness.Are(t, admin.Objects(M{"search": "last"}, 10))
			harness.Is(t, admin.Policy("keep", "attachedObjects { totalCount }"), `{"attachedObjects": {"totalCount": 0}}`)
			harness.Is(t, admin.Lake(`tag(name: "pii") { attachedObjects { totalCount } } role(name: "`+role+`") { grants { totalCount } }`),
				`{"tag": {"attachedObjects": {"totalCount": 0}}, "role": {"grants": {"totalCount": 1}}}`)
		}
		server.inspect(t, func(s store.Store) {
			unswept(s, "dropping", func(_ *testing.T, admin *harness.Caller) { admin.Drop("CATALOG big") })
			harness.Equal(t, untidy(t, s), true)
			unswept(s, "before the sweep", showsNothing)
		})

		for pause, swept := 20*time.Millisecond, false; !swept; pause *= 2 {
			time.Sleep(pause)
			server.Kill()
			server.inspect(t, func(s store.Store) {
				unswept(s, "after a kill", showsNothing)
				if swept = !untidy(t, s); swept {
					harness.Equal(t, keys(s), before)
				}
			})
		}
	})
}
