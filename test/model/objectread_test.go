package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/harness"
)

const objectSelection = `type fullName registered comment mirrored owner { type name } parent { fullName } callerOperations
	effectivePolicies { name inherited sources { object { fullName } } }`

// probes returns every registered object, and some names that may not be registered.
func (r reader) probes() []*thing {
	probes := r.all(objectKinds...)
	for _, k := range some(r.dice, objectKinds, 5, 5) {
		probes = append(probes, r.resolve(r.invented(k)))
	}
	return probes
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
			arrivals = where(arrivals, func(a arrival) bool { return (a.sources[0] != x) == filter["inherited"] })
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
	}
	agree(r, question, got, harness.M{
		"type": x.kind, "fullName": x.fullName(), "registered": r.registered(x), "comment": orNull(x.comment),
		"mirrored": x.catalog().mirrored, "owner": owner, "parent": r.link(x.parent), "callerOperations": operations.Value(),
		"effectivePolicies": each(r.as.arrivals(x), func(a arrival) harness.M {
			sources := each(a.sources, func(source *thing) harness.M { return harness.M{"object": r.link(source)} })
			return harness.M{"name": a.policy.name, "inherited": a.sources[0] != x, "sources": sources}
		}),
	})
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
	for _, a := range r.effective(x) {
		if !r.as.sees(a.policy) {
			r.seen.note(a.sources[0] != x, "policy inherited but hidden")
			continue
		}
		r.seen.note(a.sources[0] == x, "policy direct")
		r.seen.note(a.sources[0] != x, "policy inherited")
		r.seen.note(!a.policy.enabled, "policy effective while disabled")
		r.seen.note(len(a.sources) > 1, "policy with several sources")
		r.seen.note(len(where(a.sources, r.as.sees)) < len(a.sources), "source hidden")
	}
}

func (r reader) compareObjectLists() {
	const list = `query($m: String!, $filter: MetadataObjectFilter) { metadataObjects(metalake: $m, filter: $filter, PAGE) { ITEMS } }`
	r.inTreeOrder(r.objects(list, nil, r.all(carrierKinds...)))

	kinds := some(r.dice, objectKinds, 2, len(objectKinds))
	r.inTreeOrder(r.objects(list, harness.M{"filter": harness.M{"types": kinds}}, r.all(kinds...)))

	// Only what the caller can see is named, as nothing says what lies under a hidden object.
	parents := where(r.all(catalog, schema, table, view), r.as.sees)
	for _, parent := range some(r.dice, parents, 1, 1) {
		below := where(r.all(kinds...), func(x *thing) bool { return x != parent && x.within(parent) })
		r.inTreeOrder(r.objects(list, harness.M{"filter": harness.M{"types": kinds, "under": r.ref(parent)}}, below))
	}
	for _, parent := range some(r.dice, parents, 2, 2) {
		r.inTreeOrder(r.objects(`query($m: String!, $type: MetadataObjectType!, $fullName: String!) {
			metadataObject(metalake: $m, type: $type, fullName: $fullName) { in: children(PAGE) { ITEMS } } }`, r.ref(parent), r.children(parent)))
	}
}

// objects checks that a list has just those of the candidates that the user may see, and returns them in its order.
func (r reader) objects(document string, variables harness.M, candidates []*thing) []*thing {
	visible := where(candidates, r.as.sees)
	want := each(visible, (*thing).String)
	got := each(r.pages(document, variables, "type fullName", len(want)), func(node gjson.Result) string {
		return node.Get("type").String() + " " + node.Get("fullName").String()
	})
	r.agreeInAnyOrder(fmt.Sprint(document, variables), got, want)
	return each(got, func(name string) *thing { return visible[slices.Index(want, name)] })
}

func (r reader) inTreeOrder(list []*thing) {
	for i := 1; i < len(list); i++ {
		if !r.mayPrecede(list[i-1], list[i]) {
			r.t.Fatalf("%s is shown %s before %s, in %v", r.as.name, list[i-1], list[i], list)
		}
	}
}

// mayPrecede is the order of a walk: depth first, parents first, siblings by name and columns by position.
// Siblings that share a name may come either way round.
func (w *world) mayPrecede(a, b *thing) bool {
	if a.within(b) || b.within(a) {
		return b.within(a)
	}
	for !b.within(a.parent) {
		a = a.parent
	}
	for b.parent != a.parent {
		b = b.parent
	}
	if a.kind == column {
		return slices.Index(w.things, a) < slices.Index(w.things, b)
	}
	return byName(a, b) <= 0
}
