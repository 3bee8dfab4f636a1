package harness

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"os"
	"testing"
)

// FillWarehouse imports the warehouse, and gives it policies, tags and roles over some hundred revisions.
func (c *Caller) FillWarehouse(t *testing.T) {
	c.Run(t, "import", OutsideData(t, "warehouse.csv.gz")).Succeeded(t)
	tables := c.Objects(M{"types": "TABLE"}, 1000)
	Equal(t, len(tables), 7860)
	c.CreateTag("pii")
	c.Enforce("mask", "TAG pii", Mask("ann", "NULLIFY"))
	c.Allow("ann", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	for i := 0; i < len(tables); i += 80 {
		policy := fmt.Sprint("p", i)
		c.Enforce(policy, "CATALOG "+c.Object("TABLE "+tables[i], "path").Get("path.0").String())
		c.Mutate("updatePolicy", M{"name": policy, "comment": "changed"})
		c.Tag("TABLE "+tables[i], "pii")
		c.Deny("ann", "TABLE "+tables[i+1], "SELECT_TABLE")
	}
}

// Digests returns a hash of each page of every object, column, policy, role and change.
func (c *Caller) Digests(t *testing.T) (sums []string) {
	note := func(answer string) { sums = append(sums, fmt.Sprintf("%x", sha256.Sum256([]byte(answer)))) }
	walk := func(caller *Caller, size int, selection string) {
		for variables := (M{"n": size}); ; {
			page := caller.Query(`query($m: String!, $n: Int!, $a: String) { metadataObjects(metalake: $m, first: $n, after: $a) {
				nodes { id fullName `+selection+` } pageInfo { hasNextPage endCursor } } }`, variables)
			if note(page.Get("nodes").Raw); !page.Get("pageInfo.hasNextPage").Bool() {
				return
			}
			variables["a"] = page.Get("pageInfo.endCursor").String()
		}
	}
	walk(c, 20, "comment effectivePolicies { name inherited } effectiveTags { name } children(types: COLUMN, first: 1000) { totalCount nodes { name dataType } }")
	walk(c.As("ann"), 500, "callerOperations")
	note(c.Lake("id revision policyBundle").Raw)
	note(c.Query(`query($m: String!) { policies(metalake: $m) { nodes { id versions { version time comment } } } }`, nil).Raw)
	head := c.Lake("revision").Get("revision").Int()
	for after := int64(0); after < head; after += 100 {
		note(c.Lake(fmt.Sprintf("changes(afterRevision: %d) { revision time author mutation items(first: 10) { totalCount nodes { name before after } } }", after)).Raw)
	}
	t.Logf("%d answers, at revision %d", len(sums), head)
	return sums
}

// WarehouseRows returns the header and the rows of the warehouse: catalog, schema, table, column and type.
func WarehouseRows(t testing.TB) [][]string {
	t.Helper()
	packed, err := os.Open(OutsideData(t, "warehouse.csv.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(unpacked).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}
