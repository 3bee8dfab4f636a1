package model

import (
	"maps"
	"slices"

	"github.com/precept-gql/precept/test/support/harness"
)

type (
	privilege string
	effect    string
	operation string
)

const (
	allow effect = "ALLOW"
	deny  effect = "DENY"
)

// leafPrivileges are those that create, read, write and alter each type of object in a schema.
// No privilege alters a model.
var leafPrivileges = map[kind]struct{ create, read, write, alter privilege }{
	table:    {"CREATE_TABLE", "SELECT_TABLE", "MODIFY_TABLE", "MODIFY_TABLE"},
	view:     {"CREATE_VIEW", "SELECT_VIEW", "ALTER_VIEW", "ALTER_VIEW"},
	fileset:  {"CREATE_FILESET", "READ_FILESET", "WRITE_FILESET", "WRITE_FILESET"},
	topic:    {"CREATE_TOPIC", "CONSUME_TOPIC", "PRODUCE_TOPIC", "PRODUCE_TOPIC"},
	mlModel:  {"REGISTER_MODEL", "USE_MODEL", "LINK_MODEL_VERSION", ""},
	function: {"REGISTER_FUNCTION", "EXECUTE_FUNCTION", "MODIFY_FUNCTION", "MODIFY_FUNCTION"},
}

// grantableOn lists where each privilege can be granted, besides the metalake.
var grantableOn = func() map[privilege][]kind {
	on := map[privilege][]kind{
		"CREATE_CATALOG": nil, "CREATE_POLICY": nil, "CREATE_TAG": nil, "CREATE_ROLE": nil,
		"VIEW_AUDIT": nil, "ENFORCE_POLICY": nil, "EVALUATE_ACCESS": nil, "IMPERSONATE_USER": nil,
		"APPLY_POLICY": {policy}, "VIEW_POLICY": {policy}, "APPLY_TAG": {tag}, "VIEW_TAG": {tag},
		"USE_CATALOG": {catalog}, "MANAGE_REGISTRY": {catalog},
		"USE_SCHEMA": {catalog, schema}, "CREATE_SCHEMA": {catalog, schema},
		"MAINTAIN_TABLE": {catalog, schema, table},
		"MANAGE_GRANTS":  carrierKinds,
	}
	for k, p := range leafPrivileges {
		on[p.create] = []kind{catalog, schema}
		on[p.read] = []kind{catalog, schema, k}
		on[p.write] = []kind{catalog, schema, k}
	}
	return on
}()

var privileges = slices.Sorted(maps.Keys(grantableOn))

func (p privilege) fits(k kind) bool { return k == metalake || slices.Contains(grantableOn[p], k) }

// privilege returns the one that is named for a verb and this kind, such as APPLY_TAG.
func (k kind) privilege(verb string) privilege { return privilege(verb + "_" + string(k)) }

// A user is a name and the groups that its token asserts.
type user struct {
	name   string
	groups []string
}

// A subject is a user in a world. Its methods are the rules.
type subject struct {
	*world
	user
}

func (s subject) is(p principal) bool {
	groups := slices.Concat([]string{"public"}, s.groups, s.stored[s.name])
	return p == principal(s.name) || slices.ContainsFunc(groups, func(group string) bool { return p == principal("@"+group) })
}

func (s subject) holds(r *thing) bool { return slices.ContainsFunc(r.members, s.is) }

func (s subject) owns(x *thing) bool { return s.is(x.owner) }

func (s subject) ownsAbove(x *thing, kinds ...kind) bool {
	return slices.ContainsFunc(x.lineage(), func(y *thing) bool { return slices.Contains(kinds, y.kind) && s.owns(y) })
}

// granted reports whether a role of the subject has the privilege with this effect, on x or above it.
func (s subject) granted(e effect, p privilege, x *thing) bool {
	for _, r := range s.things {
		if r.kind != role || !s.holds(r) {
			continue
		}
		for y := x; y != nil; y = y.parent {
			if r.grants[grant{y, p}] == e {
				return true
			}
		}
	}
	return false
}

func (s subject) has(p privilege, x *thing) bool {
	return s.granted(allow, p, x) && !s.granted(deny, p, x)
}

