package model

import (
	"cmp"
	"slices"
	"strings"
)

// A kind is the API's name for a type of object or securable.
type kind string

const (
	metalake kind = "METALAKE"
	catalog  kind = "CATALOG"
	schema   kind = "SCHEMA"
	table    kind = "TABLE"
	view     kind = "VIEW"
	fileset  kind = "FILESET"
	topic    kind = "TOPIC"
	mlModel  kind = "MODEL"
	function kind = "FUNCTION"
	column   kind = "COLUMN"
	policy   kind = "POLICY"
	tag      kind = "TAG"
	role     kind = "ROLE"
)

var (
	leafKinds    = []kind{table, view, fileset, topic, mlModel, function}
	carrierKinds = append([]kind{catalog, schema}, leafKinds...)
	objectKinds  = append([]kind{column}, carrierKinds...)
)

// A principal is a user's name, or a group's after an @.
type principal string

// A thing is the metalake or anything in it. Its address is its identity, so whatever
// points to it follows a rename and never passes to a new thing of the same name.
type thing struct {
	kind    kind
	name    string
	parent  *thing    // the metalake, for a catalog, a policy, a tag or a role
	owner   principal // empty for a column, and for what is not registered
	comment string

	mirrored     bool     // of a catalog
	securityMode string   // of a view
	dataType     string   // of a column
	attached     []*thing // the policies of an object
	tags         []valued // of an object or a column
	policies     []valued // of a tag

	enabled  bool // this and the next four, of a policy
	priority int
	version  int
	content  content
	lost     int // how many objects and tags ended while it was attached to them

	enforcing enforcingContent // this and the next, of an enforcing policy
	global    bool

	members []principal // of a role
	grants  map[grant]effect
}

// A valued is a tag on an object, or a policy on a tag. An empty value means none for the first, and any for the second.
type valued struct {
	*thing
	value string
}

type grant struct {
	on        *thing
	privilege privilege
}

// A world is all that one metalake holds. Every question is answered by a search from scratch.
type world struct {
	lake     *thing
	things   []*thing // what is registered, with each table's columns in their order
	vacated  []*thing // the names that objects had before a rename or a drop
	stored   map[string][]string
	revision int

	storedAttributes map[string]attributes // by the user's name
}

func newWorld(name string, owner principal) *world {
	lake := &thing{kind: metalake, name: name, owner: owner}
	return &world{lake: lake, things: []*thing{lake}, stored: map[string][]string{}, storedAttributes: map[string]attributes{}, revision: 1}
}

func (w *world) registered(x *thing) bool { return slices.Contains(w.things, x) }

func (w *world) all(kinds ...kind) []*thing {
	return where(w.things, func(x *thing) bool { return slices.Contains(kinds, x.kind) })
}

func (w *world) children(parent *thing) []*thing {
	return where(w.all(objectKinds...), func(x *thing) bool { return x.parent == parent })
}

// child returns the registered thing of this name, or else one that is not registered.
func (w *world) child(parent *thing, k kind, name string) *thing {
	for _, x := range w.things {
		if x.parent == parent && x.kind.namespace() == k.namespace() && strings.EqualFold(x.name, name) {
			return x
		}
	}
	return &thing{kind: k, name: name, parent: parent}
}

// resolve returns what the name of x means now.
func (w *world) resolve(x *thing) *thing {
	if x.kind == metalake {
		return w.lake
	}
	parent := w.resolve(x.parent)
	if x.kind == column && !w.registered(parent) {
		parent.kind = table // a column's name does not tell a table from a view
	}
	return w.child(parent, x.kind, x.name)
}

// remove ends a thing, what lies below it, and their attachments, tags and grants.
func (w *world) remove(x *thing) {
	gone := func(y *thing) bool { return y.within(x) }
	for _, p := range w.all(policy) {
		p.lost += len(where(w.carriers(p), gone))
	}
	w.things = slices.DeleteFunc(w.things, gone)
	for _, y := range w.things {
		y.attached = slices.DeleteFunc(y.attached, gone)
		y.tags = slices.DeleteFunc(y.tags, func(t valued) bool { return gone(t.thing) })
		y.policies = slices.DeleteFunc(y.policies, func(p valued) bool { return gone(p.thing) })
		for g := range y.grants {
			if gone(g.on) {
				delete(y.grants, g)
			}
		}
	}
}

// vacate notes the names of x and of all below it, which are about to become free.
func (w *world) vacate(x *thing) {
	w.vacated = append(w.vacated, each(where(w.things, func(y *thing) bool { return y.within(x) }), (*thing).onlyName)...)
}

// onlyName returns the name that x has now, which no rename changes.
func (x *thing) onlyName() *thing {
	if x.kind == metalake {
		return x
	}
	return &thing{kind: x.kind, name: x.name, parent: x.parent.onlyName()}
}

// carriers returns the objects and tags that a policy is attached to, or the objects that carry a tag.
func (w *world) carriers(x *thing) []*thing {
	return where(w.things, func(y *thing) bool {
		return slices.Contains(y.attached, x) || slices.ContainsFunc(slices.Concat(y.tags, y.policies), func(v valued) bool { return v.thing == x })
	})
}

// lineage returns x and everything above it, nearest first.
func (x *thing) lineage() []*thing {
	if x == nil {
		return nil
	}
	return append([]*thing{x}, x.parent.lineage()...)
}

func (x *thing) within(above *thing) bool { return slices.Contains(x.lineage(), above) }

func (x *thing) catalog() *thing {
	return where(x.lineage(), func(y *thing) bool { return y.kind == catalog })[0]
}

// judgedAs returns the table of a column, and anything else itself.
func (x *thing) judgedAs() *thing {
	if x.kind == column {
		return x.parent
	}
	return x
}

func (x *thing) path() []string {
	if x.kind == metalake {
		return nil
	}
	return append(x.parent.path(), x.name)
}

func (x *thing) fullName() string {
	part := x.name
	if strings.ContainsAny(part, `."`) || x.kind == schema && strings.Contains(part, ":") {
		part = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
	}
	switch {
	case x.parent == nil || x.parent.kind == metalake:
		return part
	case x.kind == schema && x.parent.kind == schema:
		return x.parent.fullName() + ":" + part
	}
	return x.parent.fullName() + "." + part
}

func (x *thing) String() string { return string(x.kind) + " " + x.fullName() }

func (k kind) namespace() kind {
	if k == view {
		return table
	}
	return k
}

func byName(a, b *thing) int { return cmp.Compare(strings.ToLower(a.name), strings.ToLower(b.name)) }

func where[V any](items []V, keep func(V) bool) []V {
	var kept []V
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func each[V, R any](items []V, convert func(V) R) []R {
	converted := make([]R, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
