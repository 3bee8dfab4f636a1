package gravitino

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

const (
	onLake   = "/objects/catalog/lake/policies"
	onOrders = "/objects/table/lake.sales.orders/policies"

	customBody = `{"supportedObjectTypes": ["TABLE"]}`
)

// rest calls a route, such as "GET /policies", in the caller's metalake.
func rest(c *Caller, route string, body any) harness.Response {
	method, path, _ := strings.Cut(route, " ")
	return c.Send(method, "/api/metalakes/"+c.Metalake+path, body, "Accept", "application/vnd.gravitino.v1+json")
}

func succeeded(t harness.T, response harness.Response) gjson.Result {
	t.Helper()
	if response.Status != 200 || response.JSON().Get("code").Raw != "0" || !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		t.Fatalf("got %d %v %s, want a success", response.Status, response.Header, response.Body)
	}
	return response.JSON()
}

// threw checks a failure, given as its status, code and type.
func threw(t harness.T, response harness.Response, want string, words ...string) {
	t.Helper()
	body := response.JSON()
	if got := fmt.Sprint(response.Status, " ", body.Get("code"), " ", body.Get("type")); got != want {
		t.Fatalf("got %d %s, want %s", response.Status, response.Body, want)
	}
	harness.Holds(t, body.Get("message").String(), words...)
}

const (
	illegal    = "400 1001 IllegalArgumentException"
	noMetalake = "404 1003 NoSuchMetalakeException"
	noObject   = "404 1003 NoSuchMetadataObjectException"
	noPolicy   = "404 1003 NoSuchPolicyException"
	taken      = "409 1004 PolicyAlreadyExistsException"
)

func creation(name, policyType, content string) string {
	return fmt.Sprintf(`{"name": %q, "policyType": %q, "content": %s}`, name, policyType, content)
}

func updates(items ...string) string { return `{"updates": [` + strings.Join(items, ",") + `]}` }

func newContent(policyType, content string) string {
	return fmt.Sprintf(`{"@type": "updateContent", "policyType": %q, "newContent": %s}`, policyType, content)
}

func revision(c *Caller) int64 { return c.Lake("revision").Get("revision").Int() }

// aboutOnePolicy are the calls that name a policy, with NAME in its place. Deleting is apart, as it does not fail.
var aboutOnePolicy = [][2]string{
	{"GET /policies/NAME", ""},
	{"GET /policies/NAME/objects", ""},
	{"GET " + onOrders + "/NAME", ""},
	{"PUT /policies/NAME", updates()},
	{"PUT /policies/NAME", updates(`{"@type": "rename", "newName": "other"}`, newContent("custom", customBody))},
	{"PATCH /policies/NAME", `{"enable": false}`},
	{"POST " + onOrders, `{"policiesToAdd": ["archive", "NAME"]}`},
	{"POST " + onOrders, `{"policiesToRemove": ["NAME"]}`},
	{"POST " + onLake, `{"policiesToRemove": ["NAME"]}`},
}

