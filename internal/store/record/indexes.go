package record

import (
	"cmp"

	"github.com/precept-gql/precept/internal/catalog"
)

// SaveObject replaces before with after, and keeps every index of objects. Either may be nil.
func (b *Batch) SaveObject(before, after *catalog.Object) {
	b.reindex(objectIndexes(before), objectIndexes(after))
	moved := before == nil || after == nil || before.Place() != after.Place()
	if before != nil && moved {
		Delete(b, Object(before.Place()))
		Delete(b, Place(before.ID))
	}
	if after == nil {
		return
	}
	if before == nil {
		b.noteBirth(after)
	}
	place := after.Place()
	Put(b, Object(place), after)
	if moved {
		Put(b, Place(after.ID), &place)
	}
}

// indexes are the rows that point at something, with the id that each holds.
type indexes map[Key[catalog.ID]]catalog.ID

func (rows indexes) add(index Prefix[catalog.ID], id catalog.ID) { rows[index.entry(string(id))] = id }

func (b *Batch) reindex(stale, fresh indexes) {
	for key := range stale {
		if fresh[key] == "" {
			Delete(b, key)
		}
	}
	for key, id := range fresh {
		if stale[key] == "" {
			Put(b, key, &id)
		}
	}
}

func objectIndexes(object *catalog.Object) indexes {
	if object == nil {
		return nil
	}
	rows := indexes{Named.entry(NamePosition(object.Name, object.ID)): object.ID}
	rows.add(Owned(object.Owner), object.ID)
	if len(object.PartitionOf) > 0 {
		rows.add(Partitions, object.ID)
	}
	for _, policy := range object.Policies {
		rows.add(Attached(policy), object.ID)
	}
	for _, assignment := range object.Tags {
		rows.add(Tagged(assignment.Tag), object.ID)
	}
	return rows
}

// SaveColumns replaces a table's columns, and keeps the index of their tags. Either may be nil.
func (b *Batch) SaveColumns(table catalog.ID, before, after *catalog.Columns) {
	b.reindex(columnIndexes(table, before), columnIndexes(table, after))
	if after != nil {
		Put(b, Columns(table), after)
	} else if before != nil {
		Delete(b, Columns(table))
	}
}

func columnIndexes(table catalog.ID, columns *catalog.Columns) indexes {
	rows := indexes{}
	for _, column := range columns.All() {
		for _, assignment := range column.Tags {
			rows.add(Tagged(assignment.Tag), column.IDWithin(table))
		}
	}
	return rows
}

// SavePolicy replaces before with after, and keeps the index of global policies. Either may be nil.
func (b *Batch) SavePolicy(before, after *catalog.Policy) {
	b.reindex(policyIndexes(before), policyIndexes(after))
	Policies.replace(b, before, after, func(p *catalog.Policy) (catalog.ID, string) { return p.ID, p.Name })
}

func policyIndexes(policy *catalog.Policy) indexes {
	if policy == nil || !policy.Global {
		return nil
	}
	return indexes{Global.member(string(policy.ID)): policy.ID}
}

// SaveTag replaces before with after, and keeps the index of its policies. Either may be nil.
func (b *Batch) SaveTag(before, after *catalog.Tag) {
	b.reindex(tagIndexes(before), tagIndexes(after))
	Tags.replace(b, before, after, func(t *catalog.Tag) (catalog.ID, string) { return t.ID, t.Name })
}

func tagIndexes(tag *catalog.Tag) indexes {
	if tag == nil {
		return nil
	}
	rows := indexes{}
	for _, attachment := range tag.Attachments {
		rows.add(AttachedTags(attachment.Policy), tag.ID)
	}
	return rows
}

// SaveRole replaces before with after. Either may be nil.
func (b *Batch) SaveRole(before, after *catalog.Role) {
	Roles.replace(b, before, after, func(r *catalog.Role) (catalog.ID, string) { return r.ID, r.Name })
}

// replace writes or removes a thing, and moves or frees its name. Either side may be nil.
func (d Directory[V]) replace(b *Batch, before, after *V, identify func(*V) (id catalog.ID, name string)) {
	names := func(thing *V) indexes {
		if thing == nil {
			return nil
		}
		id, name := identify(thing)
		return indexes{d.Name(name): id}
	}
	b.reindex(names(before), names(after))
	id, _ := identify(cmp.Or(after, before))
	if after == nil {
		Delete(b, d.Key(id))
	} else {
		Put(b, d.Key(id), after)
	}
}

// SaveGrant writes a grant under its role and its securable, or removes one that is empty.
func (b *Batch) SaveGrant(grant catalog.Grant) {
	// Readers cache the grants of a small role together, and those of a large one each by itself.
	b.touch(string(Grants(grant.Role)))
	for _, key := range []Key[catalog.Grant]{Grant(grant.Role, grant.On), Granted(grant.On).entry(string(grant.Role))} {
		if grant.Allowed|grant.Denied == 0 {
			Delete(b, key)
		} else {
			Put(b, key, &grant)
		}
	}
}

// AddMember makes a principal a member of a role, or changes when that ends.
func (b *Batch) AddMember(role catalog.ID, member catalog.Member) {
	Put(b, Member(role, member.Principal), &member)
	Put(b, Memberships(member.Principal).member(string(role)), &catalog.Membership{Role: role, ExpiresAt: member.ExpiresAt})
	b.touch(string(AllMemberships))
}

// RemoveMember ends a membership.
func (b *Batch) RemoveMember(role catalog.ID, member catalog.Principal) {
	Delete(b, Member(role, member))
	Delete(b, Memberships(member).member(string(role)))
	b.touch(string(AllMemberships))
}

// SaveUser writes what is stored about a user.
func (b *Batch) SaveUser(user *catalog.User) {
	Put(b, User(user.Name), user)
	b.touch(string(Users))
}

// RemoveUser deletes what is stored about a user.
func (b *Batch) RemoveUser(name string) {
	Delete(b, User(name))
	b.touch(string(Users))
}
