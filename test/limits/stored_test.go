package limits

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/precept-gql/precept/test/support/harness"
)

func custom(rule any) M {
	return M{"custom": M{"supportedObjectTypes": []string{"TABLE"}, "customRules": M{"rule": rule}}}
}

func reads(n int) []M {
	return listOf(n, func(int) M { return M{"operation": "READ", "object": harness.Ref("TABLE c.s.t")} })
}

func registration(objects func(size int) []M) func(*harness.Caller, int) any {
	return mutation("registerMetadataObjects", func(size int) M { return M{"objects": objects(size)} })
}

func levels(n int) string { return strings.Join(numbered(n, "s#"), ":") }

// attachments is the limit on policies of one kind, for a table that is full of the other kind.
func attachments(name string, content, other M) limit {
	return limit{name: name, below: 1000, past: 1001, words: "the limit is 1000 enforcing ones and as many others",
		setUp: func(admin *harness.Caller) {
			registerTable(admin)
			createPolicies(admin, numbered(1001, "p#"), content)
			createPolicies(admin, numbered(1000, "other#"), other)
			admin.Attach("TABLE c.s.t", numbered(1000, "other#")...)
			admin.Attach("TABLE c.s.t", "p0")
		},
		body: mutation("associatePolicies", func(n int) M {
			return M{"object": harness.Ref("TABLE c.s.t"), "policiesToAdd": numbered(n, "p#")[1:]}
		})}
}

var rowFilter = M{"rowFilter": M{"filters": []M{{"audience": M{"groups": []string{"public"}}, "expression": "true"}}}}

// emptyContent is the size of custom("") as it is stored.
const emptyContent = len(`{"supportedObjectTypes":["TABLE"],"customRules":{"rule":""},"properties":{}}`)

var storedLimits = []limit{
	{name: "objects in one call", below: 1000, past: 1001, words: "the limit is 1000",
		body: registration(func(n int) []M {
			return listOf(n, func(i int) M { return harness.Ref(fmt.Sprint("TABLE c.s.t", i)) })
		})},
	{name: "requests in one call", below: 1000, past: 1001, words: "the limit is 1000", setUp: registerTable,
		body: func(c *harness.Caller, n int) any {
			return c.Body(c.Operation("query", "accessDecisions", M{"requests": reads(n)}, "allowed reason trace { outcome policy { name } }"))
		}},
	{name: "columns", below: 20_000, past: 20_001, words: "limit of 20000",
		body: registration(func(n int) []M { return []M{harness.Ref("TABLE c.s.t", harness.Columns(numbered(n, "c# int")...))} })},
	{name: "schema levels", below: 16, past: 17, words: "the limit is 16",
		body: registration(func(n int) []M { return []M{harness.Ref("SCHEMA c." + levels(n))} })},
	{name: "content bytes", below: 256 << 10, past: 256<<10 + 1, words: "the limit is 262144",
		body: mutation("createPolicy", func(n int) M { return M{"name": "p", "content": custom(strings.Repeat("x", n-emptyContent))} })},
	{name: "content depth", below: 64, past: 65, words: "more than 64 deep",
		body: mutation("createPolicy", func(n int) M { return M{"name": "p", "content": custom(json.RawMessage(nested(n-1, "[", "", "]")))} })},
	attachments("enforcing policies on one object", rowFilter, harness.Custom),
	attachments("other policies on one object", harness.Custom, rowFilter),
	{name: "things changed", below: 10_000, past: 10_001, words: "the limit for one mutation is 10000",
		body: registration(func(n int) []M {
			objects := listOf(1000, func(i int) M { return harness.Ref(fmt.Sprintf("SCHEMA c%d.%s", i, levels(9))) })
			objects[0] = harness.Ref("SCHEMA c0." + levels(n-9991))
			return objects
		})},
	{name: "bytes written", below: 43, past: 44, words: "the limit for one mutation is 33554432",
		body: mutation("applyPolicyBundle", func(n int) M {
			return M{"bundle": M{"version": 1, "policies": listOf(n, func(i int) M {
				return M{"name": fmt.Sprint("p", i), "content": custom(strings.Repeat("x", 250<<10))}
			})}}
		})},
	{name: "SQL", below: 1 << 20, past: 1<<20 + 1, words: "the limit is 1048576", setUp: registerTable,
		body: func(c *harness.Caller, n int) any {
			const around = "SELECT '%s' FROM s.t"
			sql := fmt.Sprintf(around, strings.Repeat("x", n-len(around)+len("%s")))
			return c.Body(c.Operation("query", "rewriteQuery", M{"sql": sql, "defaultCatalog": "c"}, "allowed sql"))
		}},
}
