package foreign

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
)

// accessPolicy makes a role of each item. What a grant cannot say is never allowed, and is denied more widely than in Ranger.
func (r *ranger) accessPolicy(m *mapping, name string, enabled bool) {
	if !enabled {
		m.warn("", "a disabled access policy is skipped")
		return
	}
	targets, inexact := r.accessTargets(m)
	if m.inUse("isDenyAllElse") {
		m.refuse("isDenyAllElse", "isDenyAllElse cannot be carried over; deny it to those who are not to have it")
	}
	for _, key := range []string{"conditions", "validitySchedules", "zoneName", "additionalResources"} {
		if m.inUse(key) {
			inexact = "it has " + key
		}
	}
	for i, item := range m.children("policyItems") {
		why := cmp.Or(inexact, narrowing(m, item, "allowExceptions"))
		if why != "" {
			item.warn("", "an item that allows is skipped, as %s; grant its privileges through a role", why)
			continue
		}
		r.addRole(item, fmt.Sprintf("%s (allow %d)", name, i+1), targets, catalog.Allow)
	}
	for i, item := range m.children("denyPolicyItems") {
		if targets == nil || item.inUse("roles") || m.inUse("additionalResources") {
			item.refuse("", "this denial cannot be carried over, and the grants would open what it closes; "+
				"name users or groups, and one set of databases and tables")
			continue
		}
		if why := cmp.Or(inexact, narrowing(m, item, "denyExceptions")); why != "" {
			item.warn("", "a denial holds more widely here, for all of %s, as %s", targets[0], why)
		}
		r.addRole(item, fmt.Sprintf("%s (deny %d)", name, i+1), targets, catalog.Deny)
	}
}

// narrowing says what holds an item to less than its resources and its people. It is empty for nothing.
func narrowing(policy, item *mapping, exceptions string) string {
	switch {
	case policy.inUse(exceptions):
		return "it has " + exceptions
	case item.inUse("conditions"):
		return "it has conditions"
	}
	return ""
}

