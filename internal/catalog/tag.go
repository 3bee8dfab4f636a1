package catalog

import "slices"

// A Tag is the record of a tag.
type Tag struct {
	ID      ID        `json:"id"`
	Name    string    `json:"name"`
	Comment *string   `json:"comment,omitempty"`
	Owner   Principal `json:"owner"`
	Audit   Audit     `json:"audit"`

	// Attachments of a deleted policy stay listed until it is swept.
	Attachments []TagAttachment `json:"attachments,omitempty"`
}

// A TagValue matches exactly. The empty one stands for no value.
type TagValue string

// A TagAttachment attaches a policy to a tag: for one value, or with none for any.
type TagAttachment struct {
	Policy ID       `json:"policy"`
	Value  TagValue `json:"value,omitempty"`
}

// An Assignment is a tag on an object or column.
type Assignment struct {
	Tag   ID       `json:"tag"`
	Value TagValue `json:"value,omitempty"`
}

// NewTagValue checks a value that may have been left out.
func NewTagValue(given *string) (TagValue, error) {
	if given == nil {
		return "", nil
	}
	if CheckName("", *given) != nil {
		return "", Errorf(BadInput,
			"the tag value %.300q needs 1 to %d characters, with no control character and no space at either end; "+
				"leave it out for none", *given, MaxNameLength)
	}
	return TagValue(*given), nil
}

// Text returns the value, or nil for none.
func (v TagValue) Text() *string {
	if v == "" {
		return nil
	}
	return new(string(v))
}

// PoliciesFor returns the policies that come with the tag where it has this value, each once.
func (t *Tag) PoliciesFor(value TagValue) []ID {
	var ids []ID
	for _, attachment := range t.Attachments {
		if attachment.Value == "" || attachment.Value == value {
			ids = append(ids, attachment.Policy)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// An EffectiveTag is a tag as one object has it, from the nearest assignment.
type EffectiveTag struct {
	Tag    *Tag
	Value  TagValue
	Source *Node
}

// EffectiveTags returns the tags on n or above it, each once, nearest first. Then come those that it has as a partition.
func (s *Scope) EffectiveTags(n *Node) []EffectiveTag {
	tags := s.ownTags(n)
	for _, other := range s.GovernedAs(n) {
		for _, effective := range s.EffectiveTags(other) {
			if !slices.ContainsFunc(tags, func(known EffectiveTag) bool { return known.Tag == effective.Tag }) {
				tags = append(tags, effective)
			}
		}
	}
	return tags
}

func (s *Scope) ownTags(n *Node) []EffectiveTag {
	var tags []EffectiveTag
	for node := n; node != nil; node = node.Parent {
		nearer := tags
		for _, assignment := range node.Assignments() {
			tag := s.Tags[assignment.Tag]
			if tag != nil && !slices.ContainsFunc(nearer, func(known EffectiveTag) bool { return known.Tag == tag }) {
				tags = append(tags, EffectiveTag{tag, assignment.Value, node})
			}
		}
	}
	return tags
}
