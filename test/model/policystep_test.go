package model

import (
	"slices"

	"github.com/precept-gql/precept/test/support/harness"
)

type policyType string

const (
	custom     policyType = "CUSTOM"
	compaction policyType = "SYSTEM_ICEBERG_COMPACTION"
	encryption policyType = "SYSTEM_ICEBERG_ENCRYPTION"
)

var policyTypes = []policyType{custom, compaction, encryption}

type content struct {
	policyType policyType
	supported  []kind
}

func (c content) input() harness.M {
	switch c.policyType {
	case compaction:
		return harness.M{"icebergCompaction": harness.M{}}
	case encryption:
		return harness.M{"icebergEncryption": harness.M{"required": false}}
	}
	return harness.M{"custom": harness.M{"supportedObjectTypes": c.supported}}
}

// content has the supported kinds in one order, so that no two lists mean the same.
func (d dice) content() content {
	if t := one(d, append([]policyType{custom}, policyTypes...)); t != custom {
		return content{t, []kind{catalog, schema, table}}
	}
	return content{custom, one(d, [][]kind{{table}, {topic}, {catalog, schema}, {table, view, fileset}})}
}

func createPolicy(d dice) step {
	p := d.invented(policy)
	p.enabled, p.priority, p.version, p.content = d.chance(70), d.IntN(3)-1, 1, d.content()
	input := harness.M{"name": p.name, "enabled": p.enabled, "priority": p.priority, "content": p.content.input()}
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
		next.content = d.content()
		input["content"] = next.content.input()
	}
	if d.chance(40) {
		expected := 1 + d.IntN(p.version+1)
		input["expectedVersion"], stale = expected, expected != p.version
	}
	namesake := d.resolve(&next)
	return step{"updatePolicy", input, func(s subject) (v verdict) {
		v.check(s.needs(p, s.controls(p)), when(stale, conflict))
		v.check(s.needs(p, s.controls(p)), when(next.content.policyType != p.content.policyType, badInput))
		v.check(s.needs(p, s.controls(p)), when(namesake != p && s.registered(namesake), alreadyExists))
		v.apply = func() bool {
			if next.name == p.name && next.enabled == p.enabled && next.priority == p.priority && slices.Equal(next.content.supported, p.content.supported) {
				return false
			}
			*p = next
			p.version++
			return true
		}
		return v
	}}
}

func setPoliciesEnabled(d dice) step {
	policies, enabled := d.several(policy, 3), d.chance(50)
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
		v.counts, v.slack = map[string]int{"detachedCount": attachments}, map[string]int{"detachedCount": p.lost}
		v.apply = func() bool {
			s.remove(p)
			return true
		}
		return v
	}}
}

func associatePolicies(d dice) step {
	x := d.carrier(catalog, schema, schema)
	var add, remove []*thing
	if d.chance(80) {
		add = d.several(policy, 2)
	}
	if arrivals := d.effective(x); arrivals != nil && d.chance(25) {
		remove = []*thing{one(d, arrivals).policy}
	} else if add == nil {
		remove = d.several(policy, 2)
	}
	input := harness.M{"object": d.ref(x), "policiesToAdd": each(add, d.spelled), "policiesToRemove": each(remove, d.spelled)}
	return step{"associatePolicies", input, func(s subject) (v verdict) {
		v.check(when(x.kind == column, badInput))
		for _, p := range add {
			v.check(when(named(remove, p), badInput))
			v.check(s.needs(x, true), s.needs(p, s.applies(p)))
		}
		for _, p := range remove {
			v.check(s.needs(x, true), s.needs(p, s.applies(p)), when(s.reaches(p, x) && !slices.Contains(x.attached, p), conflict))
		}
		v.apply = func() bool { return edit(&x.attached, add, remove) }
		return v
	}}
}
