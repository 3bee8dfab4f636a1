package catalog

import (
	"cmp"
	"slices"
)

// A Node is a metadata object in its place in the hierarchy. Following Parent leads from a column to its table,
// through the schemas, and to the catalog. Inheritance and permission checks walk that chain, and need no I/O for it.
//
// The object need not be registered: a table that only an engine knows of has a node too, with a type and a
// name but no record. The catalog at the top is always registered, except while it is being created.
type Node struct {
	Parent *Node // nil for a catalog
	Type   ObjectType
	Name   string
	Object *Object    // nil for a column, and for what is not registered
	Column *ColumnDef // set for a registered column

	// PartitionOf has the nodes of Object.PartitionOf that still exist. Package loaders sets it.
	PartitionOf []*Node
}

// Child returns the node of a registered object below n. n is nil for a catalog.
func (n *Node) Child(object *Object) *Node {
	return &Node{Parent: n, Type: object.Type, Name: object.Name, Object: object}
}

// ColumnChild returns the node of a registered column of n.
func (n *Node) ColumnChild(column *ColumnDef) *Node {
	return &Node{Parent: n, Type: Column, Name: column.Name, Column: column}
}

// Registered reports whether there is a record of the object.
func (n *Node) Registered() bool { return n.Object != nil || n.Column != nil }

// ID returns the identity of a registered object, and "" for any other.
func (n *Node) ID() ID {
	switch {
	case n.Object != nil:
		return n.Object.ID
	case n.Column != nil:
		return n.Column.IDWithin(n.Parent.ID())
	}
	return ""
}

// Attached returns the ids of the policies that are attached to n itself.
func (n *Node) Attached() []ID {
	if n.Object == nil {
		return nil
	}
	return n.Object.Policies
}

// Assignments returns the tags that n carries itself.
func (n *Node) Assignments() []Assignment {
	switch {
	case n.Object != nil:
		return n.Object.Tags
	case n.Column != nil:
		return n.Column.Tags
	}
	return nil
}

// Missing reports whether the source no longer has the object or column, or what holds it.
func (n *Node) Missing() bool {
	if n == nil {
		return false
	}
	return n.Object != nil && n.Object.Missing || n.Column != nil && n.Column.Missing || n.Parent.Missing()
}

// Within reports whether n is the registered object with this id, or lies below it.
func (n *Node) Within(id ID) bool {
	for ; n != nil; n = n.Parent {
		if n.Registered() && n.ID() == id {
			return true
		}
	}
	return false
}

// Judged returns the node whose owner and grants count for n: its table for a
// column, and otherwise itself.
func (n *Node) Judged() *Node {
	if n.Type == Column {
		return n.Parent
	}
	return n
}

// Lineage returns the nodes from the catalog down to n.
func (n *Node) Lineage() []*Node {
	lineage := make([]*Node, 0, 4)
	for ; n != nil; n = n.Parent {
		lineage = append(lineage, n)
	}
	slices.Reverse(lineage)
	return lineage
}

// Path returns the name of the object, spelled as registered.
func (n *Node) Path() Path {
	lineage := n.Lineage()
	parts := make([]string, len(lineage))
	for level, node := range lineage {
		parts[level] = node.Name
	}
	return Path{n.Type, parts}
}

// Catalog returns the top of n's lineage.
func (n *Node) Catalog() *Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

// Mirrored reports whether the object's catalog is mirrored.
func (n *Node) Mirrored() bool {
	top := n.Catalog().Object
	return top != nil && top.Mirrored
}

// InSystemSchema reports whether n is, or lies in, the schema in which a catalog keeps its procedures.
// Those can reach any table, so its name is no more free to be claimed than one in a mirrored catalog.
func (n *Node) InSystemSchema() bool {
	lineage := n.Lineage()
	return len(lineage) > 1 && Fold(lineage[1].Name) == "system"
}

// String returns the type and full name, for messages.
func (n *Node) String() string { return n.Path().String() }

// Securable returns the object as grants name it.
func (n *Node) Securable() Securable { return Securable{SecurableType(n.Type), n.Path().FullName()} }

// SortNodes sorts by folded full name, and then by type.
func SortNodes(nodes []*Node) {
	names := make(map[*Node]string, len(nodes))
	for _, node := range nodes {
		names[node] = Fold(node.Path().FullName())
	}
	slices.SortFunc(nodes, func(a, b *Node) int {
		return cmp.Or(cmp.Compare(names[a], names[b]), cmp.Compare(a.Type, b.Type))
	})
}
