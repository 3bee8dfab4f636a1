package scenario

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

var ownRegion = M{"rowFilters": M{"name": "own", "expression": "region = ${user.region}"}}

func inRegion(region any) M { return M{"user": "sam", "attributes": M{"region": region}} }

func requiring(test M) M { return M{"requirements": M{"name": "needed", "test": test}} }

func allowed(c *Caller, subject M, operation, target string) bool {
	return c.Ask("accessDecisions", M{"subject": subject, "requests": M{"operation": operation, "object": ref(target)}}, "allowed").Get("0.allowed").Bool()
}

func TestAssertedAttributeOverridesTheStoredOneAndAnEmptyOneIsMissing(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.Enforce("p", orders, control(ownRegion))
	admin.Mutate("setMetalakeUser", M{"name": "sam", "attributes": M{"region": "EU"}})
	is(t, access(admin.As("sam"), nil, "rowFilter"), `{"rowFilter": "(region = 'EU')"}`)
	is(t, access(admin, inRegion("US"), "rowFilter"), `{"rowFilter": "(region = 'US')"}`)
	is(t, access(admin, inRegion([]string{}), "allowed rowFilter"), `{"allowed": true, "rowFilter": "FALSE"}`)
}

func TestMaskActionKeepsRowsAndNullsColumnsOnTopOfOtherMasks(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.Enforce("p", orders, control(M{"rowFilters": ownRegion["rowFilters"], "enforcementActions": M{"actionType": "MASK", "columns": []string{"EMAIL", "id"}}}))
	admin.Enforce("upper", "TAG pii", M{"content": M{"columnMask": M{"masks": M{"audience": M{"groups": "public"}, "maskType": "CUSTOM", "expression": "upper({col})"}}}})
	is(t, access(admin, inRegion("EU"), "rowFilter masks { expression }"), `{"rowFilter": null, "masks": [
		{"expression": "CASE WHEN (region = 'EU') THEN \"id\" END"}, {"expression": "CASE WHEN (region = 'EU') THEN upper(\"email\") END"}]}`)
	are(t, texts(access(admin, sam(), "masks { maskType }").Get("masks.#.maskType")), "NULLIFY", "NULLIFY")
}

func TestEveryDoubtCloses(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	doubtful := M{"users": "sam", "condition": "context.missing == 1"}
	admin.Enforce("rows", orders, M{"content": M{"rowFilter": M{"filters": M{"audience": doubtful}}}})
	admin.Enforce("values", lake, M{"content": M{"columnMask": M{"columns": "email", "masks": M{"audience": doubtful, "maskType": "NONE"}}}})
	is(t, access(admin, sam(), "rowFilter masks { maskType }"), `{"rowFilter": "FALSE", "masks": [{"maskType": "NULLIFY"}]}`)

	unknown := admin.Ask("dataAccess", M{"table": "lake.sales.unregistered", "subject": sam()}, "allowed reason")
	harness.Equal(t, unknown.Get("allowed").Bool(), false)
	harness.Holds(t, unknown.Get("reason").String(), "name the columns")

	for i, condition := range []string{"context.missing", "dyn(1)", `!("ssn" in columns)`,
		"[1,2,3,4,5,6,7,8,9].all(a, [1,2,3,4,5,6,7,8,9].all(b, [1,2,3,4,5,6,7,8,9].all(c, [1,2,3,4,5,6,7,8,9].all(d, [1,2,3,4,5,6,7,8,9].all(e, [1,2,3].all(f, a > 0))))))"} {
		name := string(rune('a' + i))
		admin.Register("SCHEMA other." + name)
		admin.Enforce(name, "SCHEMA other."+name, control(requiring(M{"condition": condition})))
		harness.Equal(t, allowed(admin, sam(), "READ", "TABLE other."+name+".t"), false)
		harness.Equal(t, allowed(admin, sam(), "DESCRIBE", "TABLE other."+name+".t"), true)
	}
}

func TestRegexMustMatchAWholeValue(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.Enforce("p", orders, control(requiring(M{"attribute": "region", "operator": "REGEX", "value": "EU|US"})))
	for region, want := range map[string]bool{"US": true, "EUR": false, "RUS": false, "EU\n": false} {
		harness.Equal(t, allowed(admin, inRegion([]string{"other", region}), "READ", orders), want)
	}
}

