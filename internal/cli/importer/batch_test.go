package importer

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/formats/inventory"
	"github.com/precept-gql/precept/internal/formats/textfile"
)

const (
	tables  = "table_catalog,table_schema,table_name,table_type,comment\n"
	columns = "table_catalog,table_schema,table_name,column_name,data_type,ordinal_position,comment\n"
)

func read(t *testing.T, text string) *inventory.Inventory {
	t.Helper()
	inv, err := inventory.Read(textfile.New("f.csv", strings.NewReader(text), inventory.MaxBytes, nil), inventory.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestBatchEndsAtTheFirstLimitItMeets(t *testing.T) {
	wide := func(table string, count int, comment string) string {
		return numbered("c,s,"+table+",c%d,,,"+comment+"\n", count)
	}
	long := strings.Repeat("x", 60_000)
	for name, c := range map[string]struct {
		text string
		want []int
	}{
		"objects":             {tables + numbered("c,s,t%d,,\n", 2000), []int{1000, 1000, 2}},
		"columns":             {columns + wide("a", 15_000, "") + wide("b", 15_000, "") + wide("c", 1, ""), []int{4, 1}},
		"bytes":               {tables + numbered("c,s,t%d,,"+long+"\n", 100), []int{71, 31}},
		"larger than a batch": {columns + wide("a", 100, long) + wide("b", 1, ""), []int{2, 1, 1}},
	} {
		var got []int
		for batch := range batches(read(t, c.text), nil) {
			got = append(got, len(batch))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got batches of %v, want %v", name, got, c.want)
		}
	}
}

func TestOnlyNewCatalogsAreMirroredAndEmptyCellsAreLeftOut(t *testing.T) {
	inv := read(t, columns+"old,s,t,a,,,\nnew,s,t,,,,\n")
	got, err := json.Marshal(slices.Collect(batches(inv, map[string]bool{"old": true})))
	want := `[[{"type":"CATALOG","fullName":"old"},{"type":"SCHEMA","fullName":"old.s"},{"type":"TABLE","fullName":"old.s.t","columns":[{"name":"a"}]},` +
		`{"type":"CATALOG","fullName":"new","mirrored":true},{"type":"SCHEMA","fullName":"new.s"},{"type":"TABLE","fullName":"new.s.t"}]]`
	if err != nil || string(got) != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}
