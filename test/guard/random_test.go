package guard

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/schema"
	"github.com/precept-gql/precept/test/support/harness"
)

const prefix schema.Prefix = "Other"

func withPrefix(settings *harness.Settings) { settings.SubgraphPrefix = prefix }

// eachRandomQuery has random selections below every query asked by callers with all, some and no rights.
func eachRandomQuery(t *testing.T, ask func(*harness.Caller, request)) {
	t.Helper()
	served := introspect(t)
	owner := newSite(t).owner
	owner.Mutate("updatePolicy", harness.M{"name": "secret_policy", "comment": "two\nlines, \"quoted\" \\ <&> \u2028 é"})
	owner.Allow("some", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	owner.Allow("some", "POLICY secret_mask", "VIEW_POLICY")
	owner.Allow("auditor", "METALAKE", "VIEW_AUDIT", "USE_CATALOG", "VIEW_POLICY", "VIEW_TAG")
	callers := []*harness.Caller{owner, owner.As("some"), owner.As("auditor"), owner, owner.As(insider), owner.WithToken("")}
	dice := rand.New(rand.NewPCG(1, 1))
	for round := range 18 {
		for _, r := range requests(t, served, owner, dice) {
			// The access log grows with the questions themselves.
			if !r.mutates() && !r.subscribes() && !strings.Contains(r.document, "accessLog") && r.field != "Query._service" {
				ask(callers[round%len(callers)], r)
			}
		}
	}
}

// outcomeOf gives the bytes of the data and of each error. Fields resolve side by side, so their errors come in any order.
func outcomeOf(answer gjson.Result) []string {
	// A response with a trace goes through encoding/json, which escapes some characters.
	var data bytes.Buffer
	json.HTMLEscape(&data, []byte(answer.Get("data").Raw))
	return append(slices.Sorted(slices.Values(harness.Strings(answer.Get("errors")))), data.String())
}

var resultCounts = regexp.MustCompile(`precept_graphql_results_total\{completed_by="(\w+)"\} (\S+)`)

func completed(caller *harness.Caller) map[string]string {
	counts := map[string]string{}
	for _, match := range resultCounts.FindAllStringSubmatch(caller.Send(http.MethodGet, "/metrics", nil).Body, -1) {
		counts[match[1]] = match[2]
	}
	return counts
}

// A traced request is completed by gqlgen alone.
func TestDirectWritersGiveTheBytesOfGqlgen(t *testing.T) {
	t.Parallel()
	var partial int
	eachRandomQuery(t, func(caller *harness.Caller, r request) {
		before := completed(caller)
		traced := caller.Send(http.MethodPost, "/graphql", caller.Body(r.document, r.variables), "Apollo-Federation-Include-Trace", "ftv1").JSON()
		harness.Equal(t, completed(caller), before)
		answer := r.send(caller)
		harness.Equal(t, outcomeOf(answer), outcomeOf(traced))
		after := completed(caller)
		switch {
		case !answer.Get("data").Exists():
			t.Fatalf("%s was not run: %s", r.document, answer.Raw)
		case !answer.Get("errors").Exists() && (after["direct"] == before["direct"] || after["gqlgen"] != before["gqlgen"]):
			t.Fatalf("%s was not written directly: the counts went from %v to %v", r.document, before, after)
		case after["gqlgen"] != before["gqlgen"]:
			partial++
		}
	})
	if partial == 0 {
		t.Error("no answer had an error below its root")
	}
}

var (
	typeInDocument = regexp.MustCompile(`(\.\.\. on |\$v\d+: \[*)(\w+)`)
	rootInDocument = regexp.MustCompile(`(\bQuery__\w+: )(\w+)`)
	typeInAnswer   = regexp.MustCompile(`("__typename":")(\w+)`)
)

func rename(text string, pattern *regexp.Regexp, name func(string) string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		parts := pattern.FindStringSubmatch(match)
		return parts[1] + name(parts[2])
	})
}

func TestPrefixedSubgraphAnswersAsThePlainOneButForTheNames(t *testing.T) {
	t.Parallel()
	errorsOf := func(answer gjson.Result) []string {
		return slices.Sorted(slices.Values(harness.Strings(answer.Get("errors.#.[message,path,extensions]"))))
	}
	eachRandomQuery(t, func(caller *harness.Caller, r request) {
		variables, err := json.Marshal(r.variables)
		if err != nil {
			t.Fatal(err)
		}
		prefixed := caller.Send(http.MethodPost, "/subgraph", harness.M{
			"query":     rename(rename(r.document, typeInDocument, prefix.Type), rootInDocument, prefix.RootField),
			"variables": json.RawMessage(rename(string(variables), typeInAnswer, prefix.Type)),
		}).JSON()
		plain := r.send(caller)
		if !prefixed.Get("data").Exists() {
			t.Fatalf("%s was not run: %s", r.field, prefixed.Raw)
		}
		harness.Equal(t, prefixed.Get("data").Raw, rename(plain.Get("data").Raw, typeInAnswer, prefix.Type))
		harness.Equal(t, errorsOf(prefixed), errorsOf(plain))
	})
}

func TestPrefixedSubgraphKnowsNoPlainName(t *testing.T) {
	t.Parallel()
	owner := newSite(t).owner
	ask := func(document string) gjson.Result {
		return owner.Send(http.MethodPost, "/subgraph", harness.M{"query": document}).JSON()
	}
	harness.Holds(t, ask(`{ metalakes { name } }`).Get("errors.0.message").String(), "metalakes")
	harness.Holds(t, ask(`{ _entities(representations: {__typename: "Metalake", name: "walked"}) { __typename } }`).Raw, "OtherMetalake", `[null]`)
	harness.Is(t, ask(`{ a: __type(name: "Policy") { name } b: __type(name: "OtherPolicy") { name } }`), `{"data": {"a": null, "b": {"name": "OtherPolicy"}}}`)
	harness.Holds(t, ask(`{ _service { sdl } }`).Raw, "type OtherPolicy @key", "otherCreatePolicy(")
	harness.Is(t, ask(`mutation { otherCreateMetadataTag(input: {metalake: "walked", name: "new"}) { __typename } }`),
		`{"data": {"otherCreateMetadataTag": {"__typename": "OtherMetadataTagPayload"}}}`)
}