func TestPolicyOnAColumnsTagBindsOnlyReadsOfThatColumn(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.Enforce("p", "TAG pii", control(requiring(M{"attribute": "clearance", "value": "pii"})))
	for column, want := range map[string]bool{"id": true, "EMAIL": false} {
		harness.Equal(t, admin.Ask("dataAccess", M{"table": "lake.sales.orders", "columns": column}, "allowed").Get("allowed").Bool(), want)
		harness.Equal(t, allowed(admin, sam(), "READ", "COLUMN lake.sales.orders."+column), want)
	}
	harness.Equal(t, allowed(admin, sam(), "READ", orders), false)
}

func TestGlobalPolicyReachesAnUnknownCatalogUntilItStopsBeingGlobal(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.CreatePolicy("few", control(M{"maxRows": 10}), M{"global": true})
	ask := func() gjson.Result {
		return admin.Ask("dataAccess", M{"table": "unknown.s.t", "subject": sam()}, "allowed maxRows")
	}
	is(t, ask(), `{"allowed": true, "maxRows": 10}`)
	are(t, admin.Effective(orders), "few*")
	admin.Refused(conflict, "global").Detach(orders, "few")
	admin.Mutate("updatePolicy", M{"name": "few", "global": false})
	is(t, ask(), `{"allowed": true, "maxRows": null}`)
}

func TestBadRulesAreRefusedWithTheirPosition(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Refused(badInput, "requirements[0]", "line 2, column 4", "undeclared").CreatePolicy("p", control(requiring(M{"condition": "true &&\nusr.name == 'a'"})))
	admin.Refused(badInput, "true or false").CreatePolicy("p", control(requiring(M{"condition": "user.name"})))
	admin.Refused(badInput, "regular expression").CreatePolicy("p", control(requiring(M{"attribute": "a", "operator": "REGEX", "value": "a)|(b"})))
	admin.Refused(badInput, "together").CreatePolicy("p", control(requiring(M{"attribute": "a"})))
	admin.Refused(badInput, "filters[0]", "column").CreatePolicy("p", filter("sam", "a = = 1"))
	admin.Refused(badInput, "nobody").CreatePolicy("p", M{"content": M{"rowFilter": M{"filters": M{"audience": M{"condition": "true"}}}}})
	admin.Refused(badInput, "expression").CreatePolicy("p", mask("sam", "CUSTOM"))
	admin.CreatePolicy("p", filter("sam", "a = 1"))
	admin.Refused(badInput).Mutate("updatePolicy", M{"name": "p", "content": filter("sam", "true; SELECT 1")["content"]})
}

func TestAnswerAboutOneselfShowsNothingHidden(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("VIEW lake.sales.Secret")
	admin.Enforce("secret_rule", orders, control(requiring(M{"condition": "false"})))
	admin.Allow("ann", lake, "USE_CATALOG", "USE_SCHEMA")
	admin.Allow("ann", orders, "SELECT_TABLE")
	ann := admin.As("ann")
	is(t, ann.Ask("dataAccess", M{"table": "lake.sales.secret"}, "table reason"), `{"table": "lake.sales.secret", "reason": "ann may not read table lake.sales.secret"}`)
	is(t, access(ann, nil, "reason trace { detail }"), `{"reason": "ann may not read table lake.sales.orders: a policy denies it", "trace": []}`)
	ann.Refused(forbidden, "EVALUATE_ACCESS").Ask("dataAccess", M{"table": "lake.sales.orders", "subject": M{"user": "ann", "groups": "admins"}}, "allowed")
	is(t, access(admin.As("stranger"), nil, "allowed"), "null")

	admin.Allow("engine", "METALAKE", "EVALUATE_ACCESS")
	harness.Holds(t, access(admin.As("engine"), M{"user": "ann"}, "reason").Get("reason").String(), `policy "secret_rule"`)
	admin.As("engine").Refused(forbidden, "VIEW_AUDIT").Ask("dataAccess", M{"table": "lake.sales.orders", "probe": true}, "allowed")
}

