package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

func (r reader) compareMetalake() {
	const selection = "revision owner { type name }"
	var want harness.M
	if r.as.sees(r.lake) {
		want = harness.M{"revision": fmt.Sprint(r.revision), "owner": r.lake.owner.input()}
	}
	agree(r, "the metalake", r.caller.Lake(selection), want)
	agree(r, "the metalake's entity", r.entities([]harness.M{{"__typename": "Metalake", "name": r.lake.name}}, "... on Metalake { "+selection+" }")[0], want)
	if want == nil {
		r.seen["metalake hidden"]++
		return
	}

	held := where(privileges, func(p privilege) bool { return r.as.owns(r.lake) || r.as.has(p, r.lake) })
	modelled := where(harness.Strings(r.caller.Lake("callerPrivileges").Get("callerPrivileges")), func(p string) bool {
		return slices.Contains(privileges, privilege(p))
	})
	r.agreeInAnyOrder("callerPrivileges", modelled, each(held, func(p privilege) string { return string(p) }))

	visible := slices.SortedFunc(slices.Values(where(r.all(role), r.as.sees)), byName)
	got := r.pages(`query($m: String!) { metalake(name: $m) { in: roles(PAGE) { ITEMS } } }`, nil, "name", len(visible))
	r.agreeOnNames("the roles", got, visible)
	r.compareRole(r.existing(role))
	r.compareUser(one(r.dice, users).name)
}

func (r reader) compareUser(name string) {
	var want harness.M
	if name == r.as.name || r.as.governs(r.lake) || r.as.has("VIEW_AUDIT", r.lake) {
		// The groups of that user's token are unknown to the metalake.
		held := where(where(r.all(role), subject{r.world, user{name: name}}.holds), r.as.sees)
		slices.SortFunc(held, byName)
		want = harness.M{
			"groups": append([]string{}, r.stored[name]...),
			"roles":  harness.M{"nodes": each(held, func(x *thing) harness.M { return harness.M{"name": x.name} })},
		}
	}
	r.seen.note(want == nil, "user hidden")
	r.seen.note(want != nil, "user seen")
	agree(r, "the user "+name, r.caller.Lake(fmt.Sprintf("user(name: %q) { groups roles { nodes { name } } }", name)).Get("user"), want)
}

func (r reader) compareRole(x *thing) {
	answer := r.caller.Raw(`query($m: String!, $name: String!) { metalake(name: $m) { role(name: $name) {
		callerCanAlter grants(first: 1000) { nodes { on { type name } privilege effect } } members { nodes { type name } } } } }`,
		harness.M{"name": r.spelled(x)})
	got, codes := answer.Get("data.metalake.role"), harness.Strings(answer.Get("errors.#.extensions.code"))
	if !r.as.sees(x) {
		r.seen.note(r.registered(x), "role hidden")
		agree(r, x.String(), got, harness.M(nil))
		r.agreeInAnyOrder("the errors of "+x.String(), codes, nil)
		return
	}
	r.seen["role seen"]++
	agree(r, "callerCanAlter of "+x.String(), got.Get("callerCanAlter"), r.as.controls(x))
	r.agreeInAnyOrder("the grants of "+x.String(), rows(got.Get("grants.nodes").Array(), "on.type", "on.name", "privilege", "effect"),
		each(x.sortedGrants(), func(g grant) string { return fmt.Sprintf("%s %s %s", g.on, g.privilege, x.grants[g]) }))

	members, refusals := x.members, []string(nil)
	if !r.as.seesMembers(x) {
		r.seen["members hidden"]++
		members, refusals = nil, []string{string(forbidden)}
	}
	r.agreeInAnyOrder("the errors of "+x.String(), codes, refusals)
	r.agreeInAnyOrder("the members of "+x.String(), rows(got.Get("members.nodes").Array(), "type", "name"),
		each(members, func(p principal) string { return fmt.Sprintf("%s %s", p.input()["type"], p.input()["name"]) }))
}

// compareGrants asks for the grants on and above one object.
func (r reader) compareGrants() {
	const document = `query($m: String!, $type: MetadataObjectType!, $fullName: String!) {
		metadataObject(metalake: $m, type: $type, fullName: $fullName) { in: grants(PAGE) { ITEMS } } }`
	for _, x := range some(r.dice, where(r.probes(), r.as.sees), 1, 1) {
		if !r.as.governs(x) && !r.as.has("VIEW_AUDIT", x) {
			r.seen["grants hidden"]++
			answer := r.caller.Raw(strings.NewReplacer("PAGE", "first: 1", "ITEMS", "totalCount").Replace(document), r.ref(x))
			agree(r, "the grants on "+x.String(), answer.Get("[data.metadataObject,errors.#.extensions.code]"), json.RawMessage(`[{"in": null}, ["FORBIDDEN"]]`))
			continue
		}
		var want []string
		for _, holder := range r.all(role) {
			link := ""
			if r.as.sees(holder) {
				link = holder.name
			}
			for _, g := range where(holder.sortedGrants(), func(g grant) bool { return x.within(g.on) }) {
				want = append(want, fmt.Sprintf("%s %s %s %s %s", holder.name, link, g.on, g.privilege, holder.grants[g]))
				r.seen.note(g.on != x, "grant from above seen")
				r.seen.note(link == "", "grant of a hidden role seen")
			}
		}
		got := r.pages(document, r.ref(x), "roleName role { name } on { type name } privilege effect", len(want))
		r.agreeInAnyOrder("the grants on "+x.String(), rows(got, "roleName", "role.name", "on.type", "on.name", "privilege", "effect"), want)
	}
}

// rows returns some members of each item of a list, joined with spaces.
func rows(list []gjson.Result, paths ...string) []string {
	return each(list, func(item gjson.Result) string {
		return strings.Join(each(paths, func(path string) string { return item.Get(path).String() }), " ")
	})
}
