package catalog

import (
	"slices"
	"strconv"
)

// An Object is the stored record of a registered catalog, schema, table or other metadata object. Columns
// are kept apart, in [Columns]. It names its parent, policies and tags by id; a [Node] gives it its place.
type Object struct {
	ID           ID            `json:"id"`
	Parent       ID            `json:"parent"` // the metalake, for a catalog
	Type         ObjectType    `json:"type"`
	Name         string        `json:"name"`
	Comment      *string       `json:"comment,omitempty"`
	Properties   JSON          `json:"properties,omitempty"`
	Mirrored     bool          `json:"mirrored,omitempty"`
	SecurityMode *SecurityMode `json:"securityMode,omitempty"`
	Owner        Principal     `json:"owner"`
	Audit        Audit         `json:"audit"`

	// Policies and Tags are on the object itself. A deleted one stays listed until it is swept.
	Policies []ID         `json:"policies,omitempty"`
	Tags     []Assignment `json:"tags,omitempty"`

	// Holds has the type of every child that a container ever had, so that a list
	// can pass over a schema of tables when it wants schemas or views.
	Holds []ObjectType `json:"holds,omitempty"`

	// PartitionOf are the tables that a table is governed as. It has one, unless it inherits from several.
	PartitionOf []ID `json:"partitionOf,omitempty"`

	// DependsOn is all that a view reads, or nil if that is not known.
	DependsOn []ID `json:"dependsOn,omitzero"`
	Trusted   bool `json:"trusted,omitempty"` // the view may be read although what it reads is restricted

	Missing   bool    `json:"missing,omitempty"`   // the source no longer has it
	Ambiguous bool    `json:"ambiguous,omitempty"` // the source has two such tables, or two of its columns, but for letter case
	Origin    *Origin `json:"origin,omitempty"`    // nil if it was never synced
}

// An Origin is what the last sync knew of an object. A catalog has one once its first sync is complete.
type Origin struct {
	Identity   string `json:"identity,omitempty"`   // stays the same through a rename; empty if the source has none
	Definition string `json:"definition,omitempty"` // a digest of a view's query

	// Digest stands for all that the source said. It is empty if the next sync must look at the object again.
	Digest string `json:"digest,omitempty"`
}

// Identity returns the object's identity at its source, if it has one.
func (o *Object) Identity() string {
	if o.Origin == nil {
		return ""
	}
	return o.Origin.Identity
}

// Diverge notes that the object may no longer be as its source said. A copy of the object is not affected.
func (o *Object) Diverge() {
	if o.Origin != nil {
		o.Origin = &Origin{Identity: o.Origin.Identity, Definition: o.Origin.Definition}
	}
}

// A SecurityMode says whose rights a view runs with.
type SecurityMode string

// MayHold reports whether the object can have a child of the type by now.
func (o *Object) MayHold(child ObjectType) bool { return slices.Contains(o.Holds, child) }

// Hold notes that the object gets a child of the type. A copy of the object is not affected.
func (o *Object) Hold(child ObjectType) {
	if !o.MayHold(child) {
		o.Holds = append(slices.Clip(o.Holds), child)
	}
}

// Place returns where the object stands.
func (o *Object) Place() Place { return Place{o.Parent, Fold(o.Name), o.Type.Namespace()} }

// A Place is a position in the hierarchy, which at most one object has.
type Place struct {
	Parent    ID     `json:"parent"`
	Name      string `json:"name"` // folded
	Namespace string `json:"namespace"`
}

// Columns are those of one table or view. They are kept apart from its Object, as
// there can be thousands and few reads need them.
type Columns struct {
	List     []*ColumnDef `json:"list"`
	Numbered int          `json:"numbered"` // the highest number ever given out

	// Reordered says that the list has not always been in the order of the numbers.
	Reordered bool `json:"reordered,omitempty"`
}

// A ColumnDef is the record of a registered column.
type ColumnDef struct {
	Number   int          `json:"number"` // its identity within the table; never reused
	Name     string       `json:"name"`
	DataType *string      `json:"dataType,omitempty"`
	Comment  *string      `json:"comment,omitempty"`
	Tags     []Assignment `json:"tags,omitempty"`

	Identity   string `json:"identity,omitempty"` // at the source, within the identity of its table
	PrimaryKey bool   `json:"primaryKey,omitempty"`
	Missing    bool   `json:"missing,omitempty"` // the source no longer has it
}

// IDWithin returns the column's identity: its table's, a dot and its number.
func (c *ColumnDef) IDWithin(table ID) ID { return table + "." + ID(strconv.Itoa(c.Number)) }

// Edited returns a copy in which each column is what edit returns for it. nil removes it.
func (c *Columns) Edited(edit func(*ColumnDef) *ColumnDef) *Columns {
	edited := *c
	edited.List = make([]*ColumnDef, 0, len(c.List))
	for _, column := range c.List {
		column = edit(column)
		if column != nil {
			edited.List = append(edited.List, column)
		}
	}
	return &edited
}

// All returns the columns in order. A nil receiver has none.
func (c *Columns) All() []*ColumnDef {
	if c == nil {
		return nil
	}
	return c.List
}

// ByName indexes the columns by folded name.
func (c *Columns) ByName() map[string]*ColumnDef {
	index := make(map[string]*ColumnDef, len(c.All()))
	for _, column := range c.All() {
		index[Fold(column.Name)] = column
	}
	return index
}

// After returns the columns that follow the one with this number. If that one is gone,
// only the order in which they were added can tell which those are.
func (c *Columns) After(number int) ([]*ColumnDef, error) {
	all := c.All()
	i := slices.IndexFunc(all, func(column *ColumnDef) bool { return column.Number == number })
	if i >= 0 {
		return all[i+1:], nil
	}
	if c != nil && c.Reordered {
		return nil, Errorf(Conflict,
			"the column at the cursor is gone, and its table's columns were reordered; read the list from its start")
	}
	i = slices.IndexFunc(all, func(column *ColumnDef) bool { return column.Number > number })
	if i >= 0 {
		return all[i:], nil
	}
	return nil, nil
}
