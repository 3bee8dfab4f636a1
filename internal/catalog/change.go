package catalog

import (
	"encoding/json"
	"slices"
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
}

// WithoutKept returns the item without the policies and tags that are listed both before and after, which its reader may not know.
func (i ChangedItem) WithoutKept() ChangedItem {
	for _, key := range []string{"policies", "tags", "attachedPolicies"} {
		var before, after map[string][]JSON
		isList := json.Unmarshal([]byte(i.Before), &before) == nil && json.Unmarshal([]byte(i.After), &after) == nil
		if !isList || before[key] == nil {
			continue
		}
		only := func(these, others []JSON) JSON {
			kept := func(entry JSON) bool { return slices.Contains(others, entry) }
			return mustEncode(map[string][]JSON{key: slices.DeleteFunc(slices.Clone(these), kept)})
		}
		i.Before = only(before[key], after[key])
		i.After = only(after[key], before[key])
	}
	return i
}
