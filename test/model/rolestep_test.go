package model

import (
	"maps"
	"slices"

	"github.com/precept-gql/precept/test/support/harness"
)

func createRole(d dice) step {
	r := d.invented(role)
	r.grants = map[grant]effect{}
	return step{"createMetalakeRole", harness.M{"name": r.name}, func(s subject) verdict { return s.create(r) }}
}

func deleteRole(d dice) step {
	r := d.existing(role)
	return step{"deleteMetalakeRole", harness.M{"name": d.spelled(r)}, func(s subject) (v verdict) {
		v.check(s.needs(r, s.controls(r) && (len(r.members) == 0 || s.governs(s.lake))))
		v.apply = func() bool {
			s.remove(r)
			return true
		}
		return v
	}}
}

func assignRole(d dice) step {
	r := d.existing(role)
	add, remove := some(d, principals, 0, 2), some(d, r.members, 0, 1)
	input := harness.M{"role": d.spelled(r), "membersToAdd": each(add, principal.input), "membersToRemove": each(remove, principal.input)}
	return step{"assignMetalakeRole", input, func(s subject) (v verdict) {
		v.check(when(slices.ContainsFunc(add, func(p principal) bool { return slices.Contains(remove, p) }), badInput))
		v.check(s.needs(r, s.governs(s.lake)))
		v.apply = func() bool { return edit(&r.members, add, remove) }
		return v
	}}
}

// A grantLine is one item of a call's `grants`.
type grantLine struct {
	on         *thing
	privileges []privilege
	effect     effect
}

func (d dice) grantLine() grantLine {
	kinds := append([]kind{metalake, metalake, metalake, metalake, catalog, catalog, schema, schema, policy, tag}, carrierKinds...)
	line := grantLine{on: d.existing(kinds...), effect: allow}
	fitting := where(privileges, func(p privilege) bool {
		return p.fits(line.on.kind) && (!d.narrow || p != "USE_SCHEMA" && p != "VIEW_AUDIT" && p != "MANAGE_REGISTRY")
	})
	line.privileges = some(d, fitting, 1, 1+len(fitting)/5)
	switch {
	case d.chance(3):
		line.privileges = some(d, privileges, 1, 2)
	case d.chance(25):
		line.effect = deny
	case !d.narrow:
		// Without these two, hardly any other privilege would count.
		edit(&line.privileges, where([]privilege{"USE_CATALOG", "USE_SCHEMA"}, func(p privilege) bool { return p.fits(line.on.kind) && d.chance(40) }), nil)
	}
	return line
}

// wayToAnObject opens one object in a schema, and no more of what lies above it than that takes.
// At times it also denies reading the object, or shows the policies and tags that reach it.
func (d dice) wayToAnObject() []grantLine {
	x := d.existing(leafKinds...)
	if deep := where(d.all(leafKinds...), func(y *thing) bool { return y.parent.parent.kind == schema }); d.narrow && deep != nil {
		x = one(d, deep)
	}
	on, own := one(d, []*thing{x, x.parent}), leafPrivileges[x.kind]
	lines := []grantLine{
		{x.catalog(), []privilege{"USE_CATALOG"}, allow},
		{x.parent, []privilege{"USE_SCHEMA"}, allow},
		{on, some(d, where([]privilege{own.create, own.read, own.write, "MAINTAIN_TABLE"}, func(p privilege) bool { return p.fits(on.kind) }), 1, 2), allow},
	}
	switch roll := d.IntN(100); {
	case roll < 25:
		lines = append(lines, grantLine{x.parent, []privilege{own.read}, allow}, grantLine{x, []privilege{own.read}, deny})
	case roll < 65 && d.narrow:
		lines = append(lines, grantLine{d.lake, []privilege{"VIEW_POLICY", "VIEW_TAG"}, allow})
	}
	return lines
}

// exception denies some of what a role allows, above or below where it does.
func (d dice) exception(r *thing) []grantLine {
	allowed := where(r.sortedGrants(), func(g grant) bool { return r.grants[g] == allow && (g.privilege != "USE_CATALOG" || d.chance(20)) })
	return each(some(d, allowed, 2, 4), func(g grant) grantLine {
		near := where(d.things, func(x *thing) bool { return g.privilege.fits(x.kind) && (x.within(g.on) || g.on.within(x)) })
		return grantLine{one(d, near), []privilege{g.privilege}, deny}
	})
}

