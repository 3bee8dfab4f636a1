package model

import (
	"slices"
	"strings"

	"github.com/precept-gql/precept/test/support/harness"
)

// A registration is one item of a call's `objects`. What is nil is left out.
type registration struct {
	object         *thing // only its kind and name count
	comment        *string
	mirrored       *bool
	securityMode   *string
	columns        []string
	replaceColumns bool
}

func (d dice) registration() registration {
	r := registration{object: d.invented(one(d, append([]kind{schema, table}, carrierKinds...)))}
	if vacated := where(d.vacated, func(x *thing) bool { return x.kind != column }); vacated != nil && d.chance(30) {
		r.object = d.resolve(one(d, vacated))
	} else if d.chance(30) {
		r.object = d.existing(append([]kind{view}, carrierKinds...)...)
	}
	if r.object.kind == view && d.chance(60) {
		r.securityMode = new(one(d, []string{"DEFINER", "INVOKER"}))
	}
	if d.chance(40) {
		r.comment = new(one(d, comments))
	}
	if r.object.kind == catalog && d.chance(60) {
		r.mirrored = new(d.chance(40))
	}
	if r.object.kind.namespace() == table && d.chance(70) {
		r.columns, r.replaceColumns = some(d, names[column], 1, 2), d.chance(40)
	}
	return r
}

func (r registration) input() harness.M {
	input := harness.M{"type": r.object.kind, "fullName": r.object.fullName()}
	if r.comment != nil {
		input["comment"] = *r.comment
	}
	if r.mirrored != nil {
		input["mirrored"] = *r.mirrored
	}
	if r.securityMode != nil {
		input["securityMode"] = *r.securityMode
	}
	if r.columns != nil {
		input["columns"] = each(r.columns, func(name string) harness.M { return harness.M{"name": name} })
		input["replaceColumns"] = r.replaceColumns
	}
	return input
}

// columnsAfter returns the names of the columns that x has once it is registered.
func (r registration) columnsAfter(w *world, x *thing) []string {
	given := each(r.columns, func(name string) string { return w.child(x, column, name).name })
	if r.replaceColumns {
		return given
	}
	after := w.columnNames(x)
	edit(&after, given, nil)
	return after
}

func (w *world) columnNames(x *thing) []string {
	return each(where(w.children(x), func(y *thing) bool { return y.kind == column }), func(y *thing) string { return y.name })
}

func (r registration) flips(x *thing) bool { return r.mirrored != nil && *r.mirrored != x.mirrored }

func (r registration) switchesMode(x *thing) bool {
	return r.securityMode != nil && *r.securityMode != x.securityMode
}

func (r registration) changes(w *world, x *thing) bool {
	return r.flips(x) || r.switchesMode(x) || r.comment != nil && *r.comment != x.comment || !slices.Equal(r.columnsAfter(w, x), w.columnNames(x))
}

func (r registration) write(w *world, x *thing) {
	if r.comment != nil {
		x.comment = *r.comment
	}
	if r.mirrored != nil {
		x.mirrored = *r.mirrored
	}
	if r.securityMode != nil {
		x.securityMode = *r.securityMode
	}
	columns := each(r.columnsAfter(w, x), func(name string) *thing { return w.child(x, column, name) })
	w.things = append(where(w.things, func(y *thing) bool { return y.parent != x || y.kind != column }), columns...)
}

func registerObjects(d dice) step {
	var items []registration
	for range 1 + d.IntN(3) {
		items = append(items, d.registration())
	}
	// A catalog's flag changes in a call of its own: nothing says whether the rest of the call is judged before or after.
	if i := slices.IndexFunc(items, func(r registration) bool { return r.mirrored != nil }); i >= 0 {
		items = items[i : i+1]
	}
	input := harness.M{"objects": each(items, registration.input)}
	slices.SortStableFunc(items, func(a, b registration) int { return len(a.object.path()) - len(b.object.path()) })
	return step{"registerMetadataObjects", input, func(s subject) verdict { return s.register(items) }}
}

// register judges the items parents first, in a draft of the world, since the caller owns what it has just created.
func (s subject) register(items []registration) verdict {
	v := verdict{counts: map[string]int{"created": 0, "updated": 0, "unchanged": 0}}
	draft := *s.world
	draft.things = slices.Clone(s.things)
	planner := subject{&draft, s.user}
	seesATarget := slices.ContainsFunc(items, func(r registration) bool { return s.sees(s.resolve(r.object)) })
	var seen []string
	for _, item := range items {
		key := string(item.object.kind.namespace()) + strings.ToLower(item.object.fullName())
		v.check(when(slices.Contains(seen, key), badInput))
		seen = append(seen, key)

		x := draft.resolve(item.object)
		switch {
		case !s.registered(x):
			v.check(planner.claim(item.object))
			// Whoever sees one target of the call knows of the metalake, and may be told that a new catalog needs a right.
			v.check(when(seesATarget && !planner.registered(draft.resolve(x.catalog())), forbidden))
			v.counts["created"]++
		case item.changes(s.world, x):
			permitted := s.may("ALTER", x) && s.mayWriteIn(x) || s.has("MANAGE_REGISTRY", x)
			reserved := item.flips(x) && !s.top(x) || item.switchesMode(x) && !s.givesAway(x)
			v.check(s.needs(x, true), when(x.kind != item.object.kind, alreadyExists), when(!permitted || reserved, forbidden))
			v.counts["updated"]++
		default:
			v.check(s.needs(x, true), when(x.kind != item.object.kind, alreadyExists))
			v.counts["unchanged"]++
		}
	}
	v.apply = func() bool {
		s.things = draft.things
		for _, item := range items {
			item.write(s.world, s.resolve(item.object))
		}
		return v.counts["unchanged"] < len(items)
	}
	return v
}

// mayWriteIn reports whether ordinary rights count in the catalog of x, as they do not in a mirrored one.
func (s subject) mayWriteIn(x *thing) bool { return !x.catalog().mirrored || s.top(x) }

// claim registers whichever of an object and its ancestors are missing, and returns the first fault.
func (s subject) claim(name *thing) code {
	for _, level := range slices.Backward(name.lineage()) {
		x := s.resolve(level)
		switch {
		case s.registered(x):
			continue
		case s.creates(x) && s.mayWriteIn(x):
			x.owner = principal(s.name)
		case s.has("MANAGE_REGISTRY", x):
			x.owner = x.parent.owner
		case s.sees(x.parent) || s.sees(x):
			return forbidden
		default:
			return notFound
		}
		s.things = append(s.things, x)
	}
	return accepted
}
