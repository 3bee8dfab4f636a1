package harness

import (
	"crypto/rand"
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"
)

// A target is a type and a name, such as "TABLE lake.sales.orders", "POLICY p" or "METALAKE".
// A member is a user's name, or a group's after an @.

// Ref returns a target as a MetadataObjectRef, or with more members as a MetadataObjectInput.
func Ref(target string, more ...M) M {
	objectType, fullName, _ := strings.Cut(target, " ")
	return merged(M{"type": objectType, "fullName": fullName}, more...)
}

// Securable returns a target as a SecurableRef.
func Securable(target string) M {
	securableType, name, named := strings.Cut(target, " ")
	if !named {
		return M{"type": securableType}
	}
	return M{"type": securableType, "name": name}
}

// Principal returns a member as a MetalakePrincipalInput.
func Principal(member string) M {
	if group, isGroup := strings.CutPrefix(member, "@"); isGroup {
		return M{"type": "GROUP", "name": group}
	}
	return M{"type": "USER", "name": member}
}

// Columns returns the member `columns` of an object. Each is a name, and perhaps a space and a type.
func Columns(columns ...string) M {
	list := make([]M, len(columns))
	for i, column := range columns {
		name, dataType, _ := strings.Cut(column, " ")
		list[i] = M{"name": name, "dataType": dataType}
	}
	return M{"columns": list}
}

// Custom is the content of a custom policy.
var Custom = M{"custom": M{"supportedObjectTypes": []string{"TABLE"}, "customRules": M{"retentionDays": 30}}}

func merged(base M, more ...M) M {
	for _, members := range more {
		maps.Copy(base, members)
	}
	return base
}

// Strings returns the items of a JSON list as text.
func Strings(list gjson.Result) []string {
	texts := []string{}
	for _, item := range list.Array() {
		texts = append(texts, item.String())
	}
	return texts
}

// Register registers objects by name alone.
func (c *Caller) Register(targets ...string) gjson.Result {
	c.t.Helper()
	objects := make([]M, len(targets))
	for i, target := range targets {
		objects[i] = Ref(target)
	}
	return c.RegisterObjects(objects...)
}

// RegisterObjects registers objects, and returns the counts and warnings.
func (c *Caller) RegisterObjects(objects ...M) gjson.Result {
	c.t.Helper()
	return c.Mutate("registerMetadataObjects", M{"objects": objects}, "created updated unchanged warnings")
}

// Rename renames or moves an object.
func (c *Caller) Rename(target, newFullName string) gjson.Result {
	c.t.Helper()
	return c.Mutate("renameMetadataObject", M{"object": Ref(target), "newFullName": newFullName})
}

// Drop drops an object with all that lies below it.
func (c *Caller) Drop(target string) gjson.Result {
	c.t.Helper()
	return c.Mutate("dropMetadataObject", M{"object": Ref(target), "cascade": true})
}

// RegisterTables registers tables named t0 and so on, a thousand to each schema of a catalog: s0 and so on.
func (c *Caller) RegisterTables(catalog string, count int) {
	c.t.Helper()
	for start := 0; start < count; start += 1000 {
		tables := make([]string, min(1000, count-start))
		for i := range tables {
			tables[i] = fmt.Sprintf("TABLE %s.s%d.t%d", catalog, start/1000, start+i)
		}
		c.Register(tables...)
	}
}

// CreatePolicy creates a policy, a custom one unless more gives content.
func (c *Caller) CreatePolicy(name string, more ...M) gjson.Result {
	c.t.Helper()
	return c.Mutate("createPolicy", merged(M{"name": name, "content": Custom}, more...), "policy { id }")
}

// Attach attaches policies to an object.
func (c *Caller) Attach(target string, policies ...string) gjson.Result {
	c.t.Helper()
	return c.Mutate("associatePolicies", M{"object": Ref(target), "policiesToAdd": policies})
}

// Detach detaches policies from an object.
func (c *Caller) Detach(target string, policies ...string) gjson.Result {
	c.t.Helper()
	return c.Mutate("associatePolicies", M{"object": Ref(target), "policiesToRemove": policies})
}

// Allow allows privileges to a member through a new role, and returns the role's name.
func (c *Caller) Allow(member, target string, privileges ...string) string {
	c.t.Helper()
	return c.grant(member, M{"on": Securable(target), "privileges": privileges, "effect": "ALLOW"})
}

// Deny denies privileges to a member through a new role, and returns the role's name.
func (c *Caller) Deny(member, target string, privileges ...string) string {
	c.t.Helper()
	return c.grant(member, M{"on": Securable(target), "privileges": privileges, "effect": "DENY"})
}

func (c *Caller) grant(member string, grant M) string {
	c.t.Helper()
	role := "role_" + strings.ToLower(rand.Text())
	c.Mutate("createMetalakeRole", M{"name": role})
	c.Mutate("grantPrivileges", M{"role": role, "grants": []M{grant}})
	c.Mutate("assignMetalakeRole", M{"role": role, "membersToAdd": []M{Principal(member)}})
	return role
}

// Give makes a member the owner of a target.
func (c *Caller) Give(target, member string) gjson.Result {
	c.t.Helper()
	return c.Mutate("setSecurableOwner", M{"securable": Securable(target), "owner": Principal(member)})
}

// Lake selects from the metalake.
func (c *Caller) Lake(selection string) gjson.Result {
	c.t.Helper()
	return c.Query("query($m: String!) { metalake(name: $m) { "+selection+" } }", nil)
}

// Policy selects from a policy.
func (c *Caller) Policy(name, selection string) gjson.Result {
	c.t.Helper()
	return c.Query("query($m: String!, $n: String!) { policy(metalake: $m, name: $n) { "+selection+" } }", M{"n": name})
}

// Object selects from an object.
func (c *Caller) Object(target, selection string) gjson.Result {
	c.t.Helper()
	return c.Query(`query($m: String!, $type: MetadataObjectType!, $fullName: String!) {
		metadataObject(metalake: $m, type: $type, fullName: $fullName) { `+selection+` } }`, Ref(target))
}

// Sees reports whether a look-up finds the object.
func (c *Caller) Sees(target string) bool {
	c.t.Helper()
	return c.Object(target, "id").IsObject()
}

// Objects returns the full names of the objects that pass a filter, read in pages of this size.
func (c *Caller) Objects(filter M, pageSize int) []string {
	c.t.Helper()
	names, variables := []string{}, M{"f": filter, "n": pageSize}
	for {
		page := c.Query(`query($m: String!, $f: MetadataObjectFilter, $n: Int!, $a: String) {
			metadataObjects(metalake: $m, filter: $f, first: $n, after: $a) { nodes { fullName } pageInfo { hasNextPage endCursor } } }`, variables)
		names = append(names, Strings(page.Get("nodes.#.fullName"))...)
		if !page.Get("pageInfo.hasNextPage").Bool() {
			return names
		}
		variables["a"] = page.Get("pageInfo.endCursor").String()
	}
}

// Effective returns the names of an object's effective policies in order, with a star after each that is inherited.
func (c *Caller) Effective(target string) []string {
	c.t.Helper()
	return Starred(c.Object(target, "effectivePolicies { name inherited }").Get("effectivePolicies"))
}

// Starred returns the names in a list of things that may be inherited, with a star after each that is.
func Starred(list gjson.Result) []string {
	names := []string{}
	for _, item := range list.Array() {
		name := item.Get("name").String()
		if item.Get("inherited").Bool() {
			name += "*"
		}
		names = append(names, name)
	}
	return names
}
