package model

import (
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

const bothWays = `query($m: String!, $types: [MetadataObjectType!]) {
	objects: metadataObjects(metalake: $m, filter: {types: $types}, first: 300) { nodes { id type fullName
		effectivePolicies { name inherited sources { kind object { id } tag { name } } }
		effectiveTags { name value inherited source { id } } } }
	policies(metalake: $m, first: 10) { nodes { name
		attachedObjects(first: 300) { nodes { id type fullName } }
		attachedTags(first: 30) { nodes { tag { name } value } } } }
	metalake(name: $m) { tags(first: 10) { nodes { name
		attachedObjects(first: 300) { nodes { id } }
		eu: attachedObjects(value: "eu", first: 300) { nodes { id } }
		attachedPolicies(first: 30) { nodes { policy { name } value } } } } }
}`

// statements are what one kind of list says of the links between objects, policies and tags.
type statements []string

func (s *statements) add(words ...string) { *s = append(*s, strings.Join(words, " ")) }

func text(item gjson.Result, path string) string { return item.Get(path).String() }

// checkListsAgainstEachOther does without the model: what the objects say reaches them must be just
// what follows from the lists of the policies and the tags.
func (r reader) checkListsAgainstEachOther() {
	answer := r.caller.Raw(bothWays, harness.M{"types": objectKinds})
	harness.Equal(r.t, answer.Get("errors").Raw, "")
	objects, policies := answer.Get("data.objects.nodes").Array(), answer.Get("data.policies.nodes").Array()

	same := func(what string, forward, backward statements) {
		slices.Sort(forward)
		slices.Sort(backward)
		if !slices.Equal(forward, backward) {
			r.t.Fatalf("%s is told two things about %s:\n%s", r.as.name, what, cmp.Diff(forward, backward))
		}
	}
	same("policies (-effective +attached)", policiesAsEffective(objects), policiesAsAttached(objects, policies))
	if tags := answer.Get("data.metalake.tags.nodes"); tags.Exists() {
		same("tags (-objects and policies +tags)", tagsFromOutside(objects, policies), tagsFromInside(tags.Array()))
	}
}

// policiesAsEffective leaves out the sources that are hidden, as the reverse lists do.
func policiesAsEffective(objects []gjson.Result) (s statements) {
	for _, x := range objects {
		for _, p := range x.Get("effectivePolicies").Array() {
			if !p.Get("inherited").Bool() {
				s.add(text(p, "name"), "is attached to", text(x, "id"))
			}
			for _, from := range p.Get("sources").Array() {
				if object, through := text(from, "object.id"), text(from, "tag.name"); through != "" {
					s.add(text(p, "name"), "reaches", text(x, "id"), "from", object, "through", through)
				} else if text(from, "kind") == "OBJECT" && object != "" {
					s.add(text(p, "name"), "reaches", text(x, "id"), "from", object)
				}
			}
		}
	}
	return s
}

func policiesAsAttached(objects, policies []gjson.Result) (s statements) {
	for _, p := range policies {
		for _, carrier := range p.Get("attachedObjects.nodes").Array() {
			s.add(text(p, "name"), "is attached to", text(carrier, "id"))
			for _, x := range where(objects, func(x gjson.Result) bool { return encloses(carrier, x) }) {
				s.add(text(p, "name"), "reaches", text(x, "id"), "from", text(carrier, "id"))
			}
		}
		attachments := rows(p.Get("attachedTags.nodes").Array(), "tag.name", "value")
		for _, x := range objects {
			for _, t := range x.Get("effectiveTags").Array() {
				if name := text(t, "name"); slices.Contains(attachments, name+" ") || slices.Contains(attachments, name+" "+text(t, "value")) {
					s.add(text(p, "name"), "reaches", text(x, "id"), "from", text(t, "source.id"), "through", name)
				}
			}
		}
	}
	return s
}

// encloses reports whether x is the other object or lies below it. It goes by their names, as a parent may be hidden.
func encloses(above, x gjson.Result) bool {
	below := func(separator string) bool {
		return strings.HasPrefix(text(x, "fullName"), text(above, "fullName")+separator)
	}
	holdsOthers := slices.Contains([]kind{catalog, schema, table, view}, kind(text(above, "type")))
	return text(above, "id") == text(x, "id") || holdsOthers && (below(".") || below(":"))
}

func tagsFromOutside(objects, policies []gjson.Result) (s statements) {
	for _, x := range objects {
		for _, t := range x.Get("effectiveTags.#(inherited==false)#").Array() {
			s.add(text(t, "name"), "is on", text(x, "id"))
			if text(t, "value") == "eu" {
				s.add(text(t, "name"), "is eu on", text(x, "id"))
			}
		}
	}
	for _, p := range policies {
		for _, a := range p.Get("attachedTags.nodes").Array() {
			s.add(text(a, "tag.name"), "has", text(p, "name"), "for", a.Get("value").Raw)
		}
	}
	return s
}

func tagsFromInside(tags []gjson.Result) (s statements) {
	for _, t := range tags {
		for _, x := range t.Get("attachedObjects.nodes").Array() {
			s.add(text(t, "name"), "is on", text(x, "id"))
		}
		for _, x := range t.Get("eu.nodes").Array() {
			s.add(text(t, "name"), "is eu on", text(x, "id"))
		}
		for _, a := range t.Get("attachedPolicies.nodes").Array() {
			s.add(text(t, "name"), "has", text(a, "policy.name"), "for", a.Get("value").Raw)
		}
	}
	return s
}