func TestRESTRoutesAnswerInGravitinosFormat(t *testing.T) {
	t.Parallel()
	play(t, []scenario{
		{"each type is written as Gravitino does, and can be sent back", func(t *testing.T, admin *Caller) {
			for policyType, content := range map[string][2]string{
				"custom": {
					`{"supportedObjectTypes": ["Table"], "customRules": {"n": 12345678901234567890.10}, "properties": {"k": "v"}}`,
					`{"supportedObjectTypes": ["table"], "customRules": {"n": 12345678901234567890.10}, "properties": {"k": "v"}}`,
				},
				"system_iceberg_compaction": {`{"maxPartitionNum": 7}`, `{"minDataFileMse": 405323966463344, "minDeleteFileNumber": 1,
					"dataFileMseWeight": 1, "deleteFileNumberWeight": 100, "maxPartitionNum": 7, "rewriteOptions": {}}`},
				"system_iceberg_encryption": {
					`{"schemaVersion": 1, "allowedKeys": [{"provider": "kms", "keyId": "k"}], "enforcement": "deny-create"}`,
					`{"schemaVersion": 1, "required": true, "allowedKeys": [{"provider": "kms", "keyId": "k"}], "enforcement": "deny-create"}`,
				},
			} {
				created := succeeded(t, rest(admin, "POST /policies", creation("a/b c", strings.ToUpper(policyType), content[0]))).Get("policy")
				is(t, created, fmt.Sprintf(`{"name": "a/b c", "policyType": %q, "enabled": true, "content": %s, "audit": {"creator": "admin", "createTime": %s}}`,
					policyType, content[1], admin.Policy("a/b c", "audit { createTime }").Get("audit.createTime").Raw))
				is(t, succeeded(t, rest(admin, "GET /policies/A%2FB%20C", nil)).Get("policy"), created.Raw)
				is(t, rest(admin, "DELETE /policies/a%2Fb%20c", nil).JSON(), `{"code": 0, "dropped": true}`)
				is(t, succeeded(t, rest(admin, "POST /policies", created.Raw)).Get("policy.content"), content[1])
				succeeded(t, rest(admin, "DELETE /policies/a%2Fb%20c", nil))
			}
		}},
		{"lists give names or details, and are there when empty", func(t *testing.T, admin *Caller) {
			is(t, rest(admin, "GET /policies", nil).JSON(), `{"code": 0, "names": ["archive", "backup", "cleanup"]}`)
			is(t, succeeded(t, rest(admin, "GET /policies?details=true", nil)).Get("policies.#.content.customRules.retentionDays"), `[30, 30, 30]`)
			is(t, rest(admin, "GET "+onOrders, nil).JSON(), `{"code": 0, "names": []}`)
			is(t, rest(admin, "GET "+onOrders+"?details=TRUE", nil).JSON(), `{"code": 0, "policies": []}`)
			is(t, rest(admin, "GET /policies/archive/objects", nil).JSON(), `{"code": 0, "metadataObjects": []}`)
		}},
		{"a list is longer than a page", func(t *testing.T, admin *Caller) {
			admin.RegisterTables("big", catalog.MaxPageSize+1)
			refs := make([]M, catalog.MaxPageSize+1)
			for i := range refs {
				refs[i] = harness.Ref(fmt.Sprintf("TABLE big.s%d.t%d", i/1000, i))
			}
			admin.Mutate("applyPolicyBundle", M{"bundle": M{"version": 1, "policies": []M{{"name": "wide", "content": harness.Custom, "attachedObjects": refs}}}})
			distinct := map[string]bool{}
			objects := succeeded(t, rest(admin, "GET /policies/wide/objects", nil)).Get("metadataObjects").Array()
			for _, object := range objects {
				distinct[object.Raw] = true
			}
			harness.Equal(t, []int{len(objects), len(distinct)}, []int{len(refs), len(refs)})
		}},
		{"several updates are one revision, and the last wins", func(t *testing.T, admin *Caller) {
			before := revision(admin)
			altered := succeeded(t, rest(admin, "PUT /policies/archive", updates(`{"@type": "rename", "newName": "first"}`,
				`{"@type": "updateComment", "newComment": "why"}`, newContent("custom", customBody), `{"@type": "rename", "newName": "last"}`)))
			is(t, altered.Get("policy.[name,comment,content.customRules,audit.lastModifier]"), `["last", "why", {}, "admin"]`)
			harness.Equal(t, revision(admin), before+1)
			is(t, succeeded(t, rest(admin, "PUT /policies/last", updates())).Get("policy"), altered.Get("policy").Raw)
			succeeded(t, rest(admin, "PUT /policies/last", updates(`{"@type": "updateComment", "newComment": null}`)))
			is(t, admin.Policy("last", "comment"), `{"comment": null}`)
		}},
		{"a patch without enable disables", func(t *testing.T, admin *Caller) {
			is(t, rest(admin, "PATCH /policies/archive", `{}`).JSON(), `{"code": 0}`)
			is(t, admin.Policy("archive", "enabled"), `{"enabled": false}`)
			succeeded(t, rest(admin, "PATCH /policies/archive", `{"enable": true}`))
			is(t, admin.Policy("archive", "enabled"), `{"enabled": true}`)
		}},
		{"attaching answers with the direct names, and reads add the inherited", func(t *testing.T, admin *Caller) {
			succeeded(t, rest(admin, "POST "+onLake, `{"policiesToAdd": ["archive"]}`))
			is(t, rest(admin, "POST "+onOrders, `{"policiesToAdd": ["backup", "cleanup"]}`).JSON(), `{"code": 0, "names": ["backup", "cleanup"]}`)
			is(t, rest(admin, "POST "+onOrders, `{"policiesToAdd": ["backup"], "policiesToRemove": ["cleanup"]}`).JSON(), `{"code": 0, "names": ["backup"]}`)
			are(t, harness.Starred(succeeded(t, rest(admin, "GET "+onOrders+"?details=true", nil)).Get("policies")), "backup", "archive*")
			is(t, succeeded(t, rest(admin, "GET "+onOrders+"/backup", nil)).Get("policy.inherited"), `false`)
			is(t, succeeded(t, rest(admin, "GET /objects/TABLE/lake.sales.unregistered/policies/Archive", nil)).Get("policy.inherited"), `true`)
			is(t, succeeded(t, rest(admin, "GET /policies/backup/objects", nil)).Get("metadataObjects"), `[{"type": "table", "fullName": "lake.sales.orders"}]`)
		}},
		{"an enforcing policy answers just as a missing one", func(t *testing.T, admin *Caller) {
			calls := func() (answers []string) {
				before := revision(admin)
				for _, call := range aboutOnePolicy {
					response := rest(admin, strings.ReplaceAll(call[0], "NAME", "guard"), strings.ReplaceAll(call[1], "NAME", "guard"))
					threw(t, response, noPolicy, "guard")
					answers = append(answers, response.Body)
				}
				is(t, rest(admin, "DELETE /policies/guard", nil).JSON(), `{"code": 0, "dropped": false}`)
				for _, route := range []string{"GET /policies", "GET /policies?details=true", "GET " + onOrders, "GET " + onLake + "?details=true"} {
					answers = append(answers, succeeded(t, rest(admin, route, nil)).Raw)
				}
				is(t, rest(admin, "POST "+onLake, `{"policiesToAdd": []}`).JSON(), `{"code": 0, "names": []}`)
				harness.Equal(t, revision(admin), before)
				return answers
			}
			missing := calls()
			for _, content := range []M{harness.Filter("ann", "id > 0"), harness.Mask("ann", "NULLIFY"), harness.Control(nil, "BLOCK")} {
				admin.Enforce("guard", lake, content)
				are(t, calls(), missing...)
				succeeded(t, rest(admin, "POST "+onLake, `{"policiesToAdd": ["archive"]}`))
				succeeded(t, rest(admin, "POST "+onLake, `{"policiesToRemove": ["archive"]}`))
				are(t, admin.Effective(lake), "guard")
				admin.Mutate("deletePolicy", M{"name": "guard"})
			}
		}},
	}, threePolicies)
}

