package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

const policySelection = "name policyType enabled priority version owner { type name } callerCanAlter callerCanApply content { supportedObjectTypes }"

func (r reader) policyAnswer(p *thing) harness.M {
	if !r.as.sees(p) {
		r.seen.note(r.registered(p), "policy hidden")
		return nil
	}
	r.seen["policy seen"]++
	return harness.M{
		"name": p.name, "policyType": p.content.policyType, "enabled": p.enabled, "priority": p.priority, "version": p.version, "owner": p.owner.input(),
		"callerCanAlter": r.as.controls(p), "callerCanApply": r.as.applies(p), "content": harness.M{"supportedObjectTypes": p.content.supported},
	}
}

func (r reader) comparePolicies() {
	probes := each(names[policy], func(name string) *thing { return r.child(r.lake, policy, name) })
	keys := each(probes, func(p *thing) harness.M {
		return harness.M{"__typename": "Policy", "metalake": r.lake.name, "name": r.spelled(p)}
	})
	for i, got := range r.entities(keys, "... on Policy { "+policySelection+" }") {
		agree(r, "the entity "+probes[i].String(), got, r.policyAnswer(probes[i]))
	}
	for _, p := range some(r.dice, probes, 2, 2) {
		agree(r, p.String(), r.caller.Policy(r.spelled(p), policySelection), r.policyAnswer(p))
	}
	for _, p := range some(r.dice, where(probes, r.as.sees), 2, 2) {
		variables, carriers := harness.M{"name": p.name}, where(r.carriers(p), func(x *thing) bool { return x.kind != tag })
		if r.chance(30) {
			kinds := some(r.dice, carrierKinds, 3, 5)
			variables["types"], carriers = kinds, where(carriers, func(x *thing) bool { return slices.Contains(kinds, x.kind) })
		}
		shown := r.objects(`query($m: String!, $name: String!, $types: [MetadataObjectType!]) {
			policy(metalake: $m, name: $name) { in: attachedObjects(types: $types, PAGE) { ITEMS } } }`, variables, carriers)
		r.seen.note(len(shown) > 0, "attached object seen")
		r.seen.note(len(shown) < len(carriers), "attached object hidden")
		r.compareAttachments(p, `query($m: String!, $name: String!) { policy(metalake: $m, name: $name) { in: attachedTags(PAGE) { ITEMS } } }`)
	}
}

func (r reader) comparePolicyLists() {
	visible := where(r.all(policy), r.as.sees)
	r.policyList(nil, visible)

	filter := harness.M{}
	if r.chance(40) {
		search := one(r.dice, []string{"e", "O", "ta"})
		filter["search"] = search
		visible = where(visible, func(p *thing) bool { return strings.Contains(strings.ToLower(p.name), strings.ToLower(search)) })
	}
	if r.chance(40) {
		filter["enabled"] = r.chance(60)
		visible = where(visible, func(p *thing) bool { return p.enabled == filter["enabled"] })
	}
	if r.chance(30) {
		types := some(r.dice, policyTypes, 1, 2)
		filter["types"] = types
		visible = where(visible, func(p *thing) bool { return slices.Contains(types, p.content.policyType) })
	}
	if r.chance(60) {
		x := one(r.dice, r.probes())
		filter["notAppliedTo"] = r.ref(x)
		visible = where(visible, func(p *thing) bool { return r.as.sees(x) && !r.reaches(p, x) })
	}
	r.policyList(filter, visible)
}

func (r reader) policyList(filter harness.M, want []*thing) {
	slices.SortFunc(want, byName)
	got := r.pages(`query($m: String!, $filter: PolicyFilter) { policies(metalake: $m, filter: $filter, PAGE) { ITEMS } }`,
		harness.M{"filter": filter}, "name", len(want))
	r.agreeOnNames(fmt.Sprint("the policies that pass ", filter), got, want)
}

func (r reader) agreeOnNames(question string, nodes []gjson.Result, want []*thing) {
	raw := each(nodes, func(node gjson.Result) string { return node.Get("name").Raw })
	agree(r, question, gjson.Parse("["+strings.Join(raw, ",")+"]"), each(want, func(x *thing) string { return x.name }))
}
