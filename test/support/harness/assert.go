package harness

import (
	"encoding/json"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/tidwall/gjson"
)

// Equal fails the test unless the values are equal. A nil slice equals an empty one.
func Equal[V any](t T, got, want V) {
	t.Helper()
	if difference := cmp.Diff(want, got, cmpopts.EquateEmpty()); difference != "" {
		t.Fatalf("mismatch (-want +got):\n%s", difference)
	}
}

// Are fails the test unless a list has just these items, in order.
func Are(t T, got []string, want ...string) {
	t.Helper()
	Equal(t, got, want)
}

// Is fails the test unless a value equals some JSON text. Numbers must have the same digits.
func Is(t T, got gjson.Result, want string) {
	t.Helper()
	decode := func(text string) (value any) {
		t.Helper()
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&value); err != nil {
			t.Fatalf("%q is not JSON (%v); want %s", text, err, want)
		}
		return value
	}
	Equal(t, decode(got.Raw), decode(want))
}

// Holds fails the test unless a text holds all the words.
func Holds(t T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("%q is missing from:\n%s", word, text)
		}
	}
}