func TestRESTFailuresHaveGravitinosTypesAndChangeNothing(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	admin := server.NewLake(t)
	admin.Register(orders)
	threePolicies(admin)
	admin.Attach(lake, "archive")
	admin.Allow("ann", "METALAKE", "VIEW_POLICY")
	before := revision(admin)
	for _, each := range [][4]string{
		{"POST /policies", creation("Archive", "custom", customBody), taken, "already"},
		{"POST /policies", creation("p", "row_filter", `{}`), illegal, "row_filter"},
		{"POST /policies", creation("p", "custom", `{"supportedObjectTypes": []}`), illegal, "supportedObjectTypes"},
		{"POST /policies", `{"name": "p", "policyType": "custom", "global": true, "content": ` + customBody + `}`, illegal, "global"},
		{"POST /policies", `{"name": `, illegal, "line 1"},
		{"POST /policies", ``, illegal, "body"},
		{"POST /policies", `{} {}`, illegal, "2 JSON values"},
		{"PUT /policies/archive", `{}`, illegal, "updates is missing"},
		{"PUT /policies/archive", updates(`null`), illegal, "mapping"},
		{"PUT /policies/archive", updates(`{"@type": "paint"}`), illegal, "paint"},
		{"PUT /policies/archive", updates(`{"@type": "updateComment", "comment": "c"}`), illegal, `"comment" is unknown`},
		{"PUT /policies/archive", updates(`{"@type": "rename", "newName": " "}`, `{"@type": "rename", "newName": "p"}`), illegal, "space"},
		{"PUT /policies/archive", updates(`{"@type": "updateComment", "newComment": "c"}`, `{"@type": "rename", "newName": "backup"}`), taken, "backup"},
		{"PUT /policies/archive", updates(newContent("system_iceberg_compaction", `{}`)), illegal, "never changes"},
		{"PUT /policies/archive", updates(newContent("system_iceberg_compaction", `{}`), newContent("custom", customBody)), illegal, "never changes"},
		{"PUT /policies/archive", updates(newContent("custom", `{"supportedObjectTypes": []}`), newContent("custom", customBody)), illegal, "is empty"},
		{"PATCH /policies/archive", `{"enabled": true}`, illegal, `"enabled" is unknown`},
		{"PATCH /policies/archive", `null`, illegal, "mapping"},
		{"POST " + onOrders, `{"policiesToAdd": null}`, illegal, "at least one"},
		{"POST " + onOrders, `{"policiesToAdd": ["backup"], "policiesToRemove": ["backup"]}`, illegal, "both"},
		{"POST " + onOrders, `{"policiesToRemove": ["archive"]}`, "409 1010 InUseException", "detach it there"},
		{"POST /objects/table/lake.sales.other/policies", `{"policiesToAdd": ["backup"]}`, noObject, "not registered"},
		{"POST /objects/column/lake.sales.orders.id/policies", `{"policiesToAdd": ["backup"]}`, illegal, "cannot carry"},
		{"GET /objects/catalog/other/policies", ``, noObject, "other"},
		{"GET /objects/table/lake.sales/policies", ``, illegal, "2 parts"},
		{"GET /objects/role/r/policies", ``, illegal, "not a type"},
		{"GET " + onOrders + "/backup", ``, noPolicy, "does not reach"},
		{"GET /roles", ``, "404 1003 NotFoundException", "no route"},
		{"DELETE " + onOrders, ``, "405 1006 UnsupportedOperationException", "GET, POST"},
	} {
		threw(t, rest(admin, each[0], each[1]), each[2], each[3])
	}
	threw(t, admin.Send("GET", "/api/metalakes/"+admin.Metalake+"/policies", nil, "Accept", "application/vnd.gravitino.v9+json"), "406 1001 IllegalArgumentException")
	threw(t, rest(admin.As("ann"), "DELETE /policies/archive", nil), "403 1008 ForbiddenException")
	for _, call := range append([][2]string{
		{"GET /policies", ""}, {"GET " + onLake, ""}, {"DELETE /policies/NAME", ""}, {"POST /policies", creation("p", "custom", customBody)},
	}, aboutOnePolicy...) {
		route, body := strings.ReplaceAll(call[0], "NAME", "backup"), strings.ReplaceAll(call[1], "NAME", "backup")
		threw(t, rest(admin.WithToken(""), route, body), "401 1011 UnauthorizedException")
		threw(t, rest(admin.As("stranger"), route, body), noMetalake)
		threw(t, rest(server.Caller(t, "nowhere", harness.Admin), route, body), noMetalake)
	}
	harness.Equal(t, revision(admin), before)
}
