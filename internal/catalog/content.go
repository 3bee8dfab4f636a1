package catalog

import (
	"cmp"
	"slices"
)

// A PolicyType says what a policy is for.
type PolicyType string

// A Content is the rules of one type of policy. Each type has a file of its own.
type Content interface {
	PolicyType() PolicyType
	SupportedObjectTypes() []ObjectType
	Rules() JSON
	Properties() JSON

	// normalize checks the content and fills in its defaults. Doing it again changes nothing.
	normalize() error
}

// An EnforcingContent is that of a policy which restricts access to data.
type EnforcingContent interface {
	Content
	Selector() Selector
}

// A PolicyContent is content as users send it and stores keep it: one member is
// set, and that gives the type.
type PolicyContent struct {
	Custom            *CustomContent        `json:"custom,omitempty"`
	IcebergCompaction *CompactionContent    `json:"icebergCompaction,omitempty"`
	IcebergEncryption *EncryptionContent    `json:"icebergEncryption,omitempty"`
	RowFilter         *RowFilterContent     `json:"rowFilter,omitempty"`
	ColumnMask        *ColumnMaskContent    `json:"columnMask,omitempty"`
	AccessControl     *AccessControlContent `json:"accessControl,omitempty"`
}

// members returns one for each type of policy, nil where it is not set.
func (c *PolicyContent) members() [6]Content {
	return [...]Content{
		member(c.Custom), member(c.IcebergCompaction), member(c.IcebergEncryption),
		member(c.RowFilter), member(c.ColumnMask), member(c.AccessControl),
	}
}

func member[T any, P interface {
	*T
	Content
}](content P) Content {
	if content == nil {
		return nil
	}
	return content
}

// Body returns the one member of normalized content.
func (c *PolicyContent) Body() Content {
	members := c.members()
	return cmp.Or(members[:]...)
}

// Normalize checks the content and fills in its defaults.
func (c *PolicyContent) Normalize() error {
	members := c.members()
	set := slices.DeleteFunc(members[:], func(m Content) bool { return m == nil })
	if len(set) != 1 {
		return Errorf(BadInput, "content needs exactly one member, such as custom, but has %d", len(set))
	}
	if err := c.Body().normalize(); err != nil {
		return err
	}
	text, err := NewJSON(c.Body())
	if err != nil {
		return err
	}
	if len(text) > MaxContentBytes {
		return Errorf(LimitExceeded, "the content has %d bytes; the limit is %d", len(text), MaxContentBytes)
	}
	return nil
}

// mustEncode encodes a value that is made of checked content, which cannot fail.
func mustEncode(value any) JSON {
	text, err := NewJSON(value)
	if err != nil {
		panic(err)
	}
	return text
}

// What the built-in types about tables, and about views too, are meant for.
var (
	tableTypes    = []ObjectType{Catalog, Schema, Table}
	relationTypes = []ObjectType{Catalog, Schema, Table, View}
)

func normalizeProperties(properties *JSON) error {
	*properties = properties.OrEmpty()
	_, err := properties.Strings("properties")
	return err
}

// orEmpty returns an empty list for a missing one, so that equal content is stored alike.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