func (s subject) top(x *thing) bool { return s.ownsAbove(x, metalake, catalog) }

func (s subject) gate(x *thing, e bool) bool {
	return s.top(x) || s.has("USE_CATALOG", x) && (s.ownsAbove(x, schema) || s.has("USE_SCHEMA", x) && e)
}

// operations returns what the subject may do to an object, by name.
func (s subject) operations(x *thing) []operation {
	x = x.judgedAs()
	var operations []operation
	permit := func(permitted bool, these ...operation) {
		if permitted {
			operations = append(operations, these...)
		}
	}
	by := func(p privilege) bool { return s.gate(x, s.owns(x) || s.has(p, x)) }
	switch x.kind {
	case catalog:
		permit(s.top(x) || s.has("USE_CATALOG", x), "READ")
		permit(s.top(x), "WRITE", "ALTER", "RENAME", "DROP")
		permit(s.top(x) || s.has("USE_CATALOG", x) && s.has("MANAGE_GRANTS", x), "GOVERN")
	case schema:
		permit(s.gate(x, true), "READ")
		permit(s.gate(x, false), "WRITE", "ALTER", "RENAME", "DROP")
		permit(by("MANAGE_GRANTS"), "GOVERN")
	default:
		permit(by(leafPrivileges[x.kind].read), "READ")
		permit(by(leafPrivileges[x.kind].write), "WRITE")
		permit(by(leafPrivileges[x.kind].alter), "ALTER")
		permit(s.gate(x, s.owns(x)), "RENAME", "DROP")
		permit(by("MANAGE_GRANTS"), "GOVERN")
		permit((x.kind == table || x.kind == view) && by("MAINTAIN_TABLE"), "COMPACT", "EXPIRE_SNAPSHOTS", "REMOVE_ORPHAN_FILES", "REWRITE_MANIFESTS")
	}
	permit(operations != nil || s.has("MANAGE_REGISTRY", x) || s.has("VIEW_AUDIT", x), "DESCRIBE")
	permit(s.creates(x), "CREATE")
	slices.Sort(operations)
	return operations
}

func (s subject) may(o operation, x *thing) bool { return slices.Contains(s.operations(x), o) }

func (s subject) creates(x *thing) bool {
	switch x.kind {
	case policy, tag, role, catalog:
		return s.owns(s.lake) || s.has(x.kind.privilege("CREATE"), x)
	case schema:
		return s.top(x) || s.has("USE_CATALOG", x) && (s.ownsAbove(x, schema) || s.has("CREATE_SCHEMA", x))
	}
	return s.gate(x, s.has(leafPrivileges[x.kind].create, x))
}

// controls reports whether the subject may change, delete or give away a policy, a tag or a role.
func (s subject) controls(x *thing) bool { return s.owns(s.lake) || s.owns(x) }

func (s subject) applies(x *thing) bool { return s.controls(x) || s.has(x.kind.privilege("APPLY"), x) }

func (s subject) governs(x *thing) bool {
	switch x.kind {
	case metalake:
		return s.owns(x) || s.has("MANAGE_GRANTS", x)
	case policy, tag, role:
		return s.governs(s.lake) || s.owns(x)
	}
	return s.may("GOVERN", x)
}

func (s subject) givesAway(x *thing) bool {
	switch x.kind {
	case metalake:
		return s.owns(x) || s.name == harness.Admin
	case policy, tag, role:
		return s.controls(x)
	}
	return s.may("DROP", x)
}

func (s subject) seesMembers(r *thing) bool { return s.governs(r) || s.has("VIEW_AUDIT", r) }

// sees reports whether a look-up finds x. An object needs only its catalog to be registered.
func (s subject) sees(x *thing) bool {
	switch x.kind {
	case metalake:
		return s.owns(x) || s.name == harness.Admin || slices.ContainsFunc(s.all(role), s.holds)
	case policy, tag:
		return s.registered(x) && (s.applies(x) || s.has(x.kind.privilege("VIEW"), x) || s.has("VIEW_AUDIT", x))
	case role:
		return s.registered(x) && (s.seesMembers(x) || s.holds(x))
	}
	return s.registered(x.catalog()) && s.may("DESCRIBE", x)
}
