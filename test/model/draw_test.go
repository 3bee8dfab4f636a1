package model

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/precept-gql/precept/test/support/harness"
)

// The pools are small, so that names collide and grants overlap. Capitals and quotes test the order and the spelling.
var (
	users = []user{{harness.Admin, nil}, {"ann", []string{"red"}}, {"bob", []string{"red", "blue"}}, {"cy", nil}, {"Cy", []string{"blue"}}}

	groups     = []string{"red", "blue", "green"}
	principals = []principal{"ann", "bob", "cy", "Cy", "red", "@red", "@blue", "@green", "@public"}

	names = map[kind][]string{
		catalog: {"lake", "Mart", "x.y"},
		schema:  {"eu", "Raw", "a:b"},
		column:  {"id", "Email", "ssn", "a.b"},
		policy:  {"keep", "Lock", "purge", "Quota", "stale", "tier"},
		tag:     {"gold", "Pii", "zone"},
		role:    {"analyst", "Builder", "clerk", "steward"},
	}
	leafNames = []string{"eu", "Orders", "say \"hi\"", "v1.0"}
	comments  = []string{"", "new", "old"}
	tagValues = []string{"", "eu", "EU"}
)

// dice draw the parts of a random mutation or question about a world.
type dice struct {
	*rand.Rand
	*world
	// narrow leaves out the grants that show a whole catalog at once, so that parents stay hidden.
	narrow bool
}

func newDice(seed uint64, lake string) dice {
	return dice{rand.New(rand.NewPCG(seed, 0)), newWorld(lake, harness.Admin), seed%2 == 0}
}

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func one[V any](d dice, items []V) V { return items[d.IntN(len(items))] }

// some returns from least to most different items, in any order.
func some[V any](d dice, items []V, least, most int) []V {
	shuffled := slices.Clone(items)
	d.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	return shuffled[:min(len(shuffled), least+d.IntN(most-least+1))]
}

// existing returns a registered thing of one of the kinds nearly always, and otherwise what any name means.
func (d dice) existing(kinds ...kind) *thing {
	k := one(d, kinds)
	if found := d.all(k); found != nil && d.chance(93) {
		return one(d, found)
	}
	if found := d.all(kinds...); found != nil && d.chance(70) {
		return one(d, found)
	}
	return d.resolve(d.invented(k))
}

// carrier returns something to put a policy or a tag on: at times what a user cannot see, above what that user can.
func (d dice) carrier(kinds ...kind) *thing {
	var hidden []*thing
	for _, u := range users {
		s := subject{d.world, u}
		for _, x := range where(d.all(schema), s.sees) {
			hidden = append(hidden, where(x.lineage(), func(y *thing) bool { return y.kind == schema && !s.sees(y) })...)
		}
	}
	if hidden != nil && d.chance(40) {
		return one(d, hidden)
	}
	return d.existing(append(kinds, objectKinds...)...)
}

// several returns from one to so many things of a kind, with different names.
func (d dice) several(k kind, most int) []*thing {
	var drawn []*thing
	for range 1 + d.IntN(most) {
		if x := d.existing(k); !named(drawn, x) {
			drawn = append(drawn, x)
		}
	}
	return drawn
}

func named(list []*thing, x *thing) bool {
	return slices.ContainsFunc(list, func(y *thing) bool { return byName(x, y) == 0 })
}

// invented returns a name for a thing of the kind, which may be taken, and whose ancestors may be missing.
func (d dice) invented(k kind) *thing {
	x := &thing{kind: k, parent: d.lake}
	pool := names[k]
	switch k {
	case metalake:
		return d.lake
	case catalog, policy, tag, role:
	case schema:
		if x.parent = d.above(one(d, []kind{catalog, schema, schema})); len(x.parent.path()) > 3 {
			x.parent = x.parent.catalog()
		}
	case column:
		x.parent = d.above(one(d, []kind{table, view}))
	default:
		x.parent, pool = d.above(schema), leafNames
	}
	x.name = one(d, pool)
	return x
}

func (d dice) above(k kind) *thing {
	if found := d.all(k); found != nil && d.chance(85) {
		return one(d, found)
	}
	return d.resolve(d.invented(k))
}

// spelled returns the full name of x, at times in capitals where that cannot change what is stored.
func (d dice) spelled(x *thing) string {
	if d.registered(x) && d.chance(25) {
		return strings.ToUpper(x.fullName())
	}
	return x.fullName()
}

// kindOf returns a kind by which a look-up finds x.
func (d dice) kindOf(x *thing) kind {
	if d.registered(x) && x.kind.namespace() == table {
		return one(d, []kind{table, view})
	}
	return x.kind
}

func (d dice) ref(x *thing) harness.M {
	return harness.M{"type": d.kindOf(x), "fullName": d.spelled(x)}
}

func (d dice) securable(x *thing) harness.M {
	if x.kind == metalake && d.chance(50) {
		return harness.M{"type": x.kind}
	}
	return harness.M{"type": x.kind, "name": d.spelled(x)}
}

func (p principal) input() harness.M { return harness.Principal(string(p)) }
