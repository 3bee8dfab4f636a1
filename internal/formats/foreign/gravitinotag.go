package foreign

import (
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/formats/document"
)

// GravitinoNewTag reads the body of a request to create a tag.
func GravitinoNewTag(body *document.Value) (tag bundle.Tag, problems []document.Remark) {
	var found report
	m := found.open(body, "the body", "")
	tag = bundle.Tag{Name: m.required("name"), Comment: m.optional("comment")}
	m.forbid("properties", "a tag has none here, so put them in its comment")
	m.forbid("allowedValues", "a tag takes any value here")
	m.close()
	return tag, byLine(found.problems)
}

// GravitinoTagUpdates reads the body of a request to alter a tag.
func GravitinoTagUpdates(body *document.Value) (GravitinoUpdate, []document.Remark) {
	return gravitinoUpdates(body, "tag")
}

// A GravitinoTagAssociation names tags to put on an object, and to take off it.
type GravitinoTagAssociation struct {
	Add    []bundle.TagTarget
	Remove []string
}

// GravitinoTagAssociations reads the body of a request to assign and remove tags. Each is a name, or a name and a value.
func GravitinoTagAssociations(body *document.Value) (association GravitinoTagAssociation, problems []document.Remark) {
	var found report
	m := found.open(body, "the body", "")
	association.Add = tagTargets(m, "tagsToAdd")
	for _, removed := range tagTargets(m, "tagsToRemove") {
		if removed.Value != nil {
			m.refuse("tagsToRemove", "an object has one value of a tag here; remove %.300q without a value, or add it with another", removed.Tag)
		}
		association.Remove = append(association.Remove, removed.Tag)
	}
	m.close()
	return association, byLine(found.problems)
}

func tagTargets(m *mapping, key string) (targets []bundle.TagTarget) {
	for _, item := range m.items(key) {
		if item.Kind == document.String {
			targets = append(targets, bundle.TagTarget{Tag: item.Text})
			continue
		}
		pair := m.report.open(item, "each of "+key, "")
		targets = append(targets, bundle.TagTarget{Tag: pair.required("name"), Value: pair.optional("value")})
		pair.close()
	}
	return targets
}

// GravitinoSelector reads the body of a request to attach a policy to a tag. It returns nil for any value.
func GravitinoSelector(body *document.Value) (value *string, problems []document.Remark) {
	var found report
	m := found.open(body, "the body", "")
	if m.has("selector") {
		selector := m.child("selector")
		forOneValue := choice(selector, "type", selector.required("type"), map[string]bool{"TAG_VALUE": true, "ALL_VALUES": false})
		if forOneValue {
			value = new(selector.required("value"))
		}
		selector.close()
	}
	m.close()
	return value, byLine(found.problems)
}
