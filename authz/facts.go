package authz

import (
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Kind is what a rule is about: a type of object in lower case, or one of those below.
type Kind string

// The kinds that are not objects.
const (
	Server   Kind = "server"
	Metalake Kind = "metalake"
	Policy   Kind = "policy"
	Tag      Kind = "tag"
	Role     Kind = "role"
	User     Kind = "user"

	// Protection is what hangs on the name of an object. It is judged by the facts about that object.
	Protection Kind = "protection"

	// Registry is Precept's record of an object, as opposed to the real object. It is judged by the facts about that object too.
	Registry Kind = "registry"
)

var objectKinds = func() map[catalog.ObjectType]Kind {
	kinds := map[catalog.ObjectType]Kind{}
	for _, objectType := range catalog.ObjectTypes() {
		kinds[objectType] = Kind(objectType.Noun())
	}
	return kinds
}()

// KindOf returns the kind of a type of object.
func KindOf(objectType catalog.ObjectType) Kind { return objectKinds[objectType] }

// An Action is something that a rule permits.
type Action string

// The actions. Those up to RewriteManifests are the schema's object operations.
const (
	Describe          Action = "DESCRIBE"
	Read              Action = "READ"
	Write             Action = "WRITE"
	Create            Action = "CREATE"
	Alter             Action = "ALTER"
	Rename            Action = "RENAME"
	Drop              Action = "DROP"
	Govern            Action = "GOVERN"
	Compact           Action = "COMPACT"
	ExpireSnapshots   Action = "EXPIRE_SNAPSHOTS"
	RemoveOrphanFiles Action = "REMOVE_ORPHAN_FILES"
	RewriteManifests  Action = "REWRITE_MANIFESTS"

	Own           Action = "OWN"
	Sync          Action = "SYNC"
	Apply         Action = "APPLY"
	Attach        Action = "ATTACH"
	Assign        Action = "ASSIGN"
	ReadMembers   Action = "READ_MEMBERS"
	ReadGrants    Action = "READ_GRANTS"
	GrantRegistry Action = "GRANT_REGISTRY"
	Evaluate      Action = "EVALUATE"
	Inspect       Action = "INSPECT"
	Audit         Action = "AUDIT"
	Impersonate   Action = "IMPERSONATE"
	Call          Action = "CALL"
	Lift          Action = "LIFT"
	Trust         Action = "TRUST"
	Relink        Action = "RELINK"
	Enforce       Action = "ENFORCE"
	Offboard      Action = "OFFBOARD"
	Backup        Action = "BACKUP"
)

// Operations are the actions that the schema calls object operations.
var Operations = []Action{
	Describe, Read, Write, Create, Alter, Rename, Drop, Govern,
	Compact, ExpireSnapshots, RemoveOrphanFiles, RewriteManifests,
}

var actions = slices.Concat(Operations, []Action{
	Own, Sync, Apply, Attach, Assign, ReadMembers, ReadGrants, GrantRegistry, Evaluate, Inspect, Audit,
	Impersonate, Call, Lift, Trust, Relink, Enforce, Offboard, Backup,
})

// Standing is a set of facts, other than privileges, about a caller and a target. rules.csv explains each.
type Standing uint32

// How the caller is related to the target.
const (
	OwnsMetalake Standing = 1 << iota
	OwnsCatalog
	OwnsSchema // any at or above the target
	OwnsTarget
	Member
	Admin
	Self
	Permitted // may do the same to the real object
	Registrar // may keep the registry of the whole metalake
	Grantee   // is granted a function itself, and not only what it lies in
	Enforcer  // has ENFORCE_POLICY on the metalake itself
	Delegated // may enforce on every object on which the action has an effect
)

// What the target is like. A caller cannot be given these, so a refusal does not suggest them.
const (
	Enforcing Standing = 1 << (16 + iota)
	Plain              // known not to be enforcing
	Unmirrored
	InCatalog

	traits = Enforcing | Plain | Unmirrored | InCatalog
)

// A namedStanding is a standing with its name in the rule table, and its words in a refusal.
type namedStanding struct {
	standing Standing
	name     string
	words    string
}

var standings = []namedStanding{
	{OwnsMetalake, "M", "owning the metalake"},
	{OwnsCatalog, "C", "owning the catalog"},
	{OwnsSchema, "S", "owning the schema"},
	{OwnsTarget, "X", "owning it"},
	{Member, "member", "being a member"},
	{Admin, "admin", "being a service admin"},
	{Self, "self", "being that user"},
	{Permitted, "permitted", "the same right on the object"},
	{Registrar, "registrar", "MANAGE_REGISTRY on the metalake"},
	{Grantee, "grantee", "a grant on that very function"},
	{Enforcer, "enforcer", "ENFORCE_POLICY on the metalake"},
	{Delegated, "delegated", "ENFORCE_POLICY wherever it has an effect"},
	{Enforcing, "enforcing", ""},
	{Plain, "plain", ""},
	{Unmirrored, "unmirrored", ""},
	{InCatalog, "in-catalog", ""},
}

// Facts are all that a decision depends on. They hold no names, so a decision about
// them never goes stale.
type Facts struct {
	Allowed  catalog.PrivilegeSet // by a role of the caller, on the target or above it
	Denied   catalog.PrivilegeSet // likewise
	Standing Standing
}

// Held returns the privileges that are allowed and not denied.
func (f Facts) Held() catalog.PrivilegeSet { return f.Allowed &^ f.Denied }
