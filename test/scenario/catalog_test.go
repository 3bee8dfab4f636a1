package scenario

import (
	"fmt"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestHistoryTellsAnOwnerNothingOfHiddenPolicies(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.Give(orders, "bob")
	admin.Allow("bob", "METALAKE", "USE_CATALOG", "USE_SCHEMA")
	admin.CreatePolicy("watch")
	const history = "history { totalCount nodes { reason summary } }"
	before := admin.As("bob").Object(orders, history).Raw
	admin.Mutate("associatePolicies", M{"object": harness.Ref(orders), "policiesToAdd": "watch", "reason": "suspicion"})
	harness.Equal(t, admin.As("bob").Object(orders, history).Raw, before)
	harness.Holds(t, admin.Object(orders, history).Raw, "suspicion", "watch")
}

// The indexer takes the changes in runs, so some of these are indexed and some are not yet.
func TestSearchAndChangeLogAgreeAcrossTheIndex(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreatePolicy("keep")
	for round := range 3 {
		var tables []M
		for i := range 200 {
			tables = append(tables, harness.Ref(fmt.Sprintf("TABLE big.s.t%d_%d", round, i), harness.Columns(fmt.Sprint("col_", i))))
		}
		admin.RegisterObjects(tables...)
		admin.Attach(fmt.Sprintf("TABLE big.s.t%d_7", round), "keep")
		admin.Rename(fmt.Sprintf("COLUMN big.s.t%d_0.col_0", round), fmt.Sprintf("big.s.t%d_0.was_COL_199", round))
		harness.Equal(t, len(admin.Objects(M{"types": "COLUMN", "contains": "l_199"}, 2)), 2*(round+1))
		harness.Are(t, admin.Objects(M{"types": "COLUMN", "contains": "col_0"}, 2))
		log := admin.Lake(`changeLog(filter: {about: {type: POLICY, name: "keep"}}) { nodes { mutation } }`)
		harness.Equal(t, int(log.Get("changeLog.nodes.#").Int()), round+2)
	}
}

func TestSimulationCountsUnmaskedColumnsAndIsNoWayToTryNames(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.RegisterObjects(harness.Ref("TABLE c.s.t", harness.Columns("a_name text", "b_name text", "id text")))
	admin.Enforce("names", "SCHEMA c.s", harness.Mask("@public", "NULLIFY", M{"columns": "*name"}))
	admin.Enforce("first", "SCHEMA c.s", harness.Mask("@public", "NULLIFY", M{"columns": "a*"}))
	is(t, admin.Ask("simulatePolicyChange", M{"name": "names", "delete": true}, "unmaskedColumnCount"), `{"unmaskedColumnCount": 1}`)

	admin.Allow("ann", "POLICY names", "VIEW_POLICY")
	guess := M{"name": "names", "content": harness.Mask("@public", "NULLIFY", M{"tables": "layoff*"})["content"]}
	is(t, admin.Ask("simulatePolicyChange", guess, "findings { kind }"), `{"findings": [{"kind": "MATCHES_NOTHING"}]}`)
	is(t, admin.As("ann").Ask("simulatePolicyChange", guess, "findings { kind }"), `{"findings": []}`)
}
