package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

const objectSelection = `id type fullName registered comment mirrored securityMode owner { type name } parent { fullName } callerOperations
	effectivePolicies { name inherited sources { kind object { fullName } tag { name } } }
	effectiveTags { name value inherited source { fullName } tag { name } }`

// probes returns every registered object, and some names that may not be registered.
func (r reader) probes() []*thing {
	probes := r.all(objectKinds...)
	for _, k := range some(r.dice, objectKinds, 5, 5) {
		probes = append(probes, r.resolve(r.invented(k)))
	}
	return append(probes, each(some(r.dice, r.vacated, 3, 3), r.resolve)...)
}

func (r reader) compareObjectEntities() {
	probes := r.probes()
	keys := each(probes, func(x *thing) harness.M {
		return harness.M{"__typename": "MetadataObject", "metalake": r.lake.name, "kind": r.kindOf(x), "path": x.path()}
	})
	for i, got := range r.entities(keys, "... on MetadataObject { "+objectSelection+" }") {
		r.compareObject("the entity "+probes[i].String(), got, probes[i])
	}
}

// compareObjectLookUps asks for a few objects, one to a request, so that none finds what another has loaded.
func (r reader) compareObjectLookUps() {
	const document = `query($m: String!, $type: MetadataObjectType!, $fullName: String!, $filter: EffectivePolicyFilter!, $policy: String!) {
		object: metadataObject(metalake: $m, type: $type, fullName: $fullName) { ` + objectSelection + ` }
		narrowed: metadataObject(metalake: $m, type: $type, fullName: $fullName) {
			effectivePoliciesWhere(filter: $filter) { name } effectivePolicy(name: $policy) { name } } }`
	for _, x := range some(r.dice, r.probes(), 4, 4) {
		variables, filter, p := r.ref(x), harness.M{}, r.existing(policy)
		arrivals := r.as.arrivals(x)
		var named harness.M
		if slices.ContainsFunc(arrivals, func(a arrival) bool { return a.policy == p }) {
			named = harness.M{"name": p.name}
		}
		if r.chance(50) {
			filter["enabled"] = r.chance(60)
			arrivals = where(arrivals, func(a arrival) bool { return a.policy.enabled == filter["enabled"] })
		}
		if r.chance(50) {
			filter["inherited"] = r.chance(60)
			arrivals = where(arrivals, func(a arrival) bool { return a.inherited == filter["inherited"] })
		}
		if r.chance(30) {
			types := some(r.dice, policyTypes, 1, 2)
			filter["types"] = types
			arrivals = where(arrivals, func(a arrival) bool { return slices.Contains(types, a.policy.content.policyType) })
		}
		variables["filter"], variables["policy"] = filter, r.spelled(p)

		answer := r.caller.Raw(document, variables)
		harness.Equal(r.t, answer.Get("errors").Raw, "")
		r.compareObject(x.String(), answer.Get("data.object"), x)
		var narrowed harness.M
		if r.as.sees(x) {
			passing := each(arrivals, func(a arrival) harness.M { return harness.M{"name": a.policy.name} })
			narrowed = harness.M{"effectivePoliciesWhere": passing, "effectivePolicy": named}
		}
		agree(r, fmt.Sprint(variables), answer.Get("data.narrowed"), narrowed)
	}
}

// arrivals returns the effective policies that the subject may read.
func (s subject) arrivals(x *thing) []arrival {
	return where(s.effective(x), func(a arrival) bool { return s.sees(a.policy) })
}

