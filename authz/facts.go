package authz

import (
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Kind is what a rule is about: a type of object in lower case, or one of those below.
type Kind string

// The kinds that are not objects.
const (
	Metalake Kind = "metalake"
	Policy   Kind = "policy"
	Tag      Kind = "tag"
	Role     Kind = "role"
	User     Kind = "user"

	// Protection is what hangs on the name of an object. It is judged by the facts about that object.
	Protection Kind = "protection"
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

	Own         Action = "OWN"
	Sync        Action = "SYNC"
	Apply       Action = "APPLY"
	Assign      Action = "ASSIGN"
	ReadMembers Action = "READ_MEMBERS"
	ReadGrants  Action = "READ_GRANTS"
	Enforce     Action = "ENFORCE"
	Evaluate    Action = "EVALUATE"
	Audit       Action = "AUDIT"
	Lift        Action = "LIFT"
	Bundle      Action = "BUNDLE"
)

// Operations are the actions that the schema calls object operations.
var Operations = []Action{
	Describe, Read, Write, Create, Alter, Rename, Drop, Govern,
	Compact, ExpireSnapshots, RemoveOrphanFiles, RewriteManifests,
}

var actions = slices.Concat(Operations, []Action{Own, Sync, Apply, Assign, ReadMembers, ReadGrants, Enforce, Evaluate, Audit, Lift, Bundle})

// Standing is a set of ways in which a caller is related to a target.
type Standing uint8

// The standings.
const (
	OwnsMetalake Standing = 1 << iota
	OwnsCatalog
	OwnsSchema // any at or above the target
	OwnsTarget
	Member
	Admin
	Self
	Enforcing // the target is an enforcing policy
)

// standings gives each standing by its name in the rule table, with the words for a refusal.
var standings = map[string]struct {
	standing Standing
	words    string
}{
	"-":         {0, ""},
	"M":         {OwnsMetalake, "owning the metalake"},
	"C":         {OwnsCatalog, "owning the catalog"},
	"S":         {OwnsSchema, "owning the schema"},
	"X":         {OwnsTarget, "owning it"},
	"member":    {Member, "being a member"},
	"admin":     {Admin, "being a service admin"},
	"self":      {Self, "being that user"},
	"enforcing": {Enforcing, "an enforcing policy"},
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
