package harness

import (
	"strings"

	"github.com/tidwall/gjson"
)

// A tag is written as its name, or as its name, an = and a value.

func tagInput(nameMember, tag string) M {
	name, value, hasValue := strings.Cut(tag, "=")
	if !hasValue {
		return M{nameMember: name}
	}
	return M{nameMember: name, "value": value}
}

// CreateTag creates a tag, and returns its id.
func (c *Caller) CreateTag(name string) string {
	c.t.Helper()
	return c.Mutate("createMetadataTag", M{"name": name}, "tag { id }").Get("tag.id").String()
}

// Tag puts a tag on an object or column.
func (c *Caller) Tag(target, tag string) gjson.Result {
	c.t.Helper()
	return c.Mutate("associateMetadataTags", M{"object": Ref(target), "tagsToAdd": tagInput("name", tag)})
}

// Untag takes a tag off an object or column.
func (c *Caller) Untag(target, name string) gjson.Result {
	c.t.Helper()
	return c.Mutate("associateMetadataTags", M{"object": Ref(target), "tagsToRemove": name})
}

// AttachToTag attaches policies to a tag.
func (c *Caller) AttachToTag(tag string, policies ...string) gjson.Result {
	c.t.Helper()
	return c.Mutate("associateTagPolicies", merged(tagInput("tag", tag), M{"policiesToAdd": policies}))
}

// DetachFromTag detaches policies from a tag.
func (c *Caller) DetachFromTag(tag string, policies ...string) gjson.Result {
	c.t.Helper()
	return c.Mutate("associateTagPolicies", merged(tagInput("tag", tag), M{"policiesToRemove": policies}))
}
