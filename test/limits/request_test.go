package limits

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"

	"github.com/precept-gql/precept/test/support/harness"
)

func padded(_ *harness.Caller, size int) any {
	const body = `{"query": "{ __typename }"}`
	return body + strings.Repeat(" ", size-len(body))
}

// unusedList is a request of three JSON values, two of them objects, and then a list of items.
func unusedList(item string) func(*harness.Caller, int) any {
	return func(_ *harness.Caller, size int) any {
		return `{"query": "{ __typename }", "variables": {"list": [` + strings.Repeat(item+",", size-1) + item + `]}}`
	}
}

const tooLarge = http.StatusRequestEntityTooLarge

var bodyLimits = []limit{
	{name: "body", below: 16 << 20, past: 16<<20 + 1, words: "limit of 16 MiB", status: tooLarge, body: padded},
	{name: "body without a token", below: 64 << 10, past: 64<<10 + 1, words: "limit of 64 KiB", status: tooLarge, anonymous: true, body: padded},
	{name: "JSON values", below: 1_000_000 - 3, past: 1_000_000 - 2, words: "limit is 1000000 values", status: tooLarge, body: unusedList("0")},
	{name: "JSON objects", below: 400_000 - 2, past: 400_000 - 1, words: "400000 objects", status: tooLarge, body: unusedList("{}")},
	{name: "a body full of lists", below: 1000, past: 5_500_000, words: "limit is 1000000 values", status: tooLarge, body: unusedList("[]")},
}

func registerTable(admin *harness.Caller) { admin.Register("TABLE c.s.t") }

func ofTable(selection string) string {
	return `query($m: String!) { metadataObject(metalake: $m, type: TABLE, fullName: "c.s.t") { ` + selection + ` } }`
}

func withContext(value string) string {
	return `query($m: String!) { dataAccess(input: {metalake: $m, table: "c.s.t", context: ` + value + `}) @skip(if: true) { allowed } __typename }`
}

var documentLimits = []limit{
	{name: "selection depth", below: 20, past: 21, words: "selection depth, 20", setUp: registerTable,
		body: document(func(n int) string { return ofTable(nested(n-2, "parent {", "name", "}")) })},
	{name: "selection depth through fragments", below: 20, past: 21, words: "selection depth, 20", setUp: registerTable,
		body: document(func(n int) string {
			return ofTable(nested(9, "parent {", "...f", "}")) + "fragment f on MetadataObject {" + nested(n-11, "parent {", "name", "}") + "}"
		})},
	{name: "a million levels", below: 2, past: 1_000_000, words: "limit of selection depth is 20",
		body: document(func(n int) string { return ofTable(nested(n, "parent {", "name", "}")) })},
	{name: "nested values", below: 197, past: 198, words: "limit of 200",
		body: document(func(n int) string { return withContext(nested(n, "[", "", "]")) })},
	{name: "tokens", below: 199_900, past: 200_000, words: "tokens than the limit of 200000",
		body: document(func(n int) string { return withContext("[" + strings.Repeat("0 ", n) + "]") })},
	{name: "name", below: 255, past: 256, words: "limit is 255",
		body: document(func(n int) string { return "{" + strings.Repeat("a", n) + ": __typename }" })},
	{name: "variables", below: 1000, past: 1001, words: "variables; the limit is 1000",
		body: document(func(n int) string {
			return strings.Replace(withContext("["+repeated(n-1, "$v#")+"]"), "(", "("+repeated(n-1, "$v#: Int")+" ", 1)
		})},
	{name: "aliases", below: 1000, past: 1001, words: "aliases than the limit of 1000",
		body: document(func(n int) string { return "{" + repeated(n, "a#: __typename") + "}" })},
	{name: "selections", below: 100_000, past: 100_001, words: "selections than the limit of 100000",
		body: document(func(n int) string { return "{" + strings.Repeat("__typename ", n) + "}" })},
	{name: "fragments", below: 5000, past: 5001, words: "fragments; the limit is 5000",
		body: document(func(n int) string {
			return "{" + repeated(n, "...f#") + "}" + repeated(n, "fragment f# on Query { __typename }")
		})},
	{name: "operations in a batch", below: 100, past: 101, words: "limit of 100", status: tooLarge,
		body: func(_ *harness.Caller, n int) any {
			return listOf(n, func(int) M { return M{"query": "{ __typename }"} })
		}},
	{name: "fragments that multiply", below: 3, past: 60, words: "limit of", anonymous: true,
		body: document(func(n int) string {
			fragments := listOf(n, func(i int) string { return fmt.Sprintf("fragment f%d on Query { ...f%d ...f%[2]d }", i, i+1) })
			return fmt.Sprintf("{ ...f0 } %s fragment f%d on Query { __typename }", strings.Join(fragments, " "), n)
		})},
	{name: "values in a fragment that many use", below: 2, past: 3, words: "values than the limit of 400000",
		body: func(_ *harness.Caller, n int) any {
			fragment := `fragment f on Query { __typename dataAccess(input: {metalake: "m", table: "t", context: [` + strings.Repeat("0 ", 100_000) + `]}) @skip(if: true) { allowed } }`
			return M{"query": repeated(n, "query q# { ...f }") + fragment, "operationName": "q0"}
		}},
}

