//go:build warehouse

package backup

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// Run with: go test -tags warehouse -run Warehouse -v ./test/backup
func TestWarehouseGoesToMongoDBAndBackWithTheSameAnswers(t *testing.T) {
	first := harness.Serve(t)
	admin := first.Caller(t, "warehouse", harness.Admin)
	admin.Run(t, "import", harness.OutsideData(t, "warehouse.csv.gz")).Succeeded(t)
	tables := admin.Objects(M{"types": "TABLE"}, 1000)
	harness.Equal(t, len(tables), 7860)
	admin.CreateTag("pii")
	admin.Enforce("mask", "TAG pii", harness.Mask("ann", "NULLIFY"))
	admin.Allow("ann", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	for i := 0; i < len(tables); i += 80 {
		policy := fmt.Sprint("p", i)
		admin.Enforce(policy, "CATALOG "+admin.Object("TABLE "+tables[i], "path").Get("path.0").String())
		admin.Mutate("updatePolicy", M{"name": policy, "comment": "changed"})
		admin.Tag("TABLE "+tables[i], "pii")
		admin.Deny("ann", "TABLE "+tables[i+1], "SELECT_TABLE")
	}

	want := digests(t, admin)
	moveAndBack(t, first, func(server *harness.Process) {
		harness.Equal(t, digests(t, server.Caller(t, "warehouse", harness.Admin)), want)
	})
}

// digests returns a hash of each page of every object, column, policy, role and change.
func digests(t *testing.T, admin *harness.Caller) (sums []string) {
	note := func(answer string) { sums = append(sums, fmt.Sprintf("%x", sha256.Sum256([]byte(answer)))) }
	walk := func(caller *harness.Caller, size int, selection string) {
		for variables := (M{"n": size}); ; {
			page := caller.Query(`query($m: String!, $n: Int!, $a: String) { metadataObjects(metalake: $m, first: $n, after: $a) {
				nodes { id fullName `+selection+` } pageInfo { hasNextPage endCursor } } }`, variables)
			if note(page.Get("nodes").Raw); !page.Get("pageInfo.hasNextPage").Bool() {
				return
			}
			variables["a"] = page.Get("pageInfo.endCursor").String()
		}
	}
	walk(admin, 20, "comment effectivePolicies { name inherited } effectiveTags { name } children(types: COLUMN, first: 1000) { totalCount nodes { name dataType } }")
	walk(admin.As("ann"), 500, "callerOperations")
	note(admin.Lake("id revision policyBundle").Raw)
	note(admin.Query(`query($m: String!) { policies(metalake: $m) { nodes { id versions { version time comment } } } }`, nil).Raw)
	head := admin.Lake("revision").Get("revision").Int()
	for after := int64(0); after < head; after += 100 {
		note(admin.Lake(fmt.Sprintf("changes(afterRevision: %d) { revision time author mutation items(first: 10) { totalCount nodes { name before after } } }", after)).Raw)
	}
	t.Logf("%d answers, at revision %d", len(sums), head)
	return sums
}
