package gravitino

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/precept-gql/precept/test/support/harness"
)

const enforcing = "guard"

var (
	somePolicy  = rapid.SampledFrom([]string{"archive", "backup", "cleanup", enforcing, "fresh"})
	someObjects = []string{lake, sales, orders}
	someObject  = rapid.SampledFrom(someObjects)

	// A right is a privilege or ownership, and its target.
	someRight = rapid.SampledFrom([][2]string{
		{"OWN", "METALAKE"}, {"OWN", lake}, {"OWN", orders}, {"OWN", "POLICY archive"}, {"OWN", "POLICY backup"}, {"OWN", "POLICY " + enforcing},
		{"APPLY_POLICY", "METALAKE"}, {"APPLY_POLICY", "POLICY backup"}, {"VIEW_POLICY", "METALAKE"}, {"VIEW_POLICY", "POLICY cleanup"},
		{"CREATE_POLICY", "METALAKE"}, {"USE_CATALOG", lake}, {"USE_SCHEMA", sales}, {"SELECT_TABLE", orders},
	})

	statusOf = map[string]int{"": 200, "BAD_USER_INPUT": 400, "FORBIDDEN": 403, "NOT_FOUND": 404, "ALREADY_EXISTS": 409, "CONFLICT": 409}
)

// Two metalakes start alike. One is changed through GraphQL and the other through REST, by a user with random rights.
func TestRESTShowsAndAllowsJustWhatGraphQLDoesOfGravitinosTypes(t *testing.T) {
	t.Parallel()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40"} {
		if setting := flag.Lookup(name); setting.Value.String() == setting.DefValue {
			harness.Equal(t, setting.Value.Set(value), nil)
		}
	}
	server := harness.Start(t)
	statuses := map[int]bool{}
	rapid.Check(t, func(t *rapid.T) {
		held := rapid.SliceOfN(someRight, 0, 7).Draw(t, "held")
		denied := rapid.SliceOfN(someRight, 0, 1).Draw(t, "denied")
		byGraphQL, byREST := furnish(server.NewLake(t), held, denied), furnish(server.NewLake(t), held, denied)
		for range 8 {
			statuses[changeBoth(t, byGraphQL.As("ann"), byREST.As("ann"))] = true
		}
		harness.Equal(t, state(byREST.As("auditor")), state(byGraphQL.As("auditor")))
		compareReads(t, byREST.As("ann"))
	})
	for _, status := range []int{200, 403, 404, 409} {
		if !statuses[status] {
			t.Errorf("no change was answered with %d, so the comparison says too little", status)
		}
	}
}

