// Package record is the stored format: the rows that a metalake is made of, their
// keys, and the indexes that a change must keep.
//
// A value is JSON. A key is a table's name and some parts, joined by a control
// character that no name holds. Rows refer to ids, so that a rename writes little.
// Changing anything here changes store.Format.
package record

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

const sep = "\x1f"

// A Key is the key of a row whose value is a V.
type Key[V any] struct {
	Text string

	// cachedAs is the key or prefix under which readers cache the row; empty if they do not.
	cachedAs string
}

// A Prefix starts the keys of some rows whose values are Vs.
type Prefix[V any] string

// row is the key of a row that is cached by itself.
func (p Prefix[V]) row(rest string) Key[V] {
	text := string(p) + rest
	return Key[V]{text, text}
}

// member is the key of a row that is cached with all the others under its prefix.
func (p Prefix[V]) member(rest string) Key[V] { return Key[V]{string(p) + rest, string(p)} }

// entry is the key of a row that is never cached.
func (p Prefix[V]) entry(rest string) Key[V] { return Key[V]{Text: string(p) + rest} }

func prefix[V any, S ~string](table string, part S) Prefix[V] {
	return Prefix[V](table + sep + string(part) + sep)
}

// principalPart quotes the name, since a token may assert one that holds anything.
func principalPart(p catalog.Principal) string { return string(p.Type) + strconv.Quote(p.Name) }

func numberPart[N int | int64](n N) string { return fmt.Sprintf("%019d", n) }

// Metalake is the key of the metalake's own record.
func Metalake() Key[catalog.Metalake] { return Prefix[catalog.Metalake]("metalake").row("") }

// Children starts the objects directly below a container or the metalake, by name.
func Children(parent catalog.ID) Prefix[catalog.Object] {
	return prefix[catalog.Object]("object", parent)
}

// Object is the key of the object that stands at a place.
func Object(place catalog.Place) Key[catalog.Object] {
	text := "object" + sep + string(place.Parent) + sep + place.Name + sep + place.Namespace
	return Key[catalog.Object]{text, text}
}

// Sibling returns what follows Children in the key of an object, and so orders it among its siblings.
func Sibling(place catalog.Place) string { return place.Name + sep + place.Namespace }

// Child is the key of the object at a position that Sibling gave.
func Child(parent catalog.ID, position string) Key[catalog.Object] {
	return Children(parent).row(position)
}

// Place is the key that finds an object by id.
func Place(object catalog.ID) Key[catalog.Place] {
	return Prefix[catalog.Place]("place" + sep).row(string(object))
}

// Columns is the key of a table's or view's columns.
func Columns(object catalog.ID) Key[catalog.Columns] {
	return Prefix[catalog.Columns]("columns" + sep).row(string(object))
}

// Named indexes every object by its own folded name.
const Named Prefix[catalog.ID] = "named" + sep

// NamePosition returns what follows Named in the key for an object.
func NamePosition(name string, object catalog.ID) string {
	return catalog.Fold(name) + sep + string(object)
}

// Partitions indexes the tables that are a partition of another, by id.
const Partitions Prefix[catalog.ID] = "partition" + sep

// Owned indexes the objects that a principal owns.
func Owned(owner catalog.Principal) Prefix[catalog.ID] {
	return prefix[catalog.ID]("owned", principalPart(owner))
}

// AllOwned starts the Owned of every principal.
const AllOwned Prefix[catalog.ID] = "owned" + sep

// PastOwner returns a position in AllOwned that comes after all of an owner's.
func PastOwner(owner catalog.Principal) string { return principalPart(owner) + sep + "~" }

// A Directory keeps things that have an id and a name that is unique in the metalake.
type Directory[V any] string

// The directories.
const (
	Policies Directory[catalog.Policy] = "policy"
	Tags     Directory[catalog.Tag]    = "tag"
	Roles    Directory[catalog.Role]   = "role"
)

// Key is the key of the thing itself.
func (d Directory[V]) Key(id catalog.ID) Key[V] {
	text := string(d) + sep + string(id)
	return Key[V]{text, text}
}

