package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

const objectList = `query($m: String!, $filter: MetadataObjectFilter) { metadataObjects(metalake: $m, filter: $filter, PAGE) { ITEMS } }`

func (r reader) compareObjectLists() {
	r.inTreeOrder(r.objects(objectList, nil, r.all(carrierKinds...)))

	kinds := some(r.dice, objectKinds, 2, len(objectKinds))
	r.inTreeOrder(r.objects(objectList, harness.M{"filter": harness.M{"types": kinds}}, r.all(kinds...)))

	// Only what the caller can see is named, as nothing says what lies under a hidden object.
	parents := where(r.all(catalog, schema, table, view), r.as.sees)
	for _, parent := range some(r.dice, parents, 1, 1) {
		below := where(r.all(kinds...), func(x *thing) bool { return x != parent && x.within(parent) })
		r.inTreeOrder(r.objects(objectList, harness.M{"filter": harness.M{"types": kinds, "under": r.ref(parent)}}, below))
	}
	for _, parent := range some(r.dice, parents, 2, 2) {
		r.inTreeOrder(r.objects(`query($m: String!, $type: MetadataObjectType!, $fullName: String!) {
			metadataObject(metalake: $m, type: $type, fullName: $fullName) { in: children(PAGE) { ITEMS } } }`, r.ref(parent), r.children(parent)))
	}
}

// compareSearch asks with `search`, with `policyTypes`, or with both, and at times with the other members too.
func (r reader) compareSearch() {
	for _, members := range some(r.dice, [][]string{{"search"}, {"policyTypes"}, {"search", "policyTypes"}}, 2, 2) {
		filter, found := harness.M{}, r.all(carrierKinds...)
		if r.chance(50) {
			kinds := some(r.dice, objectKinds, 5, len(objectKinds))
			filter["types"], found = kinds, r.all(kinds...)
		}
		for _, parent := range some(r.dice, where(r.all(catalog, schema), r.as.sees), 0, 1) {
			filter["under"], found = r.ref(parent), where(found, func(x *thing) bool { return x != parent && x.within(parent) })
		}
		if slices.Contains(members, "policyTypes") {
			types := some(r.dice, policyTypes, 1, 2)
			filter["policyTypes"], found = types, where(found, func(x *thing) bool {
				return slices.ContainsFunc(r.as.arrivals(x), func(a arrival) bool { return a.policy.enabled && slices.Contains(types, a.policy.content.policyType) })
			})
		}
		inOrder := r.inTreeOrder
		if slices.Contains(members, "search") {
			start := one(r.dice, []string{"E", "e", "eu", "or", "S", "say \"", "a", "v1.", "r"})
			filter["search"], found = start, where(found, func(x *thing) bool { return strings.HasPrefix(strings.ToLower(x.name), strings.ToLower(start)) })
			inOrder = r.inNameOrder
		}
		shown := r.objects(objectList, harness.M{"filter": filter}, found)
		inOrder(shown)
		r.seen.note(len(shown) > 1, "objects found by "+strings.Join(members, " and "))
	}
}

func (r reader) inNameOrder(list []*thing) {
	if !slices.IsSortedFunc(list, byName) {
		r.t.Fatalf("%s is shown a list that does not go by name: %v", r.as.name, list)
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
