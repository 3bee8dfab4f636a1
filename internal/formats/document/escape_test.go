package document

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestCharactersThatATerminalActsOnAreEscapedAndReadBack(t *testing.T) {
	const unseen = "\u007f\u009b\u202e\u2066\u200b\ufeff\U000e0041"
	name := strings.Repeat("é"+unseen, 200)
	var asJSON, asYAML bytes.Buffer
	if err := json.NewEncoder(Escaping(&asJSON)).Encode(name); err != nil {
		t.Fatal(err)
	}
	if err := WriteYAML(&asYAML, &Value{Kind: String, Text: name}); err != nil {
		t.Fatal(err)
	}
	for text, read := range map[string]func([]byte, any) error{asJSON.String(): json.Unmarshal, asYAML.String(): yaml.Unmarshal} {
		var back string
		if err := read([]byte(text), &back); err != nil || back != name || strings.ContainsAny(text, unseen) {
			t.Errorf("%+.80q was read as %+.80q (%v)", text, back, err)
		}
	}
}
