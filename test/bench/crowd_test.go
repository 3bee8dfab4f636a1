package bench

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

var (
	crowdGrants   = flag.Int("crowd-grants", 60_000, "unrelated grants in BenchmarkCrowd")
	crowdPolicies = flag.Int("crowd-policies", 10_000, "unrelated policies in BenchmarkCrowd")
)

// BenchmarkCrowd reads from two servers with the same lake. One also has grants to other users
// on the very tables that are read, and policies on other tables.
func BenchmarkCrowd(b *testing.B) {
	l := governedLake(b)
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		quiet, _ := l.load(b, serve())
		busy, _ := l.load(b, serve())
		addCrowd(b, busy, l)
		atEachPageSize(b, l, func(b *testing.B, pages [][]string) {
			crowded, alone := policyLoad(b, busy, pages), policyLoad(b, quiet, pages)
			sameAnswers(b, crowded, entityPolicies, alone, entityPolicies)
			compare(b, side{"crowded", crowded.rate}, side{"alone", alone.rate})
		})
	})
}

func addCrowd(b *testing.B, admin *harness.Caller, l *lake) {
	perRole := min(1000, len(l.tables))
	for given := 0; given < *crowdGrants; given += perRole {
		name, tables := fmt.Sprint("other", given), pick(l.chance, l.tables, min(perRole, *crowdGrants-given))
		admin.Mutate("createMetalakeRole", M{"name": name})
		admin.Mutate("assignMetalakeRole", M{"role": name, "membersToAdd": harness.Principal(name)})
		admin.Mutate("grantPrivileges", M{"role": name, "grants": grants("TABLE", tables, "SELECT_TABLE")})
	}

	policies := make([]string, *crowdPolicies)
	for i := range policies {
		policies[i] = fmt.Sprint("unrelated", i)
	}
	createPolicies(b, admin, policies)
	var attachments []M
	for some := range slices.Chunk(policies, 100) {
		table := fmt.Sprintf("TABLE elsewhere.s%d.t%d", len(attachments)/1000, len(attachments))
		attachments = append(attachments, M{"object": harness.Ref(table), "policiesToAdd": some})
	}
	admin.RegisterTables("elsewhere", len(attachments))
	mutateAll(b, admin, "associatePolicies", attachments)
}
