package scenario

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

var (
	mask    = harness.Mask
	filter  = harness.Filter
	control = harness.Control
)

// openLake is a newLake whose tables everyone may read, with the tag pii on the column email.
func openLake(t *testing.T, options ...harness.Option) *Caller {
	t.Helper()
	admin := newLake(t, options...)
	reader(admin, "@public")
	admin.CreateTag("pii")
	admin.Tag(email, "pii")
	return admin
}

func sam(groups ...string) M { return M{"user": "sam", "groups": groups} }

func access(c *Caller, subject M, selection string) gjson.Result {
	return c.Ask("dataAccess", M{"table": "lake.sales.orders", "subject": subject}, selection)
}

// emailWinner returns the policy that decides the mask of the column email.
func emailWinner(c *Caller, groups ...string) string {
	return access(c, sam(groups...), "trace { column outcome policy { name } }").Get(`trace.#(column=="email")#|#(outcome=="APPLIED").policy.name`).String()
}

func TestTagPolicyComesBeforeAResourcePolicyOfHigherPriority(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.Enforce("A", "TAG pii", mask("@analysts", "HASH"))
	admin.Enforce("B", orders, mask("@analysts", "NULLIFY"), M{"priority": 1})
	harness.Equal(t, emailWinner(admin, "analysts"), "A")
}

func TestPublicRulesAreTheFallbackInTheSameOrder(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.Enforce("tag 1", "TAG pii", mask("@analysts", "HASH"))
	admin.Enforce("tag 2", "TAG pii", mask("@public", "REDACT"))
	admin.Enforce("resource 1", orders, mask("@public", "NULLIFY"), M{"priority": 1})
	harness.Equal(t, emailWinner(admin, "analysts"), "tag 1")
	harness.Equal(t, emailWinner(admin), "tag 2")
	admin.Untag(email, "pii")
	harness.Equal(t, emailWinner(admin, "analysts"), "resource 1")
}

func TestRowFiltersGoByWhereTheirTagIs(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	order := []string{"self", "every", "above", "some"}
	for i, targets := range [][]string{{orders}, {email, "COLUMN lake.sales.orders.id", "COLUMN lake.sales.orders.region"}, {lake}, {email}} {
		admin.CreateTag(order[i])
		for _, target := range targets {
			admin.Tag(target, order[i])
		}
		admin.Enforce(order[i], "TAG "+order[i], filter("sam", fmt.Sprint("id = ", i)), M{"priority": i})
	}
	admin.CreatePolicy("global", filter("sam", "id = 4"), M{"global": true, "priority": 9})
	are(t, texts(access(admin, sam(), "trace { matchType }").Get("trace.#.matchType")), "SELF", "SELF_AND_ALL_DESCENDANTS", "ANCESTOR", "DESCENDANT", "")
	for i, name := range append(order, "global") {
		answer := admin.Ask("dataAccess", M{"table": "lake.sales.orders", "columns": []string{}, "subject": sam()}, "rowFilter")
		harness.Equal(t, answer.Get("rowFilter").String(), fmt.Sprintf("(id = %d)", i))
		admin.Mutate("setPoliciesEnabled", M{"names": name, "enabled": false})
	}
	is(t, access(admin, sam(), "rowFilter"), `{"rowFilter": null}`)
}

func TestPatternsPickSchemasTablesAndColumnsInAnyCase(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.Enforce("p", lake, mask("@public", "NULLIFY", M{"schemas": "EU:*", "tables": "*_v?", "columns": []string{"SSN", "é*"}}))
	masked := func(table string) []string {
		return texts(admin.Ask("dataAccess", M{"table": table, "columns": []string{"Ssn", "ssn2", "École"}}, "masks { column }").Get("masks.#.column"))
	}
	are(t, masked("lake.eu:Retail.Orders_V2"), "Ssn", "École")
	are(t, masked("lake.eu.orders_v2"))
	are(t, masked("lake.eu:retail.orders_v10"))
}

func TestOrderOfCreationNeverChangesADecision(t *testing.T) {
	t.Parallel()
	dice, server, masked := rand.New(rand.NewPCG(1, 1)), harness.Start(t), 0
	pick := func(options ...string) string { return options[dice.IntN(len(options))] }
	for range 12 {
		var steps []func(*Caller)
		for i := range 10 {
			name, member, rows := fmt.Sprint(pick("a", "B", "c"), i), pick("@public", "@red", "@blue", "sam"), fmt.Sprint("id > ", i)
			content := []M{
				mask(member, pick("HASH", "REDACT", "NONE", "NULLIFY"), M{"columns": pick("*", "email", "re*")}),
				filter(member, pick(rows, rows, "")),
				control(M{"rowFilters": M{"name": "r", "expression": rows}, "maxRows": 1 + dice.IntN(9)}, pick("MASK", "NOTIFY", "BLOCK")),
			}[dice.IntN(3)]
			target, more := pick(lake, sales, orders, "TAG pii", "TAG above"), M{"priority": dice.IntN(2), "enabled": dice.IntN(6) > 0}
			steps = append(steps, func(admin *Caller) { admin.Enforce(name, target, content, more) })
		}
		var answers [2][]string
		for side := range answers {
			admin := server.NewLake(t)
			admin.RegisterObjects(ref(orders, columns("id bigint", "email varchar", "region varchar")))
			reader(admin, "@public")
			for tag, target := range map[string]string{"pii": email, "above": sales} {
				admin.CreateTag(tag)
				admin.Tag(target, tag)
			}
			dice.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
			for step := range slices.Values(steps) {
				step(admin)
			}
			for _, groups := range [][]string{nil, {"red"}, {"red", "blue"}} {
				answer := access(admin, sam(groups...), "allowed rowFilter maxRows masks { column expression policy { name } } trace { policy { name } column outcome detail }")
				answers[side], masked = append(answers[side], answer.Raw), masked+len(answer.Get("masks").Array())
			}
		}
		harness.Equal(t, answers[0], answers[1])
	}
	if masked == 0 {
		t.Fatal("no round masked anything")
	}
}
