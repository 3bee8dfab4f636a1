package apply

import (
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
)

// editsAtOnce keeps most steps well within what one mutation may change.
const editsAtOnce = 4000

// A step is what one revision does, of a bundle that is too large for one.
type step struct {
	edits []edit
	lists bundle.ListMode
	early bool // a policy that is global stays so
	prune bool
}

// An edit puts one thing into the part that a step sends.
type edit func(*part)

// A difference compares the bundle that is wanted with the one that is stored.
type difference struct {
	wanted, stored *bundle.Bundle
	prune, scoped  bool

	wantedAt, storedAt map[entryID]int // where each entry is in its section
	added, removed     map[list][]edit
	revalued           []edit // give a member another expiry, or a tag another value, which lifts the policies for the old one
	dangling           []edit // are the links to what pruning would delete

	// With prune, the roles of wanted go on with those that are to be deleted, so that their grants can be revoked first.
	keptRoles int
}

type entryID struct {
	kind catalog.SecurableType
	name string // folded
}

// kinds says whose list each is.
var kinds = map[list]catalog.SecurableType{
	assignments:     catalog.TagSecurable,
	attachedObjects: catalog.PolicySecurable,
	attachedTags:    catalog.PolicySecurable,
	members:         catalog.RoleSecurable,
	denials:         catalog.RoleSecurable,
	allowances:      catalog.RoleSecurable,
}

func compare(wanted, stored *bundle.Bundle, prune, scoped bool) *difference {
	keptRoles := len(wanted.Roles)
	// In a scope, only the server knows which roles are to be deleted.
	if prune && !scoped {
		wanted = withPrunedRoles(wanted, stored)
	}
	d := &difference{
		wanted: wanted, stored: stored, prune: prune, scoped: scoped, keptRoles: keptRoles,
		wantedAt: indexEntries(wanted), storedAt: indexEntries(stored),
		added: map[list][]edit{}, removed: map[list][]edit{},
	}
	storedLinks := linksOf(stored)
	values := map[linkID]string{}
	for _, l := range storedLinks {
		values[l.id()] = l.value
	}
	stays := map[linkID]bool{}
	for _, l := range linksOf(wanted) {
		stays[l.id()] = true
		index := d.wantedAt[entryID{kinds[l.list], l.entry}]
		add := func(p *part) { l.add(p, index) }
		value, exists := values[l.id()]
		if !exists {
			d.added[l.list] = append(d.added[l.list], add)
		} else if value != l.value {
			d.revalued = append(d.revalued, add)
		}
		_, targetStays := d.wantedAt[l.target]
		if l.target.kind != "" && !targetStays {
			d.dangling = append(d.dangling, add)
		}
	}
	for _, l := range storedLinks {
		index, named := d.wantedAt[entryID{kinds[l.list], l.entry}]
		if named && !stays[l.id()] && d.replaces(l.list, index) {
			d.removed[l.list] = append(d.removed[l.list], func(p *part) { l.add(p, index) })
		}
	}
	return d
}

func withPrunedRoles(wanted, stored *bundle.Bundle) *bundle.Bundle {
	named := indexEntries(wanted)
	longer := *wanted
	longer.Roles = slices.Clone(wanted.Roles)
	for _, role := range stored.Roles {
		_, stays := named[entryID{catalog.RoleSecurable, catalog.Fold(role.Name)}]
		if !stays {
			longer.Roles = append(longer.Roles, &bundle.Role{Name: role.Name, Comment: role.Comment})
		}
	}
	return &longer
}

func indexEntries(b *bundle.Bundle) map[entryID]int {
	positions := map[entryID]int{}
	for i, tag := range b.Tags {
		positions[entryID{catalog.TagSecurable, catalog.Fold(tag.Name)}] = i
	}
	for i, policy := range b.Policies {
		positions[entryID{catalog.PolicySecurable, catalog.Fold(policy.Name)}] = i
	}
	for i, role := range b.Roles {
		positions[entryID{catalog.RoleSecurable, catalog.Fold(role.Name)}] = i
	}
	return positions
}

// replaces reports whether a wanted entry's list is all that there is to be.
func (d *difference) replaces(which list, index int) bool {
	switch which {
	case assignments:
		tag := d.wanted.Tags[index]
		return tag.AttachedObjects != nil || d.prune && !tag.OnlyNamed()
	case attachedObjects:
		return d.prune || d.wanted.Policies[index].AttachedObjects != nil
	case attachedTags:
		return d.prune || d.wanted.Policies[index].AttachedTags != nil
	case members:
		return index < d.keptRoles && (d.prune && !d.scoped || d.wanted.Roles[index].Members != nil)
	case denials:
		return index < d.keptRoles && (d.prune || d.wanted.Roles[index].Grants != nil)
	}
	return d.prune || d.wanted.Roles[index].Grants != nil
}

// steps returns the way from the stored bundle to the wanted one. What closes data comes before
// what opens it, so that a run which stops halfway leaves no new grant without its protection.
func (d *difference) steps() []step {
	stages := []step{
		{edits: d.removed[allowances], lists: bundle.Remove, early: true},
		{edits: d.added[denials], lists: bundle.Add, early: true},
		{edits: slices.Concat(d.added[attachedTags], d.added[attachedObjects], d.added[assignments]), lists: bundle.Add, early: true},
		{edits: slices.Concat(d.definitions(), d.added[members]), lists: bundle.Add},
		{edits: slices.Concat(d.removed[members], d.removed[denials]), lists: bundle.Remove},
		{edits: d.revalued, lists: bundle.Add},
		{edits: slices.Concat(d.removed[assignments], d.removed[attachedObjects], d.removed[attachedTags]), lists: bundle.Remove},
	}
	if d.prune {
		stages = append(stages, step{edits: []edit{d.everyEntry}, lists: bundle.Add, prune: true})
	}
	stages = append(stages, step{edits: d.added[allowances], lists: bundle.Add})

	var steps []step
	for _, stage := range stages {
		for some := range slices.Chunk(stage.edits, editsAtOnce) {
			next := stage
			next.edits = some
			steps = append(steps, next)
		}
	}
	return steps
}

// definitions returns an edit for each wanted entry, without its lists.
func (d *difference) definitions() []edit {
	var edits []edit
	for i := range d.wanted.Tags {
		edits = append(edits, func(p *part) { p.tag(i) })
	}
	for i := range d.wanted.Policies {
		edits = append(edits, func(p *part) { p.policy(i) })
	}
	for i := range d.keptRoles {
		edits = append(edits, func(p *part) { p.role(i) })
	}
	return edits
}

// everyEntry is one edit, as pruning with only some of the entries would delete the others.
// It has the dangling links too, for which the server refuses to prune.
func (d *difference) everyEntry(p *part) {
	for _, add := range slices.Concat(d.definitions(), d.dangling) {
		add(p)
	}
}
