package cli

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/cli/demo"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestExplainShowsWhatAUserGetsAndLogsNothing(t *testing.T) {
	const table = "lake.sales.customers"
	admin := harness.Start(t, func(s *harness.Settings) { s.Demo = true }).Caller(t, demo.Metalake, harness.Admin)
	admin.Enforce("regional", "TABLE "+table, harness.Control(M{"rowFilters": M{"name": "own", "expression": "region = ${user.region}"}}, "LOG"))
	harness.Holds(t, admin.Run(t, "explain", table, "--user", "ann", "--group", "analysts", "--attribute", "region=EU").Succeeded(t),
		"ann may read "+table, "rows: (region = 'EU')", "email   REDACT   mask_pii", "rule 2 is for everyone")
	harness.Holds(t, admin.Run(t, "explain", table, "--user", "bob").Succeeded(t), "bob may not read", "SELECT_TABLE")
	harness.Is(t, admin.Lake("accessLog { nodes { user } }"), `{"accessLog": {"nodes": []}}`)

	ann := admin.As("ann", "analysts")
	harness.Is(t, gjson.Parse(ann.Run(t, "explain", table, "--column", "email", "--json").Succeeded(t)).Get("masks.#.{column,policy}"), `[{"column": "email", "policy": null}]`)
	harness.Holds(t, ann.Run(t, "explain", table).Stderr, "a real access")
	ann.Run(t, "explain", table, "--user", "bob").Failed(t, "EVALUATE_ACCESS")
}
