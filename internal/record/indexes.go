package record

import (
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// SaveObject replaces before with after, and keeps every index of objects. Either may be nil.
func (b *Batch) SaveObject(before, after *catalog.Object) {
	stale, fresh := objectIndexes(before), objectIndexes(after)
	for key := range stale {
		if !fresh[key] {
			Delete(b, key)
		}
	}
	for key := range fresh {
		if !stale[key] {
			Put(b, key, &after.ID)
		}
	}
	moved := before == nil || after == nil || before.Place() != after.Place()
	if before != nil && moved {
		Delete(b, Object(before.Place()))
		Delete(b, Place(before.ID))
	}
	if after == nil {
		return
	}
	place := after.Place()
	Put(b, Object(place), after)
	if moved {
		Put(b, Place(after.ID), &place)
	}
}

// objectIndexes returns the keys of the rows that point at an object.
func objectIndexes(object *catalog.Object) map[Key[catalog.ID]]bool {
	if object == nil {
		return nil
	}
	id := string(object.ID)
	keys := map[Key[catalog.ID]]bool{
		Named.entry(NamePosition(object.Name, object.ID)): true,
		Owned(object.Owner).entry(id):                     true,
	}
	for _, policy := range object.Policies {
		keys[Attached(policy).entry(id)] = true
	}
	return keys
}

// Save writes a thing, and moves its name if that changed. oldName is empty for a new one.
func (d Directory[V]) Save(b *Batch, id catalog.ID, oldName, name string, value *V) {
	Put(b, d.Key(id), value)
	if catalog.Fold(oldName) == catalog.Fold(name) {
		return
	}
	if oldName != "" {
		Delete(b, d.Name(oldName))
	}
	Put(b, d.Name(name), &id)
}

// Remove deletes a thing and frees its name.
func (d Directory[V]) Remove(b *Batch, id catalog.ID, name string) {
	Delete(b, d.Key(id))
	Delete(b, d.Name(name))
}

// SaveGrant writes a grant under its role and its securable, or removes one that is empty.
func (b *Batch) SaveGrant(grant catalog.Grant) {
	for _, key := range []Key[catalog.Grant]{Grant(grant.Role, grant.On), Granted(grant.On).entry(string(grant.Role))} {
		if grant.Allowed|grant.Denied == 0 {
			Delete(b, key)
		} else {
			Put(b, key, &grant)
		}
	}
}

// AddMember makes a principal a member of a role.
func (b *Batch) AddMember(role catalog.ID, member catalog.Principal) {
	Put(b, Member(role, member), &member)
	Put(b, Memberships(member).member(string(role)), &role)
}

// RemoveMember ends a membership.
func (b *Batch) RemoveMember(role catalog.ID, member catalog.Principal) {
	Delete(b, Member(role, member))
	Delete(b, Memberships(member).member(string(role)))
}

// Without returns the ids other than one, in a new slice.
func Without(ids []catalog.ID, id catalog.ID) []catalog.ID {
	return slices.DeleteFunc(slices.Clone(ids), func(other catalog.ID) bool { return other == id })
}