func grantPrivileges(d dice) step {
	r := d.existing(role)
	lines := []grantLine{d.grantLine()}
	switch roll := d.IntN(100); {
	case roll < 30:
		lines = d.wayToAnObject()
	case roll < 40:
		lines = []grantLine{{d.lake, some(d, where(privileges, func(p privilege) bool { return grantableOn[p] == nil }), 1, 1), allow}}
	case roll < 56:
		lines = each(some(d, []kind{policy, tag}, 1, 2), func(k kind) grantLine {
			return grantLine{d.existing(metalake, k), []privilege{k.privilege(one(d, []string{"VIEW", "APPLY"}))}, allow}
		})
	case roll < 63 && !d.narrow:
		lines = []grantLine{{d.existing(metalake, catalog, catalog), []privilege{"MANAGE_REGISTRY"}, allow}}
	case roll < 74:
		lines = append(lines, d.exception(one(d, append(d.all(role), r)))...)
	case roll < 79:
		lines = append(lines, grantLine{lines[0].on, some(d, lines[0].privileges, 1, 1), one(d, []effect{allow, deny})})
	}
	return changePrivileges(d, "grantPrivileges", r, lines, func(grants map[grant]effect) {
		for _, e := range []effect{allow, deny} { // a denial wins within one call
			for _, line := range where(lines, func(line grantLine) bool { return line.effect == e }) {
				for _, p := range line.privileges {
					grants[grant{line.on, p}] = e
				}
			}
		}
	})
}

func revokePrivileges(d dice) step {
	r, line := d.existing(role), d.grantLine()
	if held := r.sortedGrants(); len(held) > 0 && d.chance(80) {
		g := one(d, held)
		line.on, line.privileges = g.on, []privilege{g.privilege}
	}
	return changePrivileges(d, "revokePrivileges", r, []grantLine{line}, func(grants map[grant]effect) {
		for _, p := range line.privileges {
			delete(grants, grant{line.on, p})
		}
	})
}

func changePrivileges(d dice, mutation string, r *thing, lines []grantLine, change func(map[grant]effect)) step {
	grants := each(lines, func(line grantLine) harness.M {
		return harness.M{"on": d.securable(line.on), "privileges": line.privileges, "effect": line.effect}
	})
	return step{mutation, harness.M{"role": d.spelled(r), "grants": grants}, func(s subject) (v verdict) {
		for _, line := range lines {
			v.check(when(slices.ContainsFunc(line.privileges, func(p privilege) bool { return !p.fits(line.on.kind) }), badInput))
			fault := s.needs(line.on, s.governs(line.on))
			if s.registered(line.on) && s.governs(line.on) {
				fault = accepted // whoever governs the metalake grants on a policy or a tag without reading it
			}
			v.check(fault, when(!s.registered(r), notFound))
		}
		after := map[grant]effect{}
		maps.Copy(after, r.grants)
		change(after)
		guarded := givesRegistry(r.grants, after) && !s.governs(s.lake)
		v.check(when(guarded && !s.has("ENFORCE_POLICY", s.lake), forbidden))
		v.apply = func() bool {
			changed := !maps.Equal(r.grants, after)
			r.grants = after
			return changed
		}
		return v
	}}
}

// givesRegistry reports whether a change of grants allows MANAGE_REGISTRY somewhere, or ends a denial of it.
func givesRegistry(before, after map[grant]effect) bool {
	return slices.ContainsFunc(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)), func(g grant) bool {
		return g.privilege == "MANAGE_REGISTRY" && before[g] != after[g] && (after[g] == allow || before[g] == deny)
	})
}

func (x *thing) sortedGrants() []grant {
	return slices.SortedFunc(maps.Keys(x.grants), func(a, b grant) int {
		return slices.Compare([]string{a.on.String(), string(a.privilege)}, []string{b.on.String(), string(b.privilege)})
	})
}

func setOwner(d dice) step {
	x, owner := d.existing(append([]kind{schema, schema, policy, policy, tag, role}, carrierKinds...)...), one(d, principals)
	if d.chance(6) {
		x, owner = d.lake, one(d, []principal{harness.Admin, "ann", "cy", "@blue"})
	}
	return step{"setSecurableOwner", harness.M{"securable": d.securable(x), "owner": owner.input()}, func(s subject) (v verdict) {
		v.check(s.needs(x, s.givesAway(x)))
		v.apply = func() (changed bool) {
			set(&x.owner, owner, &changed)
			return changed
		}
		return v
	}}
}

func setUser(d dice) step {
	name, stored := one(d, users).name, some(d, groups, 0, 2)
	slices.Sort(stored)
	return step{"setMetalakeUser", harness.M{"name": name, "groups": stored}, func(s subject) (v verdict) {
		v.check(s.needs(s.lake, s.governs(s.lake)))
		v.apply = func() bool {
			changed := !slices.Equal(s.stored[name], stored)
			s.stored[name] = stored
			return changed
		}
		return v
	}}
}
