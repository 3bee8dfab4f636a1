package inventory

import (
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// An Inventory is what a file lists: catalogs, schemas, tables and their columns, checked and
// without repeats. A warehouse has millions of rows, so the objects are kept packed, with each
// text stored once, and Objects unpacks them one at a time.
type Inventory struct {
	FileName string
	Counts   Counts
	Untyped  bool     // no row has a table_type
	Warnings []string // the first hundred, and then one that counts the rest

	objects []object // in the file's order, each after its parent
	texts   []string
}

// Counts says how much an inventory lists.
type Counts struct {
	Catalogs int
	Schemas  int
	Tables   int
	Views    int
	Others   int // filesets, topics, models and functions
	Columns  int
}

// A textID is an index into Inventory.texts, so that the column names and types which a
// warehouse repeats endlessly are kept once. Zero is the empty text.
type textID uint32

const noParent = -1

type object struct {
	objectType catalog.ObjectType
	columns    []column
	parent     int32 // an index into Inventory.objects
	name       textID
	comment    textID
	line       uint32 // of its first row
	typeStated bool   // a row gave its type
}

type column struct {
	name     textID
	dataType textID
	comment  textID
	ordinal  uint32
	line     uint32
}

func (inv *Inventory) path(o *object) catalog.Path {
	path := catalog.Path{Type: o.objectType, Parts: []string{inv.texts[o.name]}}
	for o.parent != noParent {
		o = &inv.objects[o.parent]
		path.Parts = append(path.Parts, inv.texts[o.name])
	}
	slices.Reverse(path.Parts)
	return path
}

func (c *Counts) add(o *object) {
	c.Columns += len(o.columns)
	switch o.objectType {
	case catalog.Catalog:
		c.Catalogs++
	case catalog.Schema:
		c.Schemas++
	case catalog.Table:
		c.Tables++
	case catalog.View:
		c.Views++
	default:
		c.Others++
	}
}
