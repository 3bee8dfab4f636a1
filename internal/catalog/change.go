package catalog

import (
	"time"
)

// A Change is the record of one revision. Its items are records of their own, as
// together they can outgrow one document.
type Change struct {
	Revision int64     `json:"revision"`
	Time     time.Time `json:"time"`
	Author   string    `json:"author"`
	Mutation string    `json:"mutation"`
	Reason   *string   `json:"reason,omitempty"`
	Items    int       `json:"items"`
}

// A ChangeAction is what a change did to an item.
type ChangeAction string

// What a change can do to an item.
const (
	Created ChangeAction = "CREATE"
	Updated ChangeAction = "UPDATE"
	Deleted ChangeAction = "DELETE"
)

// A ChangedKind is the kind of thing that changed.
type ChangedKind string

// The kinds of thing that change.
const (
	MetalakeChanged ChangedKind = "METALAKE"
	ObjectChanged   ChangedKind = "OBJECT"
	PolicyChanged   ChangedKind = "POLICY"
	TagChanged      ChangedKind = "TAG"
	RoleChanged     ChangedKind = "ROLE"
	UserChanged     ChangedKind = "USER"
)

// A ChangedItem is one thing that a change created, updated or deleted. Before and
// After are for people to read, and their members are named like the schema's fields.
type ChangedItem struct {
	Action     ChangeAction `json:"action"`
	Kind       ChangedKind  `json:"kind"`
	ObjectType *ObjectType  `json:"objectType,omitempty"`
	ItemID     ID           `json:"itemId,omitempty"`
	Name       string       `json:"name"`
	Before     JSON         `json:"before,omitempty"`
	After      JSON         `json:"after,omitempty"`

	// Links are the policies, tags and securables that came to or left the thing, under their names of that time.
	Links []Link `json:"links,omitempty"`
}

// A Link gives the id of something that an item names.
type Link struct {
	Securable
	ID ID `json:"id"`
}

// MayBringAName reports whether the item could have given an object or a column the name that it has.
func (i ChangedItem) MayBringAName() bool {
	return i.Kind == ObjectChanged && i.Action != Deleted && i.Links == nil
}

// ThingID returns the id under which the thing is stored. It is empty for a user.
func (i ChangedItem) ThingID() ID {
	if i.Kind != PolicyChanged {
		return i.ItemID
	}
	_, id, _ := ParsePolicyKey(string(i.ItemID))
	return id
}
