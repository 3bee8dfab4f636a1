package scenario

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestAPageOfTablesTakesFewAllocations(t *testing.T) {
	// This test runs alone, as it counts the allocations of the process.
	const tables, mostForEach = 200, 60
	admin := newLake(t)
	admin.RegisterTables("lake", tables)
	for i := range 5 {
		admin.Enforce(fmt.Sprint("p", i), lake)
	}
	keys := make([]M, tables)
	for i := range keys {
		keys[i] = M{"__typename": "MetadataObject", "metalake": admin.Metalake, "kind": "TABLE", "path": []string{"lake", "s0", fmt.Sprint("t", i)}}
	}
	body, err := json.Marshal(admin.Body("query($r: [_Any!]!) { _entities(representations: $r) { ... on MetadataObject { effectivePolicies { name inherited } } } }", M{"r": keys}))
	if err != nil {
		t.Fatal(err)
	}
	each := testing.AllocsPerRun(5, func() {
		harness.Equal(t, strings.Count(admin.Send(http.MethodPost, "/graphql", string(body)).Body, `"p4"`), tables)
	}) / tables
	if each > mostForEach {
		t.Errorf("%.0f allocations for each table; want at most %d", each, mostForEach)
	}
}

func TestFragmentsThatMultiplyAreRefusedWithoutBeingPlanned(t *testing.T) {
	t.Parallel()
	document := func(levels int) string {
		text := fmt.Sprintf("query($m: String!) { metadataObjects(metalake: $m) { nodes { ...f0 } } } fragment f%d on MetadataObject { name }", levels)
		for i := range levels {
			branch := fmt.Sprintf("effectivePolicies { sources { object { ...f%d } } }", i+1)
			text += fmt.Sprintf(" fragment f%d on MetadataObject { a: %s b: %s }", i, branch, branch)
		}
		return text
	}
	admin := newLake(t)
	is(t, admin.Query(document(2), nil).Get("nodes.0"), `{"a": [], "b": []}`)
	admin.Refused(catalog.LimitExceeded).Query(document(40), nil)
}

func TestLongListHasEachPolicyOnceWithAllItsSources(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	for i := range 40 {
		admin.Enforce(fmt.Sprint("p", i), orders)
		admin.Attach(lake, fmt.Sprint("p", i))
	}
	are(t, texts(admin.Object(orders, "effectivePolicies { sources { kind } }").Get("effectivePolicies.#.sources.#")), slices.Repeat([]string{"2"}, 40)...)
}
