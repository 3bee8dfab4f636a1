package scenario

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

var selectable = map[string][]string{
	"object":    {"id", "metalake", "type", "kind", "fullName", "name", "path", "registered", "comment", "dataType", "effectivePolicies effective", "effectivePolicies(details:false) effective"},
	"effective": {"name", "inherited", "sources source", "policy policy"},
	"source":    {"kind", "object object", "tag tag"},
	"policy":    {"id", "name", "policyType", "comment", "enabled", "priority"},
	"tag":       {"id", "name"},
}

// selection draws fields of a type, with aliases, fragments and directives.
func selection(dice *rand.Rand, of string, depth int) string {
	fields := []string{"__typename"}
	for i, field := range selectable[of] {
		name, inner, nests := strings.Cut(field, " ")
		if dice.IntN(4) == 0 || nests && depth == 0 {
			continue
		}
		if name = fmt.Sprintf("f%d: %s", i, name); nests {
			name += " " + selection(dice, inner, depth-1)
		}
		fields = append(fields, fmt.Sprintf([]string{"%s", "%s", "%s", "... { %s }", "... @skip(if: true) { %s }"}[dice.IntN(5)], name))
	}
	return "{ " + strings.Join(fields, " ") + " }"
}

// A traced request is written field by field by gqlgen, and any other by the shortcut where that can.
func TestShortcutWritesWhatGqlgenDoes(t *testing.T) {
	t.Parallel()
	const odd = "TABLE lake.sales.\"a\\\"\"\u2028é\""
	admin := openLake(t)
	admin.RegisterObjects(ref(odd, M{"comment": "two\nlines <&>"}), ref("VIEW lake.sales.hidden"))
	admin.Enforce("far", lake, M{"comment": "\t", "priority": -3})
	admin.Enforce("secret", odd)
	admin.Attach(odd, "far")
	admin.Enforce("tagged", "TAG pii", M{"enabled": false})
	admin.CreatePolicy("global", control(nil), M{"global": true})
	for _, policy := range []string{"far", "tagged", "global"} {
		admin.Allow("ann", "POLICY "+policy, "VIEW_POLICY")
	}
	var keys []M
	for _, path := range [][]string{{"lake", "sales", "orders"}, {"lake", "sales", "hidden"}, {"lake", "not", "registered"}, {"lake"}} {
		keys = append(keys, M{"__typename": "MetadataObject", "metalake": admin.Metalake, "kind": "TABLE", "path": path})
	}
	dice := rand.New(rand.NewPCG(1, 1))
	for round := range 40 {
		caller, fields := []*Caller{admin, admin.As("ann")}[round%2], selection(dice, "object", 4)
		body := caller.Body(`query($m: String!, $r: [_Any!]!) { _entities(representations: $r) { ... on MetadataObject `+fields+` }
			metadataObjects(metalake: $m, filter: {types: [SCHEMA, TABLE, VIEW, COLUMN]}) { nodes `+fields+` } }`, M{"r": keys})
		plain, traced := caller.Send(http.MethodPost, "/graphql", body).JSON(), caller.Send(http.MethodPost, "/graphql", body, "Apollo-Federation-Include-Trace", "ftv1").JSON()
		harness.Equal(t, plain.Get("data.metadataObjects.nodes.#").Int() >= 6, true)
		harness.Equal(t, plain.Get("[data,errors]").Raw, traced.Get("[data,errors]").Raw)
	}
}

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
