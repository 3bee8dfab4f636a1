package foreign

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/formats/document"
)

// A tagCondition says that one attribute of a policy's tag equals a constant.
type tagCondition struct{ attribute, value string }

const quoted = `['"]([^'"\\]+)['"]`

// comparesAttribute matches the ways in which Ranger's scripts say that.
var comparesAttribute = regexp.MustCompile(`^\s*(?:ctx\.result\s*=\s*)?\(?\s*(?:` +
	`(?:TAG|tagAttr)\.(\w+)|(?:TAG|tagAttr)\[` + quoted + `\]|(?:tagAttr\.get|GET_TAG_ATTR)\(\s*` + quoted + `\s*\)|` +
	`ctx\.getAttributeValue\(\s*['"][^'"]+['"]\s*,\s*` + quoted + `\s*\))` +
	`\s*(?:===?\s*` + quoted + `|\.equals\(\s*` + quoted + `\s*\))\s*\)?\s*;?\s*$`)

// tagConditionOf returns the zero value unless that is the only condition of a policy or an item.
func tagConditionOf(v *document.Value) tagCondition {
	conditions := v.Get("conditions")
	if conditions == nil || len(conditions.Items) != 1 {
		return tagCondition{}
	}
	kind := textOf(conditions.Items[0].Get("type"))
	values := conditions.Items[0].Get("values")
	if kind != "expression" && kind != "_expression" || values == nil || len(values.Items) != 1 {
		return tagCondition{}
	}
	found := comparesAttribute.FindStringSubmatch(textOf(values.Items[0]))
	if found == nil {
		return tagCondition{}
	}
	return tagCondition{attribute: cmp.Or(found[1:5]...), value: cmp.Or(found[5:]...)}
}

// findTagCondition notes the condition of a tag policy, or else the one that all its items have.
func (r *ranger) findTagCondition(policy *mapping) {
	r.condition = tagCondition{}
	if policy.value.Get("resources").Get("tag") == nil {
		return
	}
	r.condition = tagConditionOf(policy.value)
	items := slices.Concat(policy.items("dataMaskPolicyItems"), policy.items("rowFilterPolicyItems"))
	if r.condition != (tagCondition{}) || len(items) == 0 {
		return
	}
	first := tagConditionOf(items[0])
	if !slices.ContainsFunc(items, func(item *document.Value) bool { return tagConditionOf(item) != first }) {
		r.condition = first
	}
}

// sharesTagCondition reports whether the conditions of a policy or an item are carried over by the attachment.
func (r *ranger) sharesTagCondition(m *mapping) bool {
	return m.has("conditions") && r.condition != tagCondition{} && tagConditionOf(m.value) == r.condition
}

func (r *ranger) attachForValue(m *mapping, policy *bundle.Policy) {
	if r.condition == (tagCondition{}) {
		return
	}
	for i := range policy.AttachedTags {
		policy.AttachedTags[i].Value = new(r.condition.value)
	}
	m.warn("conditions", "it holds where the tag has the value %.80q; give each assignment the value of its attribute %.80q",
		r.condition.value, r.condition.attribute)
}
