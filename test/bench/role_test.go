package bench

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
)

var roleGrants = flag.Int("role-grants", 50_000, "grants in the reader's role in BenchmarkLargeRole")

func registeredTable(n int) string { return fmt.Sprintf("lake.s%d.t%d", n/1000, n) }

// roleOfSam gives sam a role with a grant on each of the first tables.
func roleOfSam(admin *harness.Caller, count int) string {
	role := admin.Allow("sam", "METALAKE", "USE_CATALOG", "USE_SCHEMA")
	for some := range slices.Chunk(listOf(count, registeredTable), 1000) {
		admin.Mutate("grantPrivileges", M{"role": role, "grants": grants("TABLE", some, "SELECT_TABLE")})
	}
	return role
}

func listOf[T any](count int, item func(int) T) []T {
	list := make([]T, count)
	for i := range list {
		list[i] = item(i)
	}
	return list
}

// BenchmarkLargeRole sends Trino's checks for a member of a large role, in turn with and without ten more grants a second.
func BenchmarkLargeRole(b *testing.B) {
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		admin := serve().NewLake(b)
		admin.RegisterTables("lake", *roleGrants+2000)
		role := roleOfSam(admin, *roleGrants)
		bodies := listOf(2000, func(i int) M {
			table := harness.TrinoTable(strings.ReplaceAll(registeredTable(i**roleGrants/2000), ".", "/"), M{"columns": []string{"id"}})
			return harness.TrinoInput(M{"operation": "SelectFromColumns", "resource": M{"table": table}})
		})
		checks := newLoad(b, admin.Server.URL+"/engines/trino/"+admin.Metalake+"/allow", admin.Token, `"result":true`, bodies)
		next := *roleGrants
		granting := func(b *testing.B) float64 {
			failure := make(chan error, 1)
			go func() {
				var err error
				for due, end := time.Now(), time.Now().Add(*roundTime); err == nil && due.Before(end); due = due.Add(time.Second / 10) {
					time.Sleep(time.Until(due))
					err = tryMutate(admin, "grantPrivileges", M{"role": role, "grants": grants("TABLE", []string{registeredTable(next)}, "SELECT_TABLE")})
					next++
				}
				failure <- err
			}()
			rate := checks.rate(b)
			if err := <-failure; err != nil {
				b.Fatal(err)
			}
			return rate
		}
		compare(b, side{"granting", granting}, side{"quiet", checks.rate})
	})
}
