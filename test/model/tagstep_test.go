package model

import (
	"slices"

	"github.com/precept-gql/precept/test/support/harness"
)

func createTag(d dice) step {
	t := d.invented(tag)
	t.comment = one(d, comments)
	return step{"createMetadataTag", harness.M{"name": t.name, "comment": orNull(t.comment)}, func(s subject) verdict { return s.create(t) }}
}

func updateTag(d dice) step {
	t := d.existing(tag)
	name, comment := t.name, t.comment
	input := harness.M{"name": d.spelled(t)}
	if d.chance(80) {
		name = one(d, names[tag])
		input["newName"] = name
	}
	if d.chance(40) {
		comment = one(d, comments)
		input["comment"] = orNull(comment)
	}
	namesake := d.child(d.lake, tag, name)
	return step{"updateMetadataTag", input, func(s subject) (v verdict) {
		v.check(s.needs(t, s.controls(t)), when(namesake != t && s.registered(namesake), alreadyExists))
		v.note(name != t.name && s.carriers(t) != nil, "tag renamed while in use")
		v.apply = func() (changed bool) {
			set(&t.name, name, &changed)
			set(&t.comment, comment, &changed)
			return changed
		}
		return v
	}}
}

func deleteTag(d dice) step {
	t := d.existing(tag)
	return step{"deleteMetadataTag", harness.M{"name": d.spelled(t)}, func(s subject) (v verdict) {
		v.check(s.needs(t, s.controls(t)))
		v.note(len(t.policies) > 0 && s.carriers(t) != nil, "tag deleted while in use")
		v.apply = func() bool {
			s.remove(t)
			return true
		}
		return v
	}}
}

func associateTags(d dice) step {
	x := d.carrier(catalog, schema, schema, table, column, column)
	var add []valued
	var remove []*thing
	if d.chance(80) {
		add = each(d.several(tag, 2), func(t *thing) valued { return valued{t, one(d, tagValues)} })
	}
	if add != nil && d.chance(6) {
		add = append(add, valued{add[0].thing, one(d, tagValues)})
	}
	if labels := d.effectiveTags(x); labels != nil && d.chance(25) {
		remove = []*thing{one(d, labels).tag}
	} else if add == nil {
		remove = d.several(tag, 2)
	}
	additions := each(add, func(t valued) harness.M { return harness.M{"name": d.spelled(t.thing), "value": orNull(t.value)} })
	input := harness.M{"object": d.ref(x), "tagsToAdd": additions, "tagsToRemove": each(remove, d.spelled)}
	return step{"associateMetadataTags", input, func(s subject) (v verdict) {
		for _, t := range add {
			twoValues := slices.ContainsFunc(add, func(other valued) bool { return other.thing == t.thing && other.value != t.value })
			v.check(when(twoValues || named(remove, t.thing), badInput))
			v.check(s.needs(x, true), s.needs(t.thing, s.applies(t.thing)))
		}
		for _, t := range remove {
			labels := x.labels(t)
			v.check(s.needs(x, true), s.needs(t, s.applies(t)), when(labels != nil && labels[0].carrier != x, conflict))
		}
		v.apply = func() bool {
			ended := where(x.tags, func(t valued) bool {
				return slices.Contains(remove, t.thing) || slices.ContainsFunc(add, func(next valued) bool { return next.thing == t.thing && next != t })
			})
			return edit(&x.tags, add, ended)
		}
		return v
	}}
}

func associateTagPolicies(d dice) step {
	t, value := d.existing(tag), one(d, tagValues)
	var add, remove []*thing
	if d.chance(75) {
		add = d.several(policy, 2)
	}
	if len(t.policies) > 0 && (add == nil || d.chance(10)) {
		attached := one(d, t.policies)
		remove, value = []*thing{attached.thing}, one(d, []string{attached.value, value})
	} else if add == nil {
		remove = d.several(policy, 2)
	}
	input := harness.M{"tag": d.spelled(t), "value": orNull(value), "policiesToAdd": each(add, d.spelled), "policiesToRemove": each(remove, d.spelled)}
	return step{"associateTagPolicies", input, func(s subject) (v verdict) {
		v.check(when(slices.ContainsFunc(add, func(p *thing) bool { return named(remove, p) }), badInput))
		v.check(s.needs(t, s.applies(t)))
		for _, p := range slices.Concat(add, remove) {
			v.check(s.needs(p, s.applies(p)))
		}
		withValue := func(p *thing) valued { return valued{p, value} }
		v.apply = func() bool { return edit(&t.policies, each(add, withValue), each(remove, withValue)) }
		return v
	}}
}
