package catalog

import "slices"

// A SourceKind is a way by which a policy reaches an object.
type SourceKind string

// The ways by which a policy arrives.
const (
	FromObject SourceKind = "OBJECT" // attached to the object or to one above it
	FromTag    SourceKind = "TAG"    // attached to one of its effective tags
	FromGlobal SourceKind = "GLOBAL"
)

// A Source is where a policy enters the hierarchy.
type Source struct {
	Kind SourceKind
	Node *Node // nil for FromGlobal
	Tag  *Tag  // set for FromTag
}

// An EffectivePolicy is a policy as it reaches one object.
type EffectivePolicy struct {
	Policy    *Policy
	Inherited bool
	Sources   []Source // nearest first
}

// A Scope is what inheritance needs to know about some nodes beyond the nodes
// themselves. An id that it lacks is of something deleted.
type Scope struct {
	Policies map[ID]*Policy
	Tags     map[ID]*Tag
	Global   []ID
}

// Effective returns the policies that reach n, each once: nearest source first and
// global ones last, then higher priority, then name.
func (s *Scope) Effective(n *Node) []EffectivePolicy {
	var found gathering
	tags := s.EffectiveTags(n)
	for node := n; node != nil; node = node.Parent {
		for _, id := range node.Attached() {
			found.add(s.Policies[id], Source{Kind: FromObject, Node: node}, node != n)
		}
		for ; len(tags) > 0 && tags[0].Source == node; tags = tags[1:] {
			for _, id := range tags[0].Tag.PoliciesFor(tags[0].Value) {
				found.add(s.Policies[id], Source{FromTag, node, tags[0].Tag}, true)
			}
		}
		found.endLevel()
	}
	for _, id := range s.Global {
		found.add(s.Policies[id], Source{Kind: FromGlobal}, true)
	}
	found.endLevel()
	return found.list
}

// A gathering collects policies level by level, from an object upwards.
type gathering struct {
	list  []EffectivePolicy
	first []Source         // the first source of each, which spares most an allocation
	seen  map[*Policy]bool // kept only for a long list
	level int              // where the policies that first arrive at this level start
}

func (g *gathering) add(policy *Policy, source Source, inherited bool) {
	if policy == nil {
		return
	}
	if i := g.find(policy); i >= 0 {
		g.list[i].Sources = append(g.list[i].Sources, source)
		return
	}
	if g.list == nil {
		g.list, g.first = make([]EffectivePolicy, 0, 8), make([]Source, 0, 8)
	}
	g.first = append(g.first, source)
	g.list = append(g.list, EffectivePolicy{policy, inherited, slices.Clip(g.first[len(g.first)-1:])})
}

// find returns where a policy is in the list, or -1 if it is about to be added.
func (g *gathering) find(policy *Policy) int {
	const long = 32
	if g.seen == nil && len(g.list) >= long {
		g.seen = make(map[*Policy]bool, 2*long)
		for _, known := range g.list {
			g.seen[known.Policy] = true
		}
	}
	if g.seen != nil && !g.seen[policy] {
		g.seen[policy] = true
		return -1
	}
	return slices.IndexFunc(g.list, func(known EffectivePolicy) bool { return known.Policy == policy })
}

func (g *gathering) endLevel() {
	slices.SortFunc(g.list[g.level:], func(a, b EffectivePolicy) int { return ComparePolicies(a.Policy, b.Policy) })
	g.level = len(g.list)
}
