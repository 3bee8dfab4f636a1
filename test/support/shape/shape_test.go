package shape

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

const sample = `
	type Query { find(name: String!, first: Int = 10): Table }
	interface Named { name: String! }
	type Table implements Named @key(fields: "name") { name: String!, tags: [String!] }
	union Found = Table | Query
	input Filter { text: String, kind: Kind! }
	enum Kind { TABLE VIEW }
	scalar JSON`

func edited(t *testing.T, from, to string) Set {
	t.Helper()
	harness.Holds(t, sample, from)
	return OfSDL(t, strings.Replace(sample, from, to, 1))
}

func recorded(t *testing.T) Record {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sample.tsv")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Record(path).check(OfSDL(t, sample), true); err != nil {
		t.Fatal(err)
	}
	return Record(path)
}

func TestEachKindOfBreakFailsAndIsNeverRecorded(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"scalar JSON", "", "JSON is gone"},
		{"scalar JSON", "enum JSON { A }", "JSON was SCALAR, and is now ENUM"},
		{", tags: [String!]", "", "Table.tags is gone"},
		{"name: String!, tags", "name: String, tags", "Table.name was String!, and is now String"},
		{"[String!]", "[String]", "Table.tags was [String!], and is now [String]"},
		{", first: Int = 10", "", "Query.find(first:) is gone"},
		{"Int = 10", "Int = 20", "Query.find(first:) was Int = 10, and is now Int = 20"},
		{"Int = 10", "Int! = 10", "Query.find(first:) was Int = 10, and is now Int! = 10"},
		{"Int = 10", "Int = 10, in: String!", "Query.find(in:) is new and required"},
		{"text: String", "text: String!", "Filter.text was String, and is now String!"},
		{"text: String", "text: String, size: Int!", "Filter.size is new and required"},
		{"input Filter", "input Filter @oneOf", "Filter @oneOf is new and required"},
		{" VIEW", "", "Kind.VIEW is gone"},
		{" implements Named", "", "Table implements Named is gone"},
		{`"name"`, `"tags"`, "Table @key(name) is gone"},
		{" | Query", "", "Found includes Query is gone"},
	} {
		t.Run(c.want, func(t *testing.T) {
			record := recorded(t)
			for _, update := range []bool{true, false} {
				harness.Holds(t, fmt.Sprint(record.check(edited(t, c.from, c.to), update)), "breaks clients", "\n"+c.want+"\n")
			}
			harness.Equal(t, record.check(OfSDL(t, sample), false), nil)
		})
	}
}

func TestGrowthFailsUntilItIsRecordedAndThenMustStay(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"scalar JSON", "scalar JSON input New { id: ID! }", "New.id"},
		{"): Table", "): Table, count(of: Kind!): Int!", "Query.count(of:)"},
		{"Int = 10", "Int = 10, deep: Boolean! = false", "Query.find(deep:)"},
		{" VIEW", " VIEW TOPIC", "Kind.TOPIC"},
		{"@key", `@key(fields: "tags") @key`, "Table @key(tags)"},
		{"[String!]", "[String!]!", "Table.tags"},
		{"kind: Kind!", "kind: Kind", "Filter.kind"},
		{"kind: Kind!", "kind: Kind! = VIEW", "Filter.kind"},
	} {
		t.Run(c.to, func(t *testing.T) {
			record, grown := recorded(t), edited(t, c.from, c.to)
			harness.Holds(t, fmt.Sprint(record.check(grown, false)), "\n"+c.want+"\n", updateCommand)
			harness.Equal(t, record.check(grown, true), nil)
			harness.Equal(t, record.check(grown, false), nil)
			harness.Holds(t, fmt.Sprint(record.check(OfSDL(t, sample), true)), "breaks clients", c.want)
		})
	}
}

func TestAMissingRecordIsNotStartedAfresh(t *testing.T) {
	if err := Record(filepath.Join(t.TempDir(), "lost.tsv")).check(OfSDL(t, sample), true); !os.IsNotExist(err) {
		t.Fatalf("got %v, want an error for the missing file", err)
	}
}
