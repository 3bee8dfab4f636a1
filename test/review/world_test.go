package review

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

var (
	users    = []string{"ann", "bob", "eve", "sue"}
	groups   = []string{"red", "green", "blue"}
	roles    = []string{"r0", "r1", "r2"}
	policies = []string{"p0", "p1", "p2", "p3", "p4"}
	tags     = []string{"pii", "team"}
	schemas  = []string{"lake.finance", "lake.sales", "sea.sales"}
)

// A world makes random mutations among a few names, so that they often meet. Many are refused.
type world struct {
	*rand.Rand
	clock *clock
}

func newWorld(seed uint64) *world { return &world{rand.New(rand.NewPCG(seed, 0)), &clock{}} }

func pick[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

func allTables() (names []string) {
	for _, schema := range schemas {
		names = append(names, schema+".t0", schema+".t1", schema+".t2")
	}
	return names
}

func (w *world) table() string { return pick(w, allTables()...) }

func (w *world) carrier() string {
	return pick(w, "CATALOG "+pick(w, "lake", "sea"), "SCHEMA "+pick(w, schemas...), "TABLE "+w.table(), "TABLE "+w.table())
}

func (w *world) member() M {
	return harness.Principal(pick(w, pick(w, users...), "@"+pick(w, groups...), "@"+pick(w, "public", "red")))
}

func (w *world) audience() M {
	return pick(w, M{"users": pick(w, users...)}, M{"groups": pick(w, groups...)}, M{"roles": pick(w, roles...)}, M{"groups": "public"})
}

// content gives each policy one type, by its number.
func (w *world) content(policy string) M {
	switch policy {
	case "p0":
		expression := pick(w, "id > 0", "owner = ${user.name}", "region = ${user.region}", "id IN (SELECT id FROM sales.t0)")
		return M{"rowFilter": M{"filters": []M{{"audience": w.audience(), "expression": expression}, {"audience": w.audience()}}}}
	case "p1":
		test := pick(w, M{"attribute": "region", "value": "EU"}, M{"condition": "'red' in user.groups"},
			M{"condition": fmt.Sprintf("now < timestamp(%q)", w.soon().Format(time.RFC3339))})
		return M{"accessControl": M{"requirements": []M{{"name": "r", "test": test}}}}
	}
	masks := []M{{"audience": w.audience(), "maskType": pick(w, "NONE", "HASH")}, {"audience": w.audience(), "maskType": "NULLIFY"}}
	return M{"columnMask": M{"columns": []string{pick(w, "ssn", "*", "e*")}, "masks": masks}}
}

func (w *world) soon() time.Time { return w.clock.now().Add(time.Duration(w.IntN(20)) * time.Second) }

func (w *world) grant() M {
	privileges := pick(w, []string{"USE_CATALOG"}, []string{"USE_SCHEMA"}, []string{"SELECT_TABLE"}, []string{"USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE"})
	return M{"on": harness.Securable(pick(w, w.carrier(), "CATALOG lake")), "privileges": privileges, "effect": pick(w, "ALLOW", "ALLOW", "ALLOW", "DENY")}
}

func (w *world) taggable() M { return harness.Ref(pick(w, w.carrier(), "COLUMN "+w.table()+".ssn")) }

func tableInput(name string) M {
	return harness.Ref("TABLE "+name, harness.Columns("id bigint", "ssn text", "email text"))
}

// policyMutation returns one that a steward might try.
func (w *world) policyMutation() (string, M) {
	policy := pick(w, policies...)
	mutations := []struct {
		name  string
		input M
	}{
		{"createPolicy", M{"name": policy, "content": w.content(policy), "global": w.IntN(8) == 0}},
		{"updatePolicy", M{"name": policy, "content": w.content(policy), "priority": w.IntN(2)}},
		{"updatePolicy", M{"name": policy, pick(w, "global", "enabled"): w.IntN(3) == 0}},
		{"rollbackPolicy", M{"name": policy, "toVersion": 1}},
		{"deletePolicy", M{"name": pick(w, policy, "p4")}},
		{"associatePolicies", M{"object": harness.Ref(w.carrier()), "policiesToAdd": policy}},
		{"associatePolicies", M{"object": harness.Ref(w.carrier()), pick(w, "policiesToAdd", "policiesToRemove"): policy}},
		{"associateTagPolicies", M{"tag": pick(w, tags...), pick(w, "policiesToAdd", "policiesToRemove"): policy}},
		{pick(w, "createMetadataTag", "createMetadataTag", "deleteMetadataTag"), M{"name": pick(w, tags...)}},
		{"associateMetadataTags", M{"object": w.taggable(), "tagsToAdd": M{"name": pick(w, tags...)}}},
		{"associateMetadataTags", M{"object": w.taggable(), "tagsToRemove": pick(w, tags...)}},
		{"renameMetadataObject", M{"object": harness.Ref("TABLE " + w.table()), "newFullName": w.table()}},
		{"dropMetadataObject", M{"object": harness.Ref(pick(w, w.carrier(), "TABLE "+w.table(), "TABLE "+w.table())), "cascade": w.IntN(3) == 0}},
		{"registerMetadataObjects", M{"objects": []M{tableInput(w.table()), tableInput(w.table())}}},
		{"grantPrivileges", M{"role": pick(w, roles...), "grants": w.grant()}},
		{"revokePrivileges", M{"role": pick(w, roles...), "grants": w.grant()}},
	}
	chosen := pick(w, mutations...)
	return chosen.name, chosen.input
}

func (w *world) mutation() (string, M) {
	switch w.IntN(20) {
	case 0:
		return pick(w, "createMetalakeRole", "createMetalakeRole", "deleteMetalakeRole"), M{"name": pick(w, roles...)}
	case 1, 2:
		return "assignMetalakeRole", M{"role": pick(w, roles...), "membersToAdd": w.member(), "expiresAt": pick(w, nil, new(w.soon()))}
	case 3:
		return "assignMetalakeRole", M{"role": pick(w, roles...), "membersToRemove": w.member()}
	case 4, 5:
		return "setMetalakeUser", M{"name": pick(w, users...), "groups": groups[w.IntN(2):][:w.IntN(3)], "attributes": pick(w, M{}, M{"region": pick(w, "EU", "US")})}
	case 6:
		return "setSecurableOwner", M{"securable": harness.Securable(w.carrier()), "owner": w.member()}
	case 7:
		return "offboardMetalakeUser", M{"name": pick(w, users...), "newOwner": harness.Principal("@blue")}
	}
	return w.policyMutation()
}

// try reports whether a mutation went through. It fails the test on an error that is no refusal.
func try(t harness.T, caller *harness.Caller, mutation string, input M) bool {
	answer := caller.Raw(caller.Operation("mutation", mutation, input, "revision"))
	if strings.Contains(answer.Raw, "INTERNAL") || strings.Contains(answer.Raw, "GRAPHQL_") {
		t.Fatalf("%s with %v gives %s", mutation, input, answer.Raw)
	}
	return !answer.Get("errors").Exists()
}

// furnish makes some of everything.
func (w *world) furnish(t harness.T, admin *harness.Caller) {
	for _, name := range allTables() {
		if w.IntN(5) > 0 {
			admin.RegisterObjects(tableInput(name))
		}
	}
	for _, tag := range tags {
		admin.CreateTag(tag)
	}
	for _, policy := range policies[:3] {
		admin.CreatePolicy(policy, M{"content": w.content(policy)})
		try(t, admin, "associatePolicies", M{"object": harness.Ref(w.carrier()), "policiesToAdd": policy})
	}
	for _, role := range roles {
		admin.Mutate("createMetalakeRole", M{"name": role})
		admin.Mutate("assignMetalakeRole", M{"role": role, "membersToAdd": []M{w.member(), w.member()}})
		try(t, admin, "grantPrivileges", M{"role": role, "grants": []M{w.grant()}})
	}
	try(t, admin, "grantPrivileges", M{"role": "r0", "grants": M{"on": harness.Securable("METALAKE"), "privileges": []string{"USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE"}}})
}

func (w *world) step(t harness.T, admin *harness.Caller) {
	w.clock.advance(time.Second)
	mutation, input := w.mutation()
	try(t, admin, mutation, input)
}

// decisions probes each table for each of some subjects, in one request.
func decisions(admin *harness.Caller, subjects []M, tables []string, asOf *time.Time) map[string]gjson.Result {
	var parameters, fields, keys []string
	variables := M{}
	for _, subject := range subjects {
		for _, table := range tables {
			name := fmt.Sprint("i", len(keys))
			keys = append(keys, fmt.Sprint(subject["user"], " ", table))
			parameters = append(parameters, "$"+name+": DataAccessInput!")
			fields = append(fields, name+": dataAccess(input: $"+name+") { allowed rowFilter masks { column expression } }")
			variables[name] = M{"metalake": admin.Metalake, "table": table, "subject": subject, "probe": true, "asOf": asOf}
		}
	}
	answer := admin.Raw("query("+strings.Join(parameters, ", ")+") {"+strings.Join(fields, " ")+"}", variables)
	found := map[string]gjson.Result{"errors": answer.Get("errors")}
	for i, key := range keys {
		found[key] = answer.Get(fmt.Sprint("data.i", i))
	}
	return found
}

func everyUser() (subjects []M) {
	for _, user := range users {
		subjects = append(subjects, M{"user": user})
	}
	return subjects
}

// reviewRows reads a whole review in pages.
func reviewRows(caller *harness.Caller, input M, pageSize int) (rows []gjson.Result) {
	input["metalake"] = caller.Metalake
	variables := M{"i": input, "n": pageSize}
	for {
		page := caller.Query(`query($i: AccessReviewInput!, $n: Int!, $a: String) { accessReview(input: $i, first: $n, after: $a) {
			nodes { principal { type name } table rowFilter maskedColumns roles policies conditional } pageInfo { hasNextPage endCursor } } }`, variables)
		rows = append(rows, page.Get("nodes").Array()...)
		if !page.Get("pageInfo.hasNextPage").Bool() {
			return rows
		}
		variables["a"] = page.Get("pageInfo.endCursor").Str
	}
}
