// Package bundle is the format in which a metalake's tags, policies and roles are kept as
// code: its types, its shape, and how it is written.
package bundle

import "github.com/precept-gql/precept/internal/catalog"

// Version is the version of the format.
const Version = 1

// A Bundle is a state for a metalake to reach: the tags, policies and roles that it should have.
// Applying one changes only what differs, so applying it again changes nothing. In its entries,
// a nil owner or list stays as it is, while an empty list removes what is there.
type Bundle struct {
	Version  int       `json:"version"`
	Tags     []*Tag    `json:"tags"`
	Policies []*Policy `json:"policies"`
	Roles    []*Role   `json:"roles"`
}

// A Tag is a tag, with the objects and columns that carry it. One that has just a
// name is created if it is missing, and otherwise stays as it is.
type Tag struct {
	Name            string             `json:"name"`
	Comment         *string            `json:"comment,omitempty"`
	Owner           *catalog.Principal `json:"owner,omitempty"`
	AttachedObjects []Assignment       `json:"attachedObjects,omitzero"`
}

// OnlyNamed reports whether the entry has just a name.
func (t *Tag) OnlyNamed() bool { return t.Comment == nil && t.Owner == nil && t.AttachedObjects == nil }

// An Object names a registered object or column.
type Object struct {
	Type     catalog.ObjectType `json:"type"`
	FullName string             `json:"fullName"`
}

// An Assignment is an object that carries a tag.
type Assignment struct {
	Object
	Value *string `json:"value,omitempty"`
}

// A Policy is a policy, with what it is attached to.
type Policy struct {
	catalog.Definition
	Owner           *catalog.Principal `json:"owner,omitempty"`
	AttachedObjects []Object           `json:"attachedObjects,omitzero"`
	AttachedTags    []TagTarget        `json:"attachedTags,omitzero"`
}

// A TagTarget is a tag that a policy is attached to, for one value or for any.
type TagTarget struct {
	Tag   string  `json:"tag"`
	Value *string `json:"value,omitempty"`
}

// A Role is a role, with its members and grants.
type Role struct {
	Name    string             `json:"name"`
	Comment *string            `json:"comment,omitempty"`
	Owner   *catalog.Principal `json:"owner,omitempty"`
	Members []catalog.Member   `json:"members,omitzero"`
	Grants  []Grant            `json:"grants,omitzero"`
}

// A Grant allows or denies privileges on one securable.
type Grant struct {
	On         Securable           `json:"on"`
	Privileges []catalog.Privilege `json:"privileges"`
	Effect     catalog.Effect      `json:"effect"`
}

// A Securable names what a grant is on. The metalake has no name.
type Securable struct {
	Type catalog.SecurableType `json:"type"`
	Name *string               `json:"name,omitempty"`
}

// A ListMode says what the lists in a bundle's entries stand for.
type ListMode string

// The list modes.
const (
	Replace ListMode = "REPLACE"
	Add     ListMode = "ADD"
	Remove  ListMode = "REMOVE"
)
