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

// A Scope holds the policies and tags that some nodes refer to, and the ids of the global policies. A node
// has only ids, so a scope is what turns them into the policies and tags that reach it. That needs no I/O.
//
// Whoever makes a scope must load all that those nodes and the ones above them refer to. An id that the
// scope lacks is taken to be of something deleted, and is passed over.
type Scope struct {
	Policies map[ID]*Policy
	Tags     map[ID]*Tag
	Global   []ID

	// Partitioned has the columns of each table that one of the nodes is a partition of.
	Partitioned map[ID]PartitionedColumns
}

// PartitionedColumns are the columns of a table that has partitions.
type PartitionedColumns struct {
	All    []*ColumnDef
	Tagged map[string]*ColumnDef // by folded name
}

// ColumnOf returns a partition's column as it is in one of the tables that it is a partition of: with that table's tags.
func (s *Scope) ColumnOf(table *Node, column *ColumnDef) *ColumnDef {
	var tags []Assignment
	tagged := s.Partitioned[table.ID()].Tagged
	if len(tagged) > 0 && tagged[Fold(column.Name)] != nil {
		tags = tagged[Fold(column.Name)].Tags
	}
	if len(tags) == 0 && len(column.Tags) == 0 {
		return column
	}
	there := *column
	there.Tags = tags
	return &there
}

// GovernedAs returns what a partition, or a column of one, is governed as besides itself.
func (s *Scope) GovernedAs(n *Node) []*Node {
	if n.Type != Column {
		return n.PartitionOf
	}
	var columns []*Node
	for _, table := range n.Parent.PartitionOf {
		tagged := s.Partitioned[table.ID()].Tagged[Fold(n.Name)]
		columns = append(columns, &Node{Parent: table, Type: Column, Name: n.Name, Column: tagged})
	}
	return columns
}

// Effective returns the policies that reach n, each once: nearest source first, then the enforcing ones of
// the table that it is a partition of, and global ones last. At one level, higher priority and then name decide.
func (s *Scope) Effective(n *Node) []EffectivePolicy {
	var found policyCollector
	s.collectAbove(&found, n)
	s.collectAsPartition(&found, n)
	return s.withGlobal(&found)
}

// Own is Effective without what n has as a partition.
func (s *Scope) Own(n *Node) []EffectivePolicy {
	var found policyCollector
	s.collectAbove(&found, n)
	return s.withGlobal(&found)
}

func (s *Scope) collectAbove(found *policyCollector, n *Node) {
	tags := s.ownTags(n)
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
}

func (s *Scope) collectAsPartition(found *policyCollector, n *Node) {
	for _, other := range s.GovernedAs(n) {
		for _, effective := range s.Effective(other) {
			for _, source := range effective.Sources {
				alreadyFound := source.Kind == FromGlobal || n.Within(source.Node.ID())
				if effective.Policy.Enforcing() && !alreadyFound {
					found.add(effective.Policy, source, true)
				}
			}
		}
		found.endLevel()
	}
}

func (s *Scope) withGlobal(found *policyCollector) []EffectivePolicy {
	for _, id := range s.Global {
		found.add(s.Policies[id], Source{Kind: FromGlobal}, true)
	}
	found.endLevel()
	return found.list
}

// A policyCollector collects policies level by level, from an object upwards.
type policyCollector struct {
	list  []EffectivePolicy
	first []Source         // the first source of each, which spares most an allocation
	seen  map[*Policy]bool // kept only for a long list
	level int              // where the policies that first arrive at this level start
}

func (c *policyCollector) add(policy *Policy, source Source, inherited bool) {
	if policy == nil {
		return
	}
	i := c.find(policy)
	if i >= 0 {
		c.list[i].Sources = append(c.list[i].Sources, source)
		return
	}
	if c.list == nil {
		c.list = make([]EffectivePolicy, 0, 8)
		c.first = make([]Source, 0, 8)
	}
	c.first = append(c.first, source)
	c.list = append(c.list, EffectivePolicy{policy, inherited, slices.Clip(c.first[len(c.first)-1:])})
}

// find returns where a policy is in the list, or -1 if it is about to be added.
func (c *policyCollector) find(policy *Policy) int {
	const long = 32
	if c.seen == nil && len(c.list) >= long {
		c.seen = make(map[*Policy]bool, 2*long)
		for _, known := range c.list {
			c.seen[known.Policy] = true
		}
	}
	if c.seen != nil && !c.seen[policy] {
		c.seen[policy] = true
		return -1
	}
	return slices.IndexFunc(c.list, func(known EffectivePolicy) bool { return known.Policy == policy })
}

func (c *policyCollector) endLevel() {
	slices.SortFunc(c.list[c.level:], func(a, b EffectivePolicy) int { return ComparePolicies(a.Policy, b.Policy) })
	c.level = len(c.list)
}
