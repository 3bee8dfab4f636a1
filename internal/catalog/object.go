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