func TestAccessLogHasOneEntryForADecisionAndNoneForAProbe(t *testing.T) {
	t.Parallel()
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		admin := openLake(t, harness.On(s))
		admin.Enforce("logged", lake, control(nil, "LOG"))
		admin.Enforce("watched", orders, control(M{"enforcementMode": "MONITOR", "rowFilters": ownRegion["rowFilters"]}))
		before := revision(admin)
		is(t, access(admin, sam(), "rowFilter"), `{"rowFilter": null}`)
		access(admin, inRegion("EU"), "allowed")
		allowed(admin, sam(), "DESCRIBE", orders)
		admin.Ask("dataAccess", M{"table": "lake.sales.orders", "subject": sam(), "probe": true}, "allowed")

		is(t, admin.Lake("accessLog { nodes { user askedBy violated policies } }").Get("accessLog.nodes"), `[
			{"user": "sam", "askedBy": "admin", "violated": false, "policies": ["logged"]},
			{"user": "sam", "askedBy": "admin", "violated": true, "policies": ["logged", "watched"]}]`)
		cursor := admin.Lake("accessLog(first: 1) { pageInfo { endCursor } }").Get("accessLog.pageInfo.endCursor").Raw
		is(t, admin.Lake(`accessLog(filter: {object: "LAKE.sales.orders"}, after: `+cursor+`) { nodes { violated } }`).Get("accessLog.nodes"), `[{"violated": true}]`)
		is(t, admin.Lake(`accessLog(filter: {user: "ann"}) { nodes { user } }`).Get("accessLog.nodes"), `[]`)
		harness.Equal(t, revision(admin), before)
		admin.As("sam").Refused(forbidden, "VIEW_AUDIT").Lake("accessLog { nodes { user } }")
	})
}

func TestViolationPostsAnAlert(t *testing.T) {
	t.Parallel()
	bodies := make(chan string, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}))
	defer receiver.Close()
	admin := openLake(t, func(s *harness.Settings) {
		s.Audit.WebhookURL, s.Audit.WebhookSecret = receiver.URL, []byte("a secret of the test")
	})
	admin.Enforce("p", orders, control(ownRegion, "ALERT", "BLOCK", "NOTIFY"))
	is(t, access(admin, inRegion("EU"), "allowed notices"), `{"allowed": true, "notices": ["A policy restricts this access."]}`)
	is(t, access(admin, sam(), "allowed"), `{"allowed": false}`)
	is(t, gjson.Get(<-bodies, "data.entry.{user,allowed,alert}"), `{"user": "sam", "allowed": false, "alert": true}`)
}

func TestLeavingColumnsOutOfAQuestionOpensNothing(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.Enforce("hide", "TAG pii", mask("@public", "NULLIFY"))
	for _, named := range [][]string{{}, {"id"}} {
		is(t, admin.Ask("accessDecisions", M{"requests": M{"operation": "READ", "object": ref(orders), "columns": named}}, "restricted"), `[{"restricted": true}]`)
	}
	admin.Enforce("no email", sales, control(requiring(M{"condition": `!("email" in columns)`})))
	harness.Equal(t, allowed(admin, nil, "WRITE", orders), false)
	harness.Equal(t, allowed(admin, nil, "WRITE", "COLUMN lake.sales.orders.id"), true)
}

func TestSchemaWithColonsInSQLIsANestedOneUnlessThatIsInDoubt(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.RegisterObjects(ref("TABLE lake.eu:retail.orders", columns("id")))
	admin.Enforce("rows", "SCHEMA lake.eu", filter("@public", "id > 7"))
	query := M{"sql": `SELECT * FROM "eu:retail".orders`, "defaultCatalog": "lake"}
	harness.Holds(t, admin.Ask("rewriteQuery", query, "sql").Get("sql").String(), "id > 7")
	admin.Refused(badInput, "not a registered table").Ask("rewriteQuery", M{"sql": `SELECT * FROM sales."Orders"`, "defaultCatalog": "lake"}, "sql")
	admin.Register(`TABLE lake."eu:retail".orders`)
	admin.Refused(badInput, "nested").Ask("rewriteQuery", query, "sql")
}

func TestWriteThatNamesNoColumnsMeetsThePoliciesOfEveryColumn(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.Enforce("nobody", "TAG pii", control(requiring(M{"condition": "false"})))
	harness.Equal(t, allowed(admin, nil, "WRITE", orders), false)
	harness.Equal(t, allowed(admin, nil, "WRITE", "COLUMN lake.sales.orders.id"), true)
}
