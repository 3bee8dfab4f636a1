package catalog

import "slices"

// A SourceKind is a way by which a policy reaches an object.
type SourceKind string

// FromObject is an attachment to the object or to one above it.
const FromObject SourceKind = "OBJECT"

// A Source is where a policy enters the hierarchy.
type Source struct {
	Kind SourceKind
	Node *Node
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
}

// Effective returns the policies that reach n, each once: nearest source first,
// then higher priority, then name.
func (s *Scope) Effective(n *Node) []EffectivePolicy {
	var found gathering
	for node := n; node != nil; node = node.Parent {
		if node.Object == nil {
			continue
		}
		for _, id := range node.Object.Policies {
			found.add(s.Policies[id], Source{Kind: FromObject, Node: node}, node != n)
		}
		found.endLevel()
	}
	return found.list
}

// A gathering collects policies level by level, from an object upwards.
type gathering struct {
	list  []EffectivePolicy
	level int // where the policies that first arrive at this level start
}

func (g *gathering) add(policy *Policy, source Source, inherited bool) {
	if policy == nil {
		return
	}
	for i := range g.list {
		if known := &g.list[i]; known.Policy == policy {
			known.Sources = append(known.Sources, source)
			return
		}
	}
	if g.list == nil {
		g.list = make([]EffectivePolicy, 0, 8)
	}
	g.list = append(g.list, EffectivePolicy{policy, inherited, []Source{source}})
}

func (g *gathering) endLevel() {
	slices.SortFunc(g.list[g.level:], func(a, b EffectivePolicy) int { return ComparePolicies(a.Policy, b.Policy) })
	g.level = len(g.list)
}
