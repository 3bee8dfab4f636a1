// Package gravitino puts Precept in 55 situations that Apache Gravitino's policy, tag and view
// tests cover. The subtests are numbered 01 to 55. Where Precept answers otherwise on purpose, a
// comment gives Gravitino's answer, and docs/gravitino.md the reason.
package gravitino

import (
	"slices"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type (
	M      = harness.M
	Caller = harness.Caller
)

const (
	badInput  = catalog.BadInput
	exists    = catalog.AlreadyExists
	forbidden = catalog.Forbidden
	notFound  = catalog.NotFound

	// notInSchema is how GraphQL refuses an input that the schema cannot express.
	notInSchema catalog.Code = "GRAPHQL_VALIDATION_FAILED"
)

const (
	lake   = "CATALOG lake"
	sales  = "SCHEMA lake.sales"
	orders = "TABLE lake.sales.orders"
)

var (
	are   = harness.Are
	is    = harness.Is
	texts = harness.Strings
)

// A scenario is played by the owner of a metalake of its own, which holds the table lake.sales.orders.
type scenario struct {
	name string
	play func(t *testing.T, admin *Caller)
}

// play runs the scenarios on each kind of store, each after the preparations.
func play(t *testing.T, scenarios []scenario, preparations ...func(admin *Caller)) {
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		server := harness.Start(t, harness.On(s))
		for _, each := range scenarios {
			t.Run(each.name, func(t *testing.T) {
				admin := server.NewLake(t)
				admin.Register(orders)
				for _, prepare := range preparations {
					prepare(admin)
				}
				each.play(t, admin)
			})
		}
	})
}

// threePolicies creates the custom policies archive, backup and cleanup.
func threePolicies(admin *Caller) {
	for _, name := range []string{"archive", "backup", "cleanup"} {
		admin.CreatePolicy(name)
	}
}

// custom returns the member `content` for a custom policy.
func custom(supported ...string) M {
	return M{"content": M{"custom": M{"supportedObjectTypes": append([]string{}, supported...)}}}
}

func policies(c *Caller) []string {
	return texts(c.Query(`query($m: String!) { policies(metalake: $m) { nodes { name } } }`, nil).Get("nodes.#.name"))
}

func attachedObjects(c *Caller, policy string) []string {
	names := texts(c.Policy(policy, "attachedObjects { nodes { fullName } }").Get("attachedObjects.nodes.#.fullName"))
	slices.Sort(names)
	return names
}
