package federation_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

// traced sends a request as a gateway that wants a trace does, and returns the answer and the decoded trace.
func traced(t *testing.T, caller *harness.Caller, document string, variables M) (answer, trace gjson.Result) {
	t.Helper()
	answer = caller.Send(http.MethodPost, "/graphql", caller.Body(document, variables), "apollo-federation-include-trace", "ftv1").JSON()
	if !answer.Get("extensions.ftv1").Exists() {
		t.Fatalf("no trace in %s", answer.Raw)
	}
	return answer, script(t, "trace.js", M{"ftv1": answer.Get("extensions.ftv1").String()})
}

const entities = `query($r: [_Any!]!) { _entities(representations: $r) { ... on MetadataObject { effectivePolicies { name } } } }`

func table(caller *harness.Caller, path ...string) M {
	return M{"__typename": "MetadataObject", "metalake": caller.Metalake, "kind": "TABLE", "path": path}
}

func TestApolloDecodesATraceOfEntities(t *testing.T) {
	t.Parallel()
	admin := lakehouse(t, harness.Start(t))
	variables := M{"r": []M{table(admin, "lake", "sales", "customers"), table(admin, "lake", "sales", "orders")}}
	before := time.Now().Unix()
	answer, trace := traced(t, admin, entities, variables)

	plain := admin.Raw(entities, variables)
	harness.Is(t, answer.Get("data"), plain.Get("data").Raw)
	harness.Equal(t, plain.Get("extensions.ftv1").Exists(), false)

	if start := trace.Get("startSeconds").Int(); start < before || start > time.Now().Unix() {
		t.Errorf("the trace starts at %d, but the request was sent at %d", start, before)
	}
	for path, field := range map[string]string{
		"_entities":                            "Query._entities: [_Entity]!",
		"_entities/0/effectivePolicies":        "MetadataObject.effectivePolicies: [EffectivePolicy!]",
		"_entities/1/effectivePolicies/1/name": "EffectivePolicy.name: String!",
	} {
		found := trace.Get("nodes." + path)
		harness.Equal(t, found.Get("field").String(), field)
		if start, end := found.Get("start").Int(), found.Get("end").Int(); start <= 0 || end < start || end > trace.Get("duration").Int() {
			t.Errorf("%s does not lie within the trace's %s ns: %s", path, trace.Get("duration"), found.Raw)
		}
	}
}

func TestTraceHoldsAnErrorAtItsFieldWithoutTheMessage(t *testing.T) {
	t.Parallel()
	answer, trace := traced(t, harness.Start(t).NewLake(t), `query($m: String!) { policies(metalake: $m, first: -1) { totalCount } }`, nil)
	harness.Holds(t, answer.Get("errors.0.message").String(), "first is -1")
	harness.Is(t, trace.Get("nodes.policies.errors"), `["<masked>"]`)
}