func (r reader) compareObject(question string, got gjson.Result, x *thing) {
	read := leafPrivileges[x.kind].read
	r.seen.note(r.as.gate(x, r.as.granted(allow, read, x)) && read != "" && !r.as.may("READ", x), "reading allowed but denied")
	if !r.as.sees(x) {
		r.seen.note(r.registered(x), "object hidden")
		agree(r, question, got, harness.M(nil))
		return
	}
	r.noteObject(x)
	operations := got.Get("callerOperations")
	r.agreeInAnyOrder("the operations on "+question, harness.Strings(operations), each(r.as.operations(x), func(o operation) string { return string(o) }))
	var owner harness.M
	if r.registered(x) {
		owner = x.judgedAs().owner.input()
		r.compareIdentity(got.Get("id").String(), x)
	}
	arrivals := r.as.arrivals(x)
	agree(r, question, got, harness.M{
		"id": got.Get("id").Value(), "type": x.kind, "fullName": x.fullName(), "registered": r.registered(x), "comment": orNull(x.comment),
		"mirrored": x.catalog().mirrored, "securityMode": orNull(x.securityMode), "owner": owner, "parent": r.link(x.parent),
		"callerOperations": operations.Value(),
		"effectivePolicies": each(arrivals, func(a arrival) harness.M {
			shown := got.Get(fmt.Sprintf("effectivePolicies.#(name==%q).sources", a.policy.name)).Array()
			return harness.M{"name": a.policy.name, "inherited": a.inherited, "sources": r.sourceAnswers(a.sources, shown)}
		}),
		"effectiveTags": each(where(r.effectiveTags(x), func(l label) bool { return r.as.sees(l.tag) }), func(l label) harness.M {
			return harness.M{"name": l.tag.name, "value": orNull(l.value), "inherited": l.carrier != x, "source": r.link(l.carrier), "tag": r.tagLink(l.tag)}
		}),
	})
}

// compareIdentity checks that a thing has one id for life, and that nothing else ever has it.
func (r reader) compareIdentity(id string, x *thing) {
	for other, its := range r.ids {
		if (other == x) != (its == id) {
			r.t.Fatalf("%s has the id %s, and %s had %s", x, id, other, its)
		}
	}
	r.ids[x] = id
}

// sourceAnswers is how sources read. Equally near ones may come in any order, so they take the one that was shown.
func (r reader) sourceAnswers(sources []source, shown []gjson.Result) []harness.M {
	var answers []harness.M
	for left := slices.Clone(sources); len(left) > 0; {
		next := 0
		if len(answers) < len(shown) {
			wanted := shown[len(answers)]
			next = max(0, slices.IndexFunc(left, func(s source) bool {
				name, _ := r.tagLink(s.tag)["name"].(string)
				return s.object == left[0].object && s.kind() == wanted.Get("kind").String() && name == wanted.Get("tag.name").String()
			}))
		}
		s := left[next]
		answers = append(answers, harness.M{"kind": s.kind(), "object": r.link(s.object), "tag": r.tagLink(s.tag)})
		left = slices.Delete(left, next, next+1)
	}
	return answers
}

func (r reader) tagLink(t *thing) harness.M {
	if t == nil || !r.as.sees(t) {
		return nil
	}
	return harness.M{"name": t.name}
}

// link is how a field that leads to an object reads.
func (r reader) link(x *thing) harness.M {
	if x.kind == metalake || !r.as.sees(x) {
		return nil
	}
	return harness.M{"fullName": x.fullName()}
}

func (r reader) noteObject(x *thing) {
	r.seen.note(r.registered(x), string(x.kind)+" seen")
	r.seen.note(!r.registered(x), "object seen without being registered")
	r.seen.note(x.kind != catalog && !r.as.sees(x.parent), "object seen under a hidden parent")
	r.seen.note(x.parent.kind == schema && x.parent.parent.kind == schema, "object seen in a nested schema")
	r.seen.note(x.catalog().mirrored, "object seen in a mirrored catalog")
	r.seen.note(r.as.owns(x) && strings.HasPrefix(string(x.owner), "@"), "object owned through a group")
	r.seen.note(x.securityMode != "", "security mode seen")
	r.seen.note(r.registered(x) && slices.ContainsFunc(r.vacated, func(name *thing) bool { return r.resolve(name) == x }), "object seen under a name used before")
	for _, a := range r.effective(x) {
		if !r.as.sees(a.policy) {
			r.seen.note(a.inherited, "policy inherited but hidden")
			continue
		}
		r.seen.note(!a.inherited, "policy direct")
		r.seen.note(a.inherited, "policy inherited")
		r.seen.note(!a.policy.enabled, "policy effective while disabled")
		r.seen.note(len(a.sources) > 1, "policy with several sources")
		r.seen[string(a.policy.content.policyType)+" effective"]++
		for _, s := range a.sources {
			r.seen.note(!r.as.sees(s.object), "source hidden")
			r.seen.note(s.tag != nil && !r.as.sees(s.tag), "policy through a hidden tag")
		}
	}
	r.noteTags(x)
}