func furnish(admin *Caller, held, denied [][2]string) *Caller {
	admin.Register(orders)
	threePolicies(admin)
	admin.Attach(lake, "archive")
	admin.Attach(orders, "backup", "cleanup")
	admin.Enforce(enforcing, sales, harness.Filter("bob", "id > 0"))
	admin.Allow("auditor", "METALAKE", "VIEW_POLICY", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	for _, right := range denied {
		if right[0] != "OWN" {
			admin.Deny("ann", right[1], right[0])
		}
	}
	owner := admin
	for _, right := range held {
		if right[0] != "OWN" {
			owner.Allow("ann", right[1], right[0])
		} else if owner.Give(right[1], "ann"); right[1] == "METALAKE" {
			owner = admin.As("ann")
		}
	}
	return admin
}

func state(auditor *Caller) string {
	return auditor.Query(`query($m: String!) { policies(metalake: $m) { nodes {
		name comment enabled version owner { name } content { rules } attachedObjects { nodes { fullName } } } } }`, nil).Get("nodes").Raw
}

func pathOf(target string) string {
	return "/objects/" + strings.Replace(target, " ", "/", 1) + "/policies"
}

// changeBoth makes one random change in both ways, and returns the status of the REST call.
func changeBoth(t *rapid.T, byGraphQL, byREST *Caller) int {
	name, other, target := somePolicy.Draw(t, "policy"), somePolicy.Draw(t, "other"), someObject.Draw(t, "object")
	changes := []struct {
		mutation string
		input    M
		route    string
		body     any
	}{
		{"associatePolicies", M{"object": harness.Ref(target), "policiesToAdd": name}, "POST " + pathOf(target), M{"policiesToAdd": []string{name}}},
		{"associatePolicies", M{"object": harness.Ref(target), "policiesToRemove": name}, "POST " + pathOf(target), M{"policiesToRemove": []string{name}}},
		{"createPolicy", M{"name": name, "content": harness.Custom}, "POST /policies", M{"name": name, "policyType": "custom", "content": harness.Custom["custom"]}},
		{"updatePolicy", M{"name": name, "newName": other, "comment": "c"}, "PUT /policies/" + name,
			M{"updates": []M{{"@type": "rename", "newName": other}, {"@type": "updateComment", "newComment": "c"}}}},
		{"updatePolicy", M{"name": name, "content": custom("TABLE")["content"]}, "PUT /policies/" + name, updates(newContent("custom", customBody))},
		{"setPoliciesEnabled", M{"names": name, "enabled": false}, "PATCH /policies/" + name, M{"enable": false}},
		{"deletePolicy", M{"name": name}, "DELETE /policies/" + name, nil},
	}
	change := changes[rapid.IntRange(0, len(changes)-1).Draw(t, "change")]
	want := 404
	if name != enforcing || change.mutation == "createPolicy" {
		want = statusOf[byGraphQL.Raw(byGraphQL.Operation("mutation", change.mutation, change.input, "revision")).Get("errors.0.extensions.code").String()]
	}
	response := rest(byREST, change.route, change.body)
	if response.JSON().Get("dropped").Raw == "false" {
		response.Status = 404
	}
	if response.Status != want {
		t.Fatalf("%s with %v gave %d %s, want %d", change.route, change.body, response.Status, response.Body, want)
	}
	if names := response.JSON().Get("names"); names.Exists() {
		are(t, texts(names), slices.DeleteFunc(byREST.Effective(target), func(name string) bool { return name == enforcing || strings.HasSuffix(name, "*") })...)
	}
	return want
}

// known returns the names in a list of GraphQL's, starred if inherited, without the enforcing policy.
func known(list gjson.Result) []string {
	return slices.DeleteFunc(harness.Starred(list), func(name string) bool { return strings.HasPrefix(name, enforcing) })
}

func compareReads(t *rapid.T, ann *Caller) {
	get := func(path string, found bool) gjson.Result {
		response := rest(ann, "GET "+path, nil)
		harness.Equal(t, fmt.Sprint(path, " ", response.Status), fmt.Sprint(path, " ", map[bool]int{true: 200, false: 404}[found]))
		return response.JSON()
	}
	readable := known(ann.Query(`query($m: String!) { policies(metalake: $m) { nodes { name } } }`, nil).Get("nodes"))
	are(t, texts(get("/policies", len(readable) > 0 || ann.Lake("name").IsObject()).Get("names")), readable...)
	names := []string{"archive", "backup", "cleanup", enforcing, "fresh"}
	for _, name := range names {
		policy := ann.Policy(name, "content { rules } attachedObjects { nodes { fullName } }")
		found := policy.IsObject() && name != enforcing
		shown, objects := get("/policies/"+name, found), get("/policies/"+name+"/objects", found)
		if found {
			is(t, shown.Get("policy.content.customRules"), policy.Get("content.rules").Raw)
			is(t, objects.Get("metadataObjects.#.fullName"), policy.Get("attachedObjects.nodes.#.fullName").Raw)
		}
	}
	for _, target := range someObjects {
		object := ann.Object(target, "effectivePolicies { name inherited }")
		reaching := known(object.Get("effectivePolicies"))
		are(t, harness.Starred(get(pathOf(target)+"?details=true", object.IsObject()).Get("policies")), reaching...)
		for _, name := range names {
			get(pathOf(target)+"/"+name, slices.Contains(reaching, name) || slices.Contains(reaching, name+"*"))
		}
	}
}
