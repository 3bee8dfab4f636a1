package document

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestYAMLAndJSONGiveOneTree(t *testing.T) {
	const want = `{"a":[1.50,1e400,123456789012345678901234567890],"b":{"c":"x/y","d":"😀"},"on":"2026-01-31","t":true,"z":null}`
	for _, text := range []string{
		"\t{\n\t\"z\": null, \"t\": true, \"on\": \"2026-01-31\", \"b\": {\"c\": \"x\\/y\", \"d\": \"\\ud83d\\ude00\"}, \"a\": [1.50, 1e400, 123456789012345678901234567890]}",
		"{z: ~, t: True, on: 2026-01-31, b: {c: x/y, d: 😀}, a: [1.50, 1e400, 123456789012345678901234567890]}",
		"---\n# a comment\nz:\nt: true\n'on': \"2026-01-31\"\nb:\n  <<: [{c: other}, {d: 😀}]\n  c: >-\n    x/y\na:\n- 1.50\n- 1e400\n- 123456789012345678901234567890\n---\n",
	} {
		if documents, problems := Parse([]byte(text)); len(documents) != 1 || problems != nil || documents[0].JSON() != want {
			t.Errorf("%s\ngave %v, %v", text, documents, problems)
		}
	}
}

func TestFaultsHaveTheirLineAndCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for text, want := range map[string]string{
		"a: 1\nb: 2\na: 3":                      `3: the key "a" is repeated from line 1`,
		"{\"a\": 1,\n\"a\": 2}":                 `2: the key "a" is repeated from line 1`,
		"{\"a\": 1\n\"b\": 2}":                  "2: the JSON cannot be read",
		"{\"a\":\n [1":                          "2: the JSON cannot be read: it ends before",
		"{\"a\":\n NaN}":                        "2: the JSON cannot be read",
		"a:\n  - b: 1\n  - b: 2\n   c: 3\nd: 4": "4: the YAML cannot be read",
		"a:\n\tb: 1":                            "2: the YAML cannot be read",
		"a: 1\nb: 010":                          "2: 010 could be a number or text",
		"a: 1\nb: *missing":                     "2: the YAML cannot be read: unknown anchor",
		"a: 1\nb: &b [*b]":                      "2: the alias *b stands for",
		"a: 1\nb: !include other.yml":           "2: the YAML tag !include",
		"a: 1\n[b]: 2":                          "2: a key must be plain text",
		strings.Repeat("[", 500):                "1: the JSON cannot be read: values are nested more than 128 deep",
		bomb:                                    "7: with its aliases written out",
	} {
		if _, problems := Parse([]byte(text)); len(problems) != 1 || !strings.HasPrefix(fmt.Sprintf("%d: %s", problems[0].Line, problems[0].Message), want) {
			t.Errorf("%.60q gave %v; want %s", text, problems, want)
		}
	}
}

func TestWrittenYAMLReadsBackTheSame(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"", " ", "\n", "\r", "\t", "\u0085", "\u2028", "\ufeff", "\x00", "a", "é", "😀", "1", "1e400", "0x1", "null", "~", "true", "<<", ": ", "#", "- ", "---", "*", "'", `"`, `\`, "{", "|"})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 4), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		list := &Value{Kind: List, Items: []*Value{{Kind: Number, Text: "1e400"}, {Kind: Null}, {Kind: List}, {Kind: Map}}}
		for range 50 {
			item := &Value{Kind: String, Text: text.Draw(t, "text")}
			list.Items = append(list.Items, item, &Value{Kind: Map, Members: []Member{{Key: text.Draw(t, "key"), Value: item}}})
		}
		var written strings.Builder
		if err := WriteYAML(&written, list); err != nil {
			t.Fatal(err)
		}
		if read, problems := Parse([]byte(written.String())); problems != nil || read[0].JSON() != list.JSON() {
			t.Fatalf("%s\nwas read otherwise (%v)", written.String(), problems)
		}
	})
}
