package foreign

import (
	"maps"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/document"
)

// GravitinoTypes returns the types of policy that Gravitino knows.
func GravitinoTypes() []catalog.PolicyType {
	var types []catalog.PolicyType
	for _, name := range slices.Sorted(maps.Keys(gravitinoTypes)) {
		types = append(types, catalog.PolicyType(name))
	}
	return types
}

// A GravitinoUpdate is what a list of updates comes to. A member that is nil stays as it is.
type GravitinoUpdate struct {
	NewName *string
	Comment **string // points to nil to clear the comment
	Content *catalog.PolicyContent
}

// GravitinoUpdates reads the body of a request to alter a policy. The last update of each kind
// wins, but the earlier ones must be valid too.
func GravitinoUpdates(body *document.Value) (GravitinoUpdate, []document.Remark) {
	return gravitinoUpdates(body, "policy")
}

func gravitinoUpdates(body *document.Value, noun string) (update GravitinoUpdate, problems []document.Remark) {
	var found report
	m := found.open(body, "the body", "")
	m.need("updates")
	for _, item := range m.children("updates") {
		kind := item.required("@type")
		switch kind {
		case "rename":
			update.NewName = new(item.required("newName"))
			err := catalog.CheckName(noun, *update.NewName)
			if err != nil && *update.NewName != "" {
				item.refuse("newName", "%v", err)
			}
		case "updateComment":
			update.Comment = new(item.optional("newComment"))
		case "updateContent":
			update.replaceContent(item)
			if noun != "policy" {
				item.refuse("@type", "a %s has no content", noun)
			}
		case "": // which has been refused
			continue
		default:
			item.refuse("@type", "@type is %.80q; use rename, updateComment or, for a policy, updateContent", kind)
			continue
		}
		item.close()
	}
	m.close()
	return update, byLine(found.problems)
}

func (u *GravitinoUpdate) replaceContent(item *mapping) {
	known := len(item.report.problems)
	content := typedContent(item, "newContent")
	if content == nil || len(item.report.problems) > known {
		return
	}
	if err := content.Normalize(); err != nil {
		item.refuse("newContent", "%v", err)
	} else if u.Content != nil && u.Content.Body().PolicyType() != content.Body().PolicyType() {
		item.refuse("policyType", "the updates state different types, but a policy's type never changes; state the one that it has")
	}
	u.Content = content
}

// GravitinoEnable reads the body of a request to enable a policy. One that does not say so disables it.
func GravitinoEnable(body *document.Value) (enable bool, problems []document.Remark) {
	var found report
	m := found.open(body, "the body", "")
	enable = m.flag("enable", false)
	m.close()
	return enable, byLine(found.problems)
}

// A GravitinoAssociation names policies to attach to an object and to detach from it.
type GravitinoAssociation struct{ Add, Remove []string }

// GravitinoAssociations reads the body of a request to attach and detach policies.
func GravitinoAssociations(body *document.Value) (association GravitinoAssociation, problems []document.Remark) {
	var found report
	m := found.open(body, "the body", "")
	association = GravitinoAssociation{Add: m.texts("policiesToAdd"), Remove: m.texts("policiesToRemove")}
	if !m.has("policiesToAdd") && !m.has("policiesToRemove") {
		m.refuse("", "policiesToAdd and policiesToRemove are both missing; give at least one")
	}
	m.close()
	return association, byLine(found.problems)
}
