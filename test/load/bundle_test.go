package load

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

const wideTables, wideColumns = 3, 4000

func lakeWithWideTables(t *testing.T, server *harness.Server) *harness.Caller {
	admin := server.NewLake(t)
	admin.RegisterTables("lake", 1000)
	columns := harness.Columns(listOf(wideColumns, func(i int) string { return fmt.Sprint("c", i) })...)
	admin.RegisterObjects(listOf(wideTables, func(i int) M { return harness.Ref("TABLE "+tableName(i), columns) })...)
	return admin
}

func saved(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "bundle.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// governed fills a metalake with more than one revision can change. Each variant has other lists.
func governed(admin *harness.Caller, variant int) {
	admin.CreateTag("pii")
	admin.Enforce("mask", "TAG pii", harness.Mask("@public", []string{"HASH", "REDACT"}[variant]))
	admin.Enforce(fmt.Sprint("only", variant), "CATALOG lake")
	admin.Enforce("filter", "TABLE "+tableName(variant), harness.Filter("@public", "c0 > 1"))
	for table := range wideTables {
		columns := listOf(wideColumns-1, func(i int) M {
			return harness.Ref(fmt.Sprintf("COLUMN %s.c%d", tableName(table), i+variant), M{"value": fmt.Sprint(variant)})
		})
		admin.Mutate("applyPolicyBundle", M{"lists": "ADD", "bundle": M{"version": 1, "tags": []M{{"name": "pii", "attachedObjects": columns}}}})
	}
	admin.Mutate("applyPolicyBundle", M{"bundle": M{"version": 1, "roles": []M{{
		"name": "readers", "members": []M{harness.Principal("ann"), harness.Principal(fmt.Sprint("user", variant))},
		"grants": []M{
			{"on": harness.Securable("METALAKE"), "privileges": []string{"USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE"}},
			{"on": harness.Securable("POLICY mask"), "privileges": []string{"VIEW_POLICY"}},
			{"on": harness.Securable("TABLE " + tableName(9)), "privileges": []string{"MODIFY_TABLE"}, "effect": []string{"ALLOW", "DENY"}[variant]},
			{"on": harness.Securable("TABLE " + tableName(8)), "privileges": []string{"MODIFY_TABLE"}, "effect": []string{"DENY", "ALLOW"}[variant]},
		},
	}}}})
}

// A stoppable store fails its writes once they are used up.
type stoppable struct {
	store.Store
	writesLeft atomic.Int64
}

func (s *stoppable) Write(ctx context.Context, name string, decide func(store.Reader) (*store.Commit, error)) error {
	if s.writesLeft.Add(-1) < 0 {
		return store.ErrUnavailable
	}
	return s.Store.Write(ctx, name, decide)
}

func TestWhatExportPrintsApplyTakes(t *testing.T) {
	t.Parallel()
	flaky := &stoppable{Store: harness.Embedded(t)}
	flaky.writesLeft.Store(1 << 30)
	server := harness.Start(t, harness.On(harness.Unswept{Store: flaky}))
	exports := listOf(2, func(variant int) string {
		source := lakeWithWideTables(t, server)
		governed(source, variant)
		return source.Run(t, "export").Succeeded(t)
	})
	target := lakeWithWideTables(t, server)
	file := saved(t, exports[0])

	// A dry run takes no lock, and nor does a bundle that has a problem.
	flaky.writesLeft.Store(0)
	harness.Holds(t, target.Run(t, "apply", "--dry-run", file).Succeeded(t), "This was a dry run")
	flaky.writesLeft.Store(1)
	revision := target.Lake("revision").Raw
	broken := target.Run(t, "apply", saved(t, strings.Replace(exports[0], tableName(9), "lake.s0.gone", 1)))
	broken.Failed(t, "bundle.yaml", "lake.s0.gone is not registered", "nothing was changed")
	harness.Equal(t, target.Lake("revision").Raw, revision)

	flaky.writesLeft.Store(3)
	target.Run(t, "apply", file).Failed(t, "too much for one revision", "run it again")
	harness.Equal(t, reads(target.As("ann"), 0), false)
	flaky.writesLeft.Store(1 << 30)
	target.Run(t, "apply", file).Succeeded(t)
	harness.Equal(t, target.Run(t, "export").Succeeded(t) == exports[0], true)
	harness.Holds(t, target.Run(t, "apply", file).Succeeded(t), "Nothing to change")

	// Names in another case are the same names, and must not be taken for ones to remove.
	replaced := target.Run(t, "apply", "--prune", saved(t, strings.ReplaceAll(exports[1], "lake.s0.", "LAKE.S0.")))
	harness.Holds(t, replaced.Stderr, "too much for one revision")
	replaced.Succeeded(t)
	got := strings.Split(target.Run(t, "export").Succeeded(t), "\n")
	if want := strings.Split(exports[1], "\n"); !slices.Equal(got, want) {
		t.Errorf("the export has %d lines, and differs from the %d that were applied", len(got), len(want))
	}
}
