package client

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/precept-gql/precept/internal/catalog"
)

var orders = catalog.Ref{Type: catalog.Table, FullName: "lake.sales.orders"}

func TestEffectivePoliciesKeepTheirRulesAsWritten(t *testing.T) {
	const (
		sources = `[{"kind":"TAG","object":{"type":"CATALOG","fullName":"lake"}}]`
		rules   = `{"z":9007199254740993,"a":1.50}`
	)
	url := answering(t, http.StatusOK, `{"data":{"metadataObject":{"effectivePolicies":[{"name":"keep","inherited":true,"sources":`+sources+
		`,"policy":{"policyType":"CUSTOM","enabled":true,"priority":3,"content":{"rules":`+rules+`}}}]}}}`)
	policies, _, err := connect(t, url, token).EffectivePolicies(t.Context(), "acme", orders)
	if err != nil {
		t.Fatal(err)
	}
	got, err := json.Marshal(policies)
	want := `[{"name":"keep","policyType":"CUSTOM","enabled":true,"priority":3,"inherited":true,"sources":` + sources + `,"rules":` + rules + `}]`
	if err != nil || string(got) != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}

func TestNullObjectIsNotFound(t *testing.T) {
	_, _, err := connect(t, answering(t, http.StatusOK, `{"data":{"metadataObject":null}}`), token).EffectivePolicies(t.Context(), "acme", orders)
	wantError(t, err, catalog.NotFound, "table lake.sales.orders")
}

func TestTableIsAlignedAndNamesStayText(t *testing.T) {
	var table strings.Builder
	err := WritePolicies(&table, []EffectivePolicy{
		{Name: "保持期間", Type: "CUSTOM", Enabled: true, Priority: 10, Sources: []PolicySource{{Kind: "OBJECT", Object: &orders}, {Kind: "GLOBAL"}}},
		{Name: "\x1b[2J\n", Type: "ROW_FILTER", Inherited: true, Sources: []PolicySource{{Kind: "TAG", Object: &catalog.Ref{Type: catalog.Catalog, FullName: "la\u202e\u009bke"}}, {Kind: "OBJECT"}}},
	})
	want := `NAME       TYPE        ENABLED  PRIORITY  INHERITED  FROM
保持期間   CUSTOM      yes      10        no         table lake.sales.orders, global
\x1b[2J\n  ROW_FILTER  no       0         yes        tag on catalog la\u202e\u009bke, object
`
	if diff := cmp.Diff(want, table.String()); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