// All starts the things themselves, by id.
func (d Directory[V]) All() Prefix[V] { return Prefix[V](d + sep) }

// Names indexes the things by folded name.
func (d Directory[V]) Names() Prefix[catalog.ID] { return Prefix[catalog.ID](d + "-name" + sep) }

// Name is the key that finds a thing by name.
func (d Directory[V]) Name(name string) Key[catalog.ID] { return d.Names().row(catalog.Fold(name)) }

// Global indexes the global policies.
const Global Prefix[catalog.ID] = "global" + sep

// Versions starts a policy's versions, oldest first.
func Versions(policy catalog.ID) Prefix[catalog.PolicyVersion] {
	return prefix[catalog.PolicyVersion]("version", policy)
}

// Version is the key of one version of a policy.
func Version(policy catalog.ID, version int) Key[catalog.PolicyVersion] {
	return Versions(policy).entry(numberPart(version))
}

// Attached indexes the objects that list a policy, by id.
func Attached(policy catalog.ID) Prefix[catalog.ID] { return prefix[catalog.ID]("attached", policy) }

// AttachedTags indexes the tags that list a policy, by id.
func AttachedTags(policy catalog.ID) Prefix[catalog.ID] {
	return prefix[catalog.ID]("attached-tag", policy)
}

// Tagged indexes the objects and columns that carry a tag, by id.
func Tagged(tag catalog.ID) Prefix[catalog.ID] { return prefix[catalog.ID]("tagged", tag) }

// Grants starts a role's grants.
func Grants(role catalog.ID) Prefix[catalog.Grant] { return prefix[catalog.Grant]("grant", role) }

// Grant is the key of what one role has on one securable.
func Grant(role, on catalog.ID) Key[catalog.Grant] { return Grants(role).row(string(on)) }

// Granted indexes the grants on a securable, with a copy of each.
func Granted(on catalog.ID) Prefix[catalog.Grant] { return prefix[catalog.Grant]("granted", on) }

// Members starts a role's members, by name whatever the letter case.
func Members(role catalog.ID) Prefix[catalog.Member] {
	return prefix[catalog.Member]("member", role)
}

// MemberPosition returns what follows Members in the key of a member.
func MemberPosition(member catalog.Principal) string {
	return catalog.Fold(member.Name) + sep + principalPart(member)
}

// Member is the key of one member of a role.
func Member(role catalog.ID, member catalog.Principal) Key[catalog.Member] {
	return Members(role).entry(MemberPosition(member))
}

// Memberships indexes the roles that a principal is a member of.
func Memberships(member catalog.Principal) Prefix[catalog.Membership] {
	return prefix[catalog.Membership]("membership", principalPart(member))
}

// AllMemberships starts the Memberships of every principal, which are also cached together.
const AllMemberships Prefix[catalog.Membership] = "membership" + sep

// PrincipalAt returns the principal of a position after AllMemberships or AllOwned.
func PrincipalAt(position string) (catalog.Principal, error) {
	part, _, _ := strings.Cut(position, sep)
	principalType, quoted, _ := strings.Cut(part, `"`)
	name, err := strconv.Unquote(`"` + quoted)
	return catalog.Principal{Type: catalog.PrincipalType(principalType), Name: name}, err
}

// User is the key of what is stored about a user.
func User(name string) Key[catalog.User] {
	return Users.row(UserPosition(name))
}

// Users holds what is stored about each user. Their names are also cached together.
const Users Prefix[catalog.User] = "user" + sep

// UserPosition is where a user stands among Users.
func UserPosition(name string) string { return strconv.Quote(name) }

// Change is the key of the record of a revision.
func Change(revision int64) Key[ChangeHeader] {
	return Prefix[ChangeHeader]("change" + sep).entry(numberPart(revision))
}

// Item is the key of one item of a change. They count from 0.
func Item(revision int64, index int) Key[catalog.ChangedItem] {
	return prefix[catalog.ChangedItem]("item", numberPart(revision)).entry(numberPart(index))
}

// Tombstones starts the deletions whose leftovers are still to be swept.
const Tombstones Prefix[Tombstone] = "tombstone" + sep
