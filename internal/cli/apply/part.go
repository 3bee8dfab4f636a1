package apply

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
)

// A part is the bundle that one step sends. It has all that it refers to, so it can be tried before the earlier steps are taken.
type part struct {
	bundle.Bundle
	of    *difference
	early bool

	// By section, where the wanted entries are in the part, and the other way round.
	positions map[string]map[int]int
	origins   map[string][]int
}

func (d *difference) partFor(s step) *part {
	p := &part{of: d, early: s.early, positions: map[string]map[int]int{"tags": {}, "policies": {}, "roles": {}}, origins: map[string][]int{}}
	p.Bundle = bundle.Bundle{Version: bundle.Version, Tags: []*bundle.Tag{}, Policies: []*bundle.Policy{}, Roles: []*bundle.Role{}}
	for _, add := range s.edits {
		add(p)
	}
	return p
}

// entryAt returns the part's entry for a wanted one, and first adds it if it is not there yet.
func entryAt[E any](p *part, section string, entries *[]*E, index int, bare E) *E {
	position, present := p.positions[section][index]
	if !present {
		position = len(*entries)
		p.positions[section][index] = position
		p.origins[section] = append(p.origins[section], index)
		*entries = append(*entries, &bare)
	}
	return (*entries)[position]
}

func (p *part) tag(index int) *bundle.Tag {
	bare := *p.of.wanted.Tags[index]
	if bare.AttachedObjects != nil {
		bare.AttachedObjects = []bundle.Assignment{}
	}
	return entryAt(p, "tags", &p.Tags, index, bare)
}

func (p *part) policy(index int) *bundle.Policy {
	source := p.of.wanted.Policies[index]
	bare := bundle.Policy{Definition: source.Definition, Owner: source.Owner}
	// A policy that is global now must stay so until its attachments are there.
	stored, exists := p.of.storedAt[entryID{catalog.PolicySecurable, catalog.Fold(source.Name)}]
	if p.early && exists && p.of.stored.Policies[stored].Global {
		bare.Global = true
	}
	return entryAt(p, "policies", &p.Policies, index, bare)
}

func (p *part) role(index int) *bundle.Role {
	source := p.of.wanted.Roles[index]
	return entryAt(p, "roles", &p.Roles, index, bundle.Role{Name: source.Name, Comment: source.Comment, Owner: source.Owner})
}

// mention adds a tag or a policy that a link leads to, if only the wanted bundle has it.
func (p *part) mention(kind catalog.SecurableType, name string) {
	id := entryID{kind, catalog.Fold(name)}
	index, wanted := p.of.wantedAt[id]
	_, exists := p.of.storedAt[id]
	switch {
	case !wanted || exists:
	case kind == catalog.TagSecurable:
		p.tag(index)
	case kind == catalog.PolicySecurable:
		p.policy(index)
	}
}

// pointerInWhole turns a pointer into the part into one to the same entry of the wanted bundle.
func (p *part) pointerInWhole(pointer string) string {
	steps := strings.Split(pointer, "/")
	if len(steps) < 3 {
		return pointer
	}
	origins := p.origins[steps[1]]
	position, err := strconv.Atoi(steps[2])
	if err != nil || position < 0 || position >= len(origins) {
		return ""
	}
	return fmt.Sprintf("/%s/%d", steps[1], origins[position])
}
