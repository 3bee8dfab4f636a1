package model

import (
	"slices"
	"strings"

	"github.com/precept-gql/precept/test/support/harness"
)

// destination returns a new name for x: in the same place, in another that could hold it, or anywhere at all.
func (d dice) destination(x *thing) *thing {
	to := d.invented(x.kind)
	homes := d.all(schema)
	if x.kind == schema {
		homes = d.all(catalog, schema)
	}
	homes = where(homes, func(y *thing) bool { return y != x.parent && y.catalog() == x.catalog() })
	switch roll := d.IntN(100); {
	case roll < 50 && x.kind == catalog:
		to.name = "pond" // the usual names of catalogs are soon all taken
	case roll < 12:
	case roll < 20:
		to.parent, to.name = x.parent, one(d, []string{x.name, strings.ToUpper(x.name)})
	case roll < 70 && homes != nil && x.kind != catalog && x.kind != column:
		to.parent, to.name = one(d, homes), one(d, []string{x.name, to.name})
	default:
		to.parent = x.parent
	}
	return to
}

// keepsRegistry reports whether MANAGE_REGISTRY lets the subject rename or drop x. For a catalog, it must be held on the metalake.
func (s subject) keepsRegistry(x *thing) bool {
	return s.has("MANAGE_REGISTRY", x) && s.has("MANAGE_REGISTRY", x.parent)
}

func (s subject) ownsEnough(x *thing, o operation) bool { return s.may(o, x) && s.mayWriteIn(x) }

// disposesOf is the fault of renaming or dropping x. It notes in the verdict which right that rests on.
func (s subject) disposesOf(x *thing, o operation, v *verdict) code {
	asOwner := s.ownsEnough(x, o)
	v.note(!asOwner, "renamed or dropped by MANAGE_REGISTRY alone")
	return s.needs(x, asOwner || s.keepsRegistry(x))
}

// arrives is the fault of moving an object to a name under another parent.
func (s subject) arrives(to *thing) code {
	if s.registered(to.parent) && (s.creates(to) || s.keepsRegistry(to)) {
		return accepted
	}
	return s.needs(to.parent, false)
}

// gains reports whether moving x would add to a kind of rights, on x or on anything below it.
func gains[R comparable](w *world, x, home *thing, rights func(*thing) []R) bool {
	origin := x.parent
	return slices.ContainsFunc(where(w.things, func(y *thing) bool { return y.within(x) }), func(y *thing) bool {
		before := rights(y)
		x.parent = home
		after := rights(y)
		x.parent = origin
		return slices.ContainsFunc(after, func(right R) bool { return !slices.Contains(before, right) })
	})
}

// advantages lists what a schema passes on to the subject: privileges held, privileges not denied, and ownership.
func (s subject) advantages(x *thing) (list []string) {
	for _, p := range privileges {
		if s.has(p, x) {
			list = append(list, "holds "+string(p))
		}
		if !s.granted(deny, p, x) {
			list = append(list, "is not denied "+string(p))
		}
	}
	if s.ownsAbove(x, schema) {
		list = append(list, "owns a schema")
	}
	return list
}

// enriches is the fault of a move by MANAGE_REGISTRY that opens an object to the mover, or that could open
// what is not registered below a schema. Another move that only brings the right to create may be refused too.
func (s subject) enriches(x, home *thing, v *verdict) code {
	if s.ownsEnough(x, "RENAME") {
		return accepted
	}
	if x.kind == schema && gains(s.world, x, home, func(*thing) []string { return s.advantages(x) }) {
		return forbidden
	}
	v.tolerated = when(gains(s.world, x, home, func(*thing) []operation { return s.operations(x) }), forbidden)
	return when(gains(s.world, x, home, func(y *thing) []operation {
		return where(s.operations(y), func(o operation) bool { return o != "CREATE" })
	}), forbidden)
}

func renameObject(d dice) step {
	x := d.existing(append([]kind{schema, schema, schema, column}, objectKinds...)...)
	to := d.destination(x)
	namesake := d.resolve(to)
	under := func(y, above *thing) bool {
		return slices.ContainsFunc(y.lineage(), func(level *thing) bool {
			return level.kind == above.kind && strings.EqualFold(level.fullName(), above.fullName())
		})
	}
	moves := !strings.EqualFold(to.parent.fullName(), x.parent.fullName())
	impossible := moves && (x.kind == column || !under(to, x.catalog()) || x.kind == schema && under(to.parent, x))
	return step{"renameMetadataObject", harness.M{"object": d.ref(x), "newFullName": to.fullName()}, func(s subject) (v verdict) {
		v.check(when(impossible, badInput))
		fault := s.disposesOf(x, "RENAME", &v)
		if fault == accepted && moves && !impossible {
			if fault = s.arrives(to); fault == accepted {
				fault = s.enriches(x, to.parent, &v)
			}
		}
		v.check(fault, when(!impossible && namesake != x && s.registered(namesake), alreadyExists))
		v.note(!moves, string(x.kind)+" renamed")
		v.note(moves, "moved")
		v.note(moves && s.children(x) != nil, "moved with what lies below")
		v.apply = func() (changed bool) {
			if namesake != x {
				s.vacate(x)
			}
			set(&x.name, to.name, &changed)
			set(&x.parent, to.parent, &changed)
			return changed
		}
		return v
	}}
}

func dropObject(d dice) step {
	x, cascade := d.existing(append([]kind{schema, schema, column}, objectKinds...)...), d.chance(50)
	return step{"dropMetadataObject", harness.M{"object": d.ref(x), "cascade": cascade}, func(s subject) (v verdict) {
		holdsObjects := slices.ContainsFunc(s.children(x), func(y *thing) bool { return y.kind != column })
		fault := s.disposesOf(x, "DROP", &v)
		v.check(fault, when(holdsObjects && !cascade, conflict))
		v.note(true, string(x.kind)+" dropped")
		v.note(holdsObjects, "dropped with what lies below")
		v.apply = func() bool {
			s.vacate(x)
			s.remove(x)
			return true
		}
		return v
	}}
}
