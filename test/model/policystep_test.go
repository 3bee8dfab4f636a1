package model

import (
	"slices"

	"github.com/precept-gql/precept/test/harness"
)

func content(supported []kind) harness.M {
	return harness.M{"custom": harness.M{"supportedObjectTypes": supported}}
}

// supportedKinds come in one order, so that no two lists mean the same.
func (d dice) supportedKinds() []kind {
	return one(d, [][]kind{{table}, {topic}, {catalog, schema}, {table, view, fileset}})
}

func createPolicy(d dice) step {
	p := d.invented(policy)
	p.enabled, p.priority, p.version, p.supported = d.chance(70), d.IntN(3)-1, 1, d.supportedKinds()
	input := harness.M{"name": p.name, "enabled": p.enabled, "priority": p.priority, "content": content(p.supported)}
	return step{"createPolicy", input, func(s subject) verdict { return s.create(p) }}
}

func updatePolicy(d dice) step {
	p := d.existing(policy)
	next, stale := *p, false
	input := harness.M{"name": d.spelled(p)}
	if d.chance(50) {
		next.name = one(d, names[policy])
		input["newName"] = next.name
	}
	if d.chance(40) {
		next.enabled = d.chance(50)
		input["enabled"] = next.enabled
	}
	if d.chance(50) {
		next.priority = d.IntN(3) - 1
		input["priority"] = next.priority
	}
	if d.chance(30) {
		next.supported = d.supportedKinds()
		input["content"] = content(next.supported)
	}
	if d.chance(40) {
		expected := 1 + d.IntN(p.version+1)
		input["expectedVersion"], stale = expected, expected != p.version
	}
	namesake := d.resolve(&next)
	return step{"updatePolicy", input, func(s subject) (v verdict) {
		v.check(s.needs(p, s.controls(p)), when(stale, conflict))
		v.check(s.needs(p, s.controls(p)), when(namesake != p && s.registered(namesake), alreadyExists))
		v.apply = func() bool {
			if next.name == p.name && next.enabled == p.enabled && next.priority == p.priority && slices.Equal(next.supported, p.supported) {
				return false
			}
			*p = next
			p.version++
			return true
		}
		return v
	}}
}

func (d dice) policies(most int) []*thing {
	var drawn []*thing
	for range 1 + d.IntN(most) {
		if p := d.existing(policy); !slices.ContainsFunc(drawn, func(q *thing) bool { return byName(p, q) == 0 }) {
			drawn = append(drawn, p)
		}
	}
	return drawn
}

func setPoliciesEnabled(d dice) step {
	policies, enabled := d.policies(3), d.chance(50)
	return step{"setPoliciesEnabled", harness.M{"names": each(policies, d.spelled), "enabled": enabled}, func(s subject) (v verdict) {
		for _, p := range policies {
			v.check(s.needs(p, s.controls(p)))
		}
		v.apply = func() (changed bool) {
			for _, p := range policies {
				if p.enabled != enabled {
					p.enabled, changed = enabled, true
					p.version++
				}
			}
			return changed
		}
		return v
	}}
}

func deletePolicy(d dice) step {
	p, onlyIfUnattached := d.existing(policy), d.chance(50)
	return step{"deletePolicy", harness.M{"name": d.spelled(p), "onlyIfUnattached": onlyIfUnattached}, func(s subject) (v verdict) {
		attachments := len(s.carriers(p))
		v.check(s.needs(p, s.controls(p)), when(onlyIfUnattached && attachments > 0, conflict))
		v.counts = map[string]int{"detachedCount": attachments}
		v.apply = func() bool {
			s.remove(p)
			return true
		}
		return v
	}}
}

func associatePolicies(d dice) step {
	x := d.existing(append([]kind{catalog, schema, schema}, objectKinds...)...)
	var add, remove []*thing
	if d.chance(80) {
		add = d.policies(2)
	}
	if arrivals := d.effective(x); arrivals != nil && d.chance(25) {
		remove = []*thing{one(d, arrivals).policy}
	} else if add == nil {
		remove = d.policies(2)
	}
	input := harness.M{"object": d.ref(x), "policiesToAdd": each(add, d.spelled), "policiesToRemove": each(remove, d.spelled)}
	return step{"associatePolicies", input, func(s subject) (v verdict) {
		v.check(when(x.kind == column, badInput))
		for _, p := range add {
			v.check(when(slices.ContainsFunc(remove, func(q *thing) bool { return byName(p, q) == 0 }), badInput))
			v.check(s.needs(x, true), s.needs(p, s.applies(p)))
		}
		for _, p := range remove {
			v.check(s.needs(x, true), s.needs(p, s.applies(p)), when(s.reaches(p, x) && !slices.Contains(x.attached, p), conflict))
		}
		v.apply = func() bool { return edit(&x.attached, add, remove) }
		return v
	}}
}
