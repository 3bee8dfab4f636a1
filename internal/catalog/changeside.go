package catalog

import (
	"encoding/json"
	"slices"
)

// A side is the Before or After of a ChangedItem, by member. It is nil if the item has none.
type side map[string]JSON

func sideOf(text JSON) side {
	var members side
	if json.Unmarshal([]byte(text), &members) != nil {
		return nil
	}
	return members
}

func (s side) encode() JSON {
	if s == nil {
		return ""
	}
	return mustEncode(s)
}

// entries returns nothing for a member that is no list.
func (s side) entries(key string) (list []JSON) {
	if json.Unmarshal([]byte(s[key]), &list) != nil {
		return nil
	}
	return list
}

// A listEntry is an entry of any list of a side.
type listEntry struct {
	Member            // of a role; also the name of a policy, a tag or a column
	Value     *string // of a tag
	Policy    string  // on a tag
	On        Securable
	Privilege Privilege
	Effect    Effect
}

func entryOf(text JSON) (entry listEntry) {
	if json.Unmarshal([]byte(text), &entry.Name) != nil {
		_ = json.Unmarshal([]byte(text), &entry) // what is neither stays empty
	}
	return entry
}

// linkLists are the lists whose entries name another securable.
var linkLists = map[string]func(listEntry) Securable{
	"policies":         func(e listEntry) Securable { return Securable{PolicySecurable, e.Name} },
	"attachedPolicies": func(e listEntry) Securable { return Securable{PolicySecurable, e.Policy} },
	"tags":             func(e listEntry) Securable { return Securable{TagSecurable, e.Name} },
	"grants":           func(e listEntry) Securable { return e.On },
}

// onlyIn returns the entries of a list that another lacks.
func onlyIn(these, others []JSON) []JSON {
	isOther := make(map[JSON]bool, len(others))
	for _, entry := range others {
		isOther[entry] = true
	}
	return slices.DeleteFunc(append([]JSON{}, these...), func(entry JSON) bool { return isOther[entry] })
}

// Named returns what came to or left the thing, by name alone. It is for an item without Links.
func (i ChangedItem) Named() (named []Securable) {
	before := sideOf(i.Before)
	after := sideOf(i.After)
	for key, securableOf := range linkLists {
		was := before.entries(key)
		is := after.entries(key)
		for _, entry := range append(onlyIn(was, is), onlyIn(is, was)...) {
			named = append(named, securableOf(entryOf(entry)))
		}
	}
	return named
}

// Narrowed returns the item with only those policies, tags and grants that came or left, and that shows passes.
// Its reader may not know the others. It also leaves out some members.
func (i ChangedItem) Narrowed(shows func(Securable) bool, leftOut ...string) ChangedItem {
	before := sideOf(i.Before)
	after := sideOf(i.After)
	for key, securableOf := range linkLists {
		was := before.entries(key)
		is := after.entries(key)
		hidden := func(entry JSON) bool { return !shows(securableOf(entryOf(entry))) }
		if was != nil {
			before[key] = mustEncode(slices.DeleteFunc(onlyIn(was, is), hidden))
		}
		if is != nil {
			after[key] = mustEncode(slices.DeleteFunc(onlyIn(is, was), hidden))
		}
	}
	for _, key := range leftOut {
		delete(before, key)
		delete(after, key)
	}
	i.Before = before.encode()
	i.After = after.encode()
	return i
}
