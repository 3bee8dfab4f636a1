package scenario

import (
	"fmt"
	"testing"

	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

// A counted metalake is on MongoDB. It has 1,000 tables in ten schemas, each level with policies of its own.
type counted struct {
	admin   *Caller
	option  harness.Option
	counter *mongotest.Counter
}

func newCounted(t *testing.T) *counted {
	t.Helper()
	s, counter := mongotest.OpenCounting(t)
	c := &counted{harness.Start(t, harness.On(harness.Unswept{Store: s})).NewLake(t), harness.On(harness.Unswept{Store: s}), counter}
	tables := make([]string, 1000)
	for i := range tables {
		tables[i] = fmt.Sprintf("TABLE lake.s%d.t%03d", i/100, i)
	}
	c.admin.Register(tables...)
	for i, target := range []string{lake, "SCHEMA lake.s0", "SCHEMA lake.s7", tables[1], tables[555], tables[999]} {
		c.admin.CreatePolicy(fmt.Sprint("p", i))
		c.admin.Attach(target, fmt.Sprint("p", i))
	}
	c.admin.Allow("@readers", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE", "VIEW_POLICY")
	return c
}

// cold returns a reader on a new server, whose cache is empty.
func (c *counted) cold(t *testing.T, groups ...string) *Caller {
	t.Helper()
	return harness.Start(t, c.option).Caller(t, c.admin.Metalake, "ann", append(groups, "readers")...)
}

func (c *counted) commands(do func()) int {
	c.counter.Reset()
	do()
	return c.counter.Count()
}

const policiesOfObject = "effectivePolicies { name inherited sources { object { fullName } } policy { content { rules } } }"

func askEntities(t *testing.T, caller *Caller, tables int) {
	t.Helper()
	representations := make([]M, tables)
	for i := range representations {
		representations[i] = M{"__typename": "MetadataObject", "metalake": caller.Metalake, "kind": "TABLE",
			"path": []string{"lake", fmt.Sprint("s", i/100), fmt.Sprintf("t%03d", i)}}
	}
	answer := caller.Query("query($r: [_Any!]!) { _entities(representations: $r) { ... on MetadataObject { "+policiesOfObject+" } } }", M{"r": representations})
	harness.Equal(t, len(answer.Get(`#.effectivePolicies.#(name=="p0")`).Array()), tables)
}

func askList(t *testing.T, caller *Caller, tables int) {
	t.Helper()
	answer := caller.Query("query($m: String!, $n: Int!) { metadataObjects(metalake: $m, filter: {types: TABLE}, first: $n) { nodes { "+policiesOfObject+" } } }", M{"n": tables})
	harness.Equal(t, len(answer.Get(`nodes.#.effectivePolicies.#(name=="p0")`).Array()), tables)
}

func TestCommandsDoNotGrowWithTheRequest(t *testing.T) {
	t.Parallel()
	c := newCounted(t)
	coldly := func(ask func(*testing.T, *Caller, int), tables int, groups ...string) int {
		caller := c.cold(t, groups...)
		return c.commands(func() { ask(t, caller, tables) })
	}
	coldly(askEntities, 1) // the store's first read takes a command more
	for name, ask := range map[string]func(*testing.T, *Caller, int){"entities": askEntities, "list": askList} {
		if few, many := coldly(ask, 10), coldly(ask, 1000); many > few {
			t.Errorf("by %s, 1,000 tables took %d commands and 10 took %d", name, many, few)
		}
	}
	groups := make([]string, 100)
	for i := range groups {
		groups[i] = fmt.Sprint("group", i)
	}
	harness.Equal(t, coldly(askEntities, 10, groups...), coldly(askEntities, 10))
}

func TestWarmReadTakesOneCommandAndAWriteEndsOnlyWhatItTouched(t *testing.T) {
	t.Parallel()
	c := newCounted(t)
	ann := c.cold(t)
	ask := func() { askEntities(t, ann, 1000) }
	ask()
	harness.Equal(t, c.commands(ask), 1)

	c.admin.CreatePolicy("unrelated")
	harness.Equal(t, c.commands(ask), 2) // the revision, and its change record
	harness.Equal(t, c.commands(ask), 1)
}