func TestInvalidDocumentGetsAShortAnswer(t *testing.T) {
	t.Parallel()
	admin := harness.Serve(t).NewLake(t)
	long := strings.Repeat("x", 1<<20)
	for name, invalid := range map[string]struct {
		document, words string
		errors          int64
	}{
		"thousands of unknown fields": {"{" + repeated(5000, "metalakes#") + "}", `Did you mean "metalakes"`, 20},
		"a long string for an enum":   {`{ metadataObject(metalake: "m", type: "` + long + `", fullName: "c") { id } }`, "cannot represent", 1},
		"a long string out of place":  {`{ "` + long + `" }`, "Expected Name", 1},
		"selections below leaves": {"{ __typename {" + nested(15, "... on PolicyContent { __typename {", "__typename",
			"} } ... on Policy { __typename } ... on Metalake { __typename } ... on MetadataTag { __typename } ... on MetalakeRole { __typename }") + "} }", "must not have a selection", 16},
		"a cycle of fragments": {"{ ...a } fragment a on Query { ...b } fragment b on Query { ...a }", `"a" within itself`, 1},
	} {
		t.Run(name, func(t *testing.T) {
			answer := admin.In(t).Raw(invalid.document, nil)
			harness.Holds(t, answer.Get("errors.0.message").String(), invalid.words)
			harness.Holds(t, answer.Get("errors.0.extensions.code").String(), "GRAPHQL_")
			harness.Equal(t, answer.Get("errors.#").Int(), invalid.errors)
			if len(answer.Raw) > 8<<10 {
				t.Fatalf("the answer has %d bytes", len(answer.Raw))
			}
		})
	}
}

func TestIntrospectionNeedsNoTokenAndMayBeDeep(t *testing.T) {
	t.Parallel()
	anonymous := harness.Start(t).NewLake(t).WithToken("")
	harness.Equal(t, anonymous.Query(introspection.Query, nil).Get("queryType.name").String(), "Query")
	deep := `{ __type(name: "Query") { name ` + nested(30, "ofType {", "name", "}") + "} }"
	harness.Equal(t, anonymous.Query(deep, nil).Get("name").String(), "Query")
}

func TestSocketHasTheSameLimits(t *testing.T) {
	t.Parallel()
	admin := harness.Serve(t).NewLake(t)
	admin.OverSocket(ofTable(nested(20, "parent {", "name", "}")), nil).Fails("LIMIT_EXCEEDED", "selection depth")
	admin.OverSocket("{ __typename }", M{"list": make([]struct{}, 400_000)}).Fails("LIMIT_EXCEEDED", "400000 objects")
}
