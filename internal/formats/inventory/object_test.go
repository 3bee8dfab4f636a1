package inventory

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestEncodedSizeAllowsForEscapes(t *testing.T) {
	for _, text := range []string{"x", `""`, `\`, "\x01", "\t", "\n", "\u2028", "é"} {
		cell := `"a` + strings.Repeat(text, 100) + `z"`
		inv := read(t, columns+"c,s,t,a,"+cell+",,"+cell+"\nc,s,t,,,,"+cell+"\n", Options{})
		table := slices.Collect(inv.Objects())[2]
		encoded, err := json.Marshal(table)
		if size := table.EncodedSize(); err != nil || size < len(encoded) {
			t.Errorf("%q: reckoned %d bytes, but it takes %d (%v)", text, size, len(encoded), err)
		}
	}
}
