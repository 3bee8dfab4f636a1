package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/precept-gql/precept/test/support/harness"
)

// onTag is a query for a selection on the tag that the variable `name` names.
func onTag(variables, selection string) string {
	return "query($m: String!, $name: String!" + variables + ") { metalake(name: $m) { in: tag(name: $name) { " + selection + " } } }"
}

// compareTags asks through the metalake, which is the only way to a tag by its name.
func (r reader) compareTags() {
	if !r.as.sees(r.lake) {
		return
	}
	visible := slices.SortedFunc(slices.Values(where(r.all(tag), r.as.sees)), byName)
	r.agreeOnNames("the tags", r.pages(`query($m: String!) { metalake(name: $m) { in: tags(PAGE) { ITEMS } } }`, nil, "name", len(visible)), visible)

	t := r.existing(tag)
	got := r.caller.Query(onTag("", "id name comment owner { type name } callerCanAlter callerCanApply"), harness.M{"name": r.spelled(t)}).Get("in")
	if !r.as.sees(t) {
		r.seen.note(r.registered(t), "tag hidden")
		agree(r, t.String(), got, harness.M(nil))
		return
	}
	r.seen["tag seen"]++
	agree(r, t.String(), got, harness.M{
		"id": got.Get("id").Value(), "name": t.name, "comment": orNull(t.comment), "owner": t.owner.input(), "callerCanAlter": r.as.controls(t),
		"callerCanApply": r.as.applies(t),
	})
	r.compareIdentity(got.Get("id").String(), t)

	value := one(r.dice, tagValues)
	carriers := where(r.carriers(t), func(x *thing) bool { return value == "" || slices.Contains(x.tags, valued{t, value}) })
	shown := r.objects(onTag(", $value: String", "in: attachedObjects(value: $value, PAGE) { ITEMS }"), harness.M{"name": t.name, "value": orNull(value)}, carriers)
	r.seen.note(len(shown) > 0, "tagged object seen")
	r.seen.note(len(shown) < len(carriers), "tagged object hidden")
	r.compareAttachments(t, onTag("", "in: attachedPolicies(PAGE) { ITEMS }"))
}

// compareAttachments checks the attachments of policies to tags, as a policy or a tag lists its own.
func (r reader) compareAttachments(of *thing, document string) {
	type attachment struct {
		tag, policy *thing
		value       string
	}
	var all []attachment
	for _, t := range r.all(tag) {
		for _, p := range where(t.policies, func(p valued) bool { return t == of || p.thing == of }) {
			all = append(all, attachment{t, p.thing, p.value})
		}
	}
	visible := where(all, func(a attachment) bool { return r.as.sees(a.tag) && r.as.sees(a.policy) })
	slices.SortFunc(visible, func(a, b attachment) int {
		return cmp.Or(byName(a.tag, b.tag), byName(a.policy, b.policy), cmp.Compare(a.value, b.value))
	})
	r.seen.note(len(visible) > 0, "attachment to a tag seen")
	r.seen.note(len(visible) < len(all), "attachment to a tag hidden")

	got := r.pages(document, harness.M{"name": of.name}, "tag { name } policy { name } value", len(visible))
	want := each(visible, func(a attachment) string { return strings.Join([]string{a.tag.name, a.policy.name, a.value}, " ") })
	r.agreeInOrder("the attachments of "+of.String(), rows(got, "tag.name", "policy.name", "value"), want)
}

func (r reader) noteTags(x *thing) {
	for _, l := range where(r.effectiveTags(x), func(l label) bool { return r.as.sees(l.tag) }) {
		r.seen.note(l.carrier == x, "tag direct")
		r.seen.note(l.carrier != x, "tag inherited")
		r.seen.note(l.carrier.kind == column, "tag on a column")
		r.seen.note(!r.as.sees(l.carrier), "tag's source hidden")
		r.seen.note(slices.ContainsFunc(x.labels(l.tag), func(above label) bool { return above.value != l.value }), "tag's value overridden")
		for _, p := range where(l.tag.policies, func(p valued) bool { return r.as.sees(p.thing) }) {
			r.seen.note(p.value == "", "policy through a tag for any value")
			r.seen.note(p.value != "" && p.value == l.value, "policy through a tag for one value")
			r.seen.note(!l.brings(p.thing), "policy for another value of a tag")
		}
	}
}
