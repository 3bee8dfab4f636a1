package catalog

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

// A PolicyContent is content as users send it and stores keep it: one member is
// set, and that gives the type.
type PolicyContent struct {
	Custom *CustomContent `json:"custom,omitempty"`
}

// set returns the members that are set. It lists every type of policy.
func (c *PolicyContent) set() []Content {
	return appendSet(make([]Content, 0, 1), c.Custom)
}

func appendSet[T any, P interface {
	*T
	Content
}](set []Content, member P) []Content {
	if member == nil {
		return set
	}
	return append(set, member)
}

// Body returns the one member of normalized content.
func (c *PolicyContent) Body() Content { return c.set()[0] }

// Normalize checks the content and fills in its defaults.
func (c *PolicyContent) Normalize() error {
	if set := c.set(); len(set) != 1 {
		return Errorf(BadInput, "content needs exactly one member, such as custom, but has %d", len(set))
	}
	if err := c.Body().normalize(); err != nil {
		return err
	}
	text, err := NewJSON(c.Body())
	if err == nil && len(text) > MaxContentBytes {
		return Errorf(LimitExceeded, "the content has %d bytes; the limit is %d", len(text), MaxContentBytes)
	}
	return err
}
