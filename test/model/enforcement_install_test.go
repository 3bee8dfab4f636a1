package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/precept-gql/precept/test/support/harness"
)

// A mutation is a root field and its input.
type mutation struct {
	name  string
	input harness.M
}

func (m mutation) String() string { return m.name + " " + asJSON(m.input) }

func asJSON[V any](value V) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(encoded)
}

// install makes a drawn world in the empty metalake of its owner.
func (w *world) install(owner *harness.Caller) {
	for _, m := range w.mutations() {
		owner.Mutate(m.name, m.input)
	}
}

func (w *world) mutations() []mutation {
	return slices.Concat(w.objectMutations(), w.userMutations(), w.policyMutations())
}

func (x *thing) reference() harness.M { return harness.M{"type": x.kind, "fullName": x.fullName()} }

func (w *world) objectMutations() []mutation {
	var objects []harness.M
	for _, x := range w.all(catalog, schema, table, view) {
		object := x.reference()
		if x.kind.namespace() == table {
			object["columns"] = each(w.children(x), func(c *thing) harness.M { return harness.M{"name": c.name, "dataType": c.dataType} })
		}
		objects = append(objects, object)
	}
	all := []mutation{{"registerMetadataObjects", harness.M{"objects": objects}}}
	for _, t := range w.all(tag) {
		all = append(all, mutation{"createMetadataTag", harness.M{"name": t.name}})
	}
	for _, x := range where(w.things, func(x *thing) bool { return x.tags != nil }) {
		tags := each(x.tags, func(t valued) harness.M { return t.withValue(harness.M{"name": t.name}) })
		all = append(all, mutation{"associateMetadataTags", harness.M{"object": x.reference(), "tagsToAdd": tags}})
	}
	return all
}

func (v valued) withValue(input harness.M) harness.M {
	if v.value != "" {
		input["value"] = v.value
	}
	return input
}

func (w *world) userMutations() []mutation {
	var all []mutation
	for _, r := range w.all(role) {
		all = append(all,
			mutation{"createMetalakeRole", harness.M{"name": r.name}},
			mutation{"assignMetalakeRole", harness.M{"role": r.name, "membersToAdd": each(r.members, principal.input)}})
		var grants []harness.M
		for g, e := range r.grants {
			on := harness.M{"type": g.on.kind, "name": g.on.fullName()}
			grants = append(grants, harness.M{"on": on, "privileges": []privilege{g.privilege}, "effect": e})
		}
		if grants != nil {
			all = append(all, mutation{"grantPrivileges", harness.M{"role": r.name, "grants": grants}})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.stored)) {
		input := harness.M{"name": name, "groups": w.stored[name], "attributes": w.storedAttributes[name]}
		all = append(all, mutation{"setMetalakeUser", input})
	}
	return all
}

func (w *world) policyMutations() []mutation {
	var all []mutation
	for _, p := range w.all(policy) {
		input := harness.M{"name": p.name, "enabled": p.enabled, "priority": p.priority, "global": p.global, "content": p.enforcing}
		all = append(all, mutation{"createPolicy", input})
	}
	for _, x := range w.things {
		if x.attached != nil {
			attached := each(x.attached, func(p *thing) string { return p.name })
			all = append(all, mutation{"associatePolicies", harness.M{"object": x.reference(), "policiesToAdd": attached}})
		}
		for _, p := range x.policies {
			all = append(all, mutation{"associateTagPolicies", p.withValue(harness.M{"tag": x.name, "policiesToAdd": []string{p.name}})})
		}
	}
	return all
}

// input returns the members that dataAccess and accessDecisions share.
func (i inquiry) input() harness.M {
	return harness.M{"subject": harness.M{"user": i.name, "groups": i.groups, "attributes": i.asserted}, "context": i.context}
}

func (r request) dataAccessInput() harness.M {
	input := r.input()
	input["table"] = r.object.fullName()
	input["columns"] = r.named
	return input
}

func (r request) accessRequestInput() harness.M {
	return harness.M{"operation": r.operation, "object": r.object.reference(), "columns": r.named}
}