// accessTargets returns the smallest objects that hold all of a policy's resources, and why they hold more, if they do.
func (r *ranger) accessTargets(m *mapping) (targets []catalog.Path, inexact string) {
	resources := m.child("resources")
	level := "schema"
	if resources.has("database") {
		level = "database"
	}
	for _, member := range resources.value.Members {
		if member.Key == "tag" {
			return nil, "it is about a tag"
		}
		if !slices.Contains([]string{"catalog", level, "table", "column"}, member.Key) {
			return []catalog.Path{}, "it is about a " + member.Key
		}
	}
	path := r.catalogOf(m)
	if resources.has("catalog") {
		catalogs := resources.child("catalog")
		matches := catalog.NewPatterns(catalogs.texts("values")).Match(catalog.Fold(r.options.Catalog))
		if matches == catalogs.flag("isExcludes", false) {
			return []catalog.Path{}, "it is about another catalog"
		}
	}
	targets = []catalog.Path{path}
	whole := false // a level above is open, so a name below it cannot be told
	for i, key := range []string{level, "table", "column"} {
		given := resources.child(key)
		names := given.texts("values")
		isPattern := func(name string) bool { return strings.ContainsAny(name, `*?{\`) }
		switch {
		case !resources.has(key):
			return targets, "it stops above the level " + key
		case slices.Contains(names, "*") && !given.flag("isExcludes", false):
			whole = true
		case whole || key == "column" || given.flag("isExcludes", false) || slices.ContainsFunc(names, isPattern):
			return targets, "it is about only some at the level " + key
		default:
			targets = below(targets, []catalog.ObjectType{catalog.Schema, catalog.Table}[i], names)
		}
	}
	return targets, ""
}

func below(parents []catalog.Path, objectType catalog.ObjectType, names []string) []catalog.Path {
	paths := []catalog.Path{}
	for _, parent := range parents {
		for _, name := range names {
			paths = append(paths, catalog.Path{Type: objectType, Parts: append(slices.Clip(parent.Parts), name)})
		}
	}
	return paths
}

// accessPrivileges has what each of Ranger's accesses allows. The last three only deny, as they would allow more here than there.
var accessPrivileges = map[string][]catalog.Privilege{
	"all":    {"SELECT_TABLE", "SELECT_VIEW", "MODIFY_TABLE", "CREATE_TABLE", "CREATE_VIEW"},
	"select": {"SELECT_TABLE", "SELECT_VIEW"},
	"update": {"MODIFY_TABLE"},
	"create": {"CREATE_TABLE", "CREATE_VIEW"},
	"insert": {"MODIFY_TABLE"},
	"delete": {"MODIFY_TABLE"},
	"alter":  {"MODIFY_TABLE"},
}

func privilegesOf(item *mapping, effect catalog.Effect) (privileges []catalog.Privilege) {
	var skipped []string
	for _, access := range item.children("accesses") {
		name := strings.ToLower(access.required("type"))
		onlyDenies := slices.Contains([]string{"insert", "delete", "alter"}, name)
		switch {
		case !access.flag("isAllowed", true):
		case accessPrivileges[name] == nil || onlyDenies && effect == catalog.Allow:
			skipped = append(skipped, name)
		default:
			privileges = append(privileges, accessPrivileges[name]...)
		}
	}
	if skipped != nil {
		item.warn("accesses", "the accesses %.200q have no privilege here, and are skipped", skipped)
	}
	return slices.Compact(slices.Sorted(slices.Values(privileges)))
}

func (r *ranger) addRole(item *mapping, name string, targets []catalog.Path, effect catalog.Effect) {
	role := &bundle.Role{Name: name}
	for _, principal := range membersOf(item) {
		role.Members = append(role.Members, catalog.Member{Principal: principal})
	}
	privileges := privilegesOf(item, effect)
	for _, target := range targets {
		on := catalog.SecurableType(target.Type)
		fitting := slices.DeleteFunc(slices.Clone(privileges), func(p catalog.Privilege) bool { return p.CheckGrantable(on) != nil })
		if len(fitting) == 0 {
			continue
		}
		role.Grants = append(role.Grants, grantOn(target.Type, target.Parts, effect, fitting...))
		switch {
		case effect == catalog.Deny:
		case target.Type == catalog.Catalog:
			role.Grants = append(role.Grants, grantOn(catalog.Catalog, target.Parts, effect, "USE_CATALOG", "USE_SCHEMA"))
		default:
			role.Grants = append(role.Grants,
				grantOn(catalog.Catalog, target.Parts[:1], effect, "USE_CATALOG"), grantOn(catalog.Schema, target.Parts[:2], effect, "USE_SCHEMA"))
		}
	}
	if len(role.Grants) > 0 && len(role.Members) > 0 {
		r.roles = append(r.roles, Role{role, item.value.Line})
	}
}

func grantOn(objectType catalog.ObjectType, parts []string, effect catalog.Effect, privileges ...catalog.Privilege) bundle.Grant {
	on := bundle.Securable{Type: catalog.SecurableType(objectType), Name: new(catalog.Path{Type: objectType, Parts: parts}.FullName())}
	return bundle.Grant{On: on, Privileges: privileges, Effect: effect}
}

func membersOf(item *mapping) (members []catalog.Principal) {
	for _, user := range item.texts("users") {
		switch {
		case user == "{USER}":
			members = append(members, catalog.Principal{Type: catalog.GroupPrincipal, Name: catalog.PublicGroup})
		case strings.Contains(user, "{"):
			item.warn("users", "the macro %.80q is skipped", user)
		default:
			members = append(members, catalog.Principal{Type: catalog.UserPrincipal, Name: user})
		}
	}
	for _, group := range item.texts("groups") {
		members = append(members, catalog.Principal{Type: catalog.GroupPrincipal, Name: group})
	}
	if item.inUse("roles") {
		item.warn("roles", "the export lacks the members of the roles %.200q; give them these privileges yourself", item.texts("roles"))
	}
	return members
}
