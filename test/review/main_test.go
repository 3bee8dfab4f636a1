// Package review tests what an auditor asks, access that ends, and what a team's steward may do.
package review

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type M = harness.M

const (
	lake   = "CATALOG lake"
	sales  = "SCHEMA lake.sales"
	orders = "TABLE lake.sales.orders"
	ssn    = "COLUMN lake.sales.orders.ssn"
)

// A clock stands still until a test moves it.
type clock struct{ passed atomic.Int64 }

var epoch = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func (c *clock) now() time.Time { return epoch.Add(time.Duration(c.passed.Load())) }

func (c *clock) advance(by time.Duration) { c.passed.Add(int64(by)) }

func (c *clock) option(settings *harness.Settings) { settings.Now = c.now }

// newLake returns the owner of a metalake with one table, which the group analysts may read.
func newLake(t *testing.T, options ...harness.Option) *harness.Caller {
	t.Helper()
	admin := harness.Start(t, options...).NewLake(t)
	admin.RegisterObjects(harness.Ref(orders, harness.Columns("id bigint", "ssn varchar(11)", "region text")))
	admin.Allow("@analysts", lake, "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	return admin
}

// maskWith returns the content of a mask of ssn with some rules.
func maskWith(rules ...M) M {
	return M{"content": M{"columnMask": M{"columns": "ssn", "masks": rules}}}
}

func rule(group, maskType string) M { return M{"audience": M{"groups": group}, "maskType": maskType} }

func requiring(test M) M { return harness.Control(M{"requirements": M{"name": "r", "test": test}}) }

// who returns the principals of a review, a group after an @ and a conditional one before a question mark.
func who(caller *harness.Caller, input M) []string {
	var names []string
	for _, row := range caller.Ask("accessReview", input, "nodes { principal { type name } conditional }").Get("nodes").Array() {
		name := row.Get("principal.name").Str
		if row.Get("principal.type").Str == "GROUP" {
			name = "@" + name
		}
		if row.Get("conditional").Bool() {
			name += "?"
		}
		names = append(names, name)
	}
	return names
}
