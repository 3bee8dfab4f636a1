package inventory

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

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
		for batch := range read(t, c.text, Options{}).batches(nil) {
			got = append(got, len(batch))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got batches of %v, want %v", name, got, c.want)
		}
	}
}

func TestOnlyNewCatalogsAreMirroredAndEmptyCellsAreLeftOut(t *testing.T) {
	inv := read(t, columns+"old,s,t,a,,,\nnew,s,t,,,,\n", Options{})
	got, err := json.Marshal(slices.Collect(inv.batches(map[string]bool{"old": true})))
	want := `[[{"type":"CATALOG","fullName":"old"},{"type":"SCHEMA","fullName":"old.s"},{"type":"TABLE","fullName":"old.s.t","columns":[{"name":"a"}]},` +
		`{"type":"CATALOG","fullName":"new","mirrored":true},{"type":"SCHEMA","fullName":"new.s"},{"type":"TABLE","fullName":"new.s.t"}]]`
	if err != nil || string(got) != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}

func TestEncodedSizeAllowsForEscapes(t *testing.T) {
	for _, text := range []string{"x", `""`, `\`, "\x01", "\t", "\n", "\u2028", "é"} {
		cell := `"a` + strings.Repeat(text, 100) + `z"`
		inv := read(t, columns+"c,s,t,a,"+cell+",,"+cell+"\nc,s,t,,,,"+cell+"\n", Options{})
		table := &inv.objects[2]
		encoded, err := json.Marshal(inv.input(table))
		if size := inv.encodedSize(table); err != nil || size < len(encoded) {
			t.Errorf("%q: reckoned %d bytes, but it takes %d (%v)", text, size, len(encoded), err)
		}
	}
}
