package catalog

import (
	"cmp"
	"slices"
)

// AccessControl is the type of a policy that narrows what privileges allow.
const AccessControl PolicyType = "ACCESS_CONTROL"

// An EnforcementMode says whether an AccessControl policy changes answers.
type EnforcementMode string

// The modes.
const (
	HardEnforce EnforcementMode = "HARD_ENFORCE"
	Monitor     EnforcementMode = "MONITOR"
)

// An ActionType is something that an AccessControl policy does.
type ActionType string

// The actions.
const (
	BlockAction  ActionType = "BLOCK"
	MaskAction   ActionType = "MASK"
	LogAction    ActionType = "LOG"
	AlertAction  ActionType = "ALERT"
	NotifyAction ActionType = "NOTIFY"
)

// An Operator compares the value of an attribute.
type Operator string

// The operators.
const (
	Equals   Operator = "EQUALS"
	Contains Operator = "CONTAINS"
	Regex    Operator = "REGEX"
)

// AccessControlContent is the content of an AccessControl policy.
type AccessControlContent struct {
	EnforcementMode    EnforcementMode      `json:"enforcementMode"`
	Requirements       []*AccessRequirement `json:"requirements"`
	RowFilters         []*AccessFilter      `json:"rowFilters"`
	EnforcementActions []*EnforcementAction `json:"enforcementActions"`
	MaxRows            *int                 `json:"maxRows"`
	Facts              JSON                 `json:"properties,omitempty"`
}

// A SubjectTest compares an attribute, has a condition, or both.
type SubjectTest struct {
	Attribute *string  `json:"attribute"`
	Operator  Operator `json:"operator"`
	Value     *string  `json:"value"`
	Condition *string  `json:"condition"`
}

// An AccessRequirement is a test that the subject must pass.
type AccessRequirement struct {
	Name    string      `json:"name"`
	Enabled bool        `json:"enabled"`
	Test    SubjectTest `json:"test"`
}

// An AccessFilter restricts the rows of subjects who pass its test, or of all if it has none.
type AccessFilter struct {
	Name       string       `json:"name"`
	Enabled    bool         `json:"enabled"`
	When       *SubjectTest `json:"when"`
	Expression string       `json:"expression"`
}

// An EnforcementAction is one action of an AccessControl policy.
type EnforcementAction struct {
	ActionType ActionType `json:"actionType"`
	Message    *string    `json:"message"`
	Columns    []string   `json:"columns"` // of a MaskAction; nil for all
}

// PolicyType returns AccessControl.
func (c *AccessControlContent) PolicyType() PolicyType { return AccessControl }

// SupportedObjectTypes returns every type that carries policies.
func (c *AccessControlContent) SupportedObjectTypes() []ObjectType { return CarrierTypes() }

// Rules returns the content without its properties.
func (c *AccessControlContent) Rules() JSON {
	rules := *c
	rules.Facts = ""
	return mustEncode(rules)
}

// Properties returns the author's properties.
func (c *AccessControlContent) Properties() JSON { return c.Facts }

// Has reports whether the policy has an action of the type.
func (c *AccessControlContent) Has(wanted ActionType) bool {
	return slices.ContainsFunc(c.EnforcementActions, func(a *EnforcementAction) bool { return a.ActionType == wanted })
}

// Selector returns the columns that the policy's MASK actions cover; without any, all.
func (c *AccessControlContent) Selector() Selector {
	var columns Patterns
	for _, action := range c.EnforcementActions {
		if action.ActionType == MaskAction && action.Columns == nil {
			return Selector{everything, everything, everything}
		}
		for _, name := range action.Columns {
			columns = append(columns, pattern{head: Fold(name)})
		}
	}
	if columns == nil {
		columns = everything
	}
	return Selector{everything, everything, columns}
}

func (c *AccessControlContent) normalize() error {
	c.EnforcementMode = cmp.Or(c.EnforcementMode, HardEnforce)
	c.Requirements = orEmpty(c.Requirements)
	c.RowFilters = orEmpty(c.RowFilters)
	c.EnforcementActions = orEmpty(c.EnforcementActions)
	if c.MaxRows != nil && *c.MaxRows < 0 {
		return Errorf(BadInput, "maxRows is %d; it cannot be negative", *c.MaxRows)
	}
	if err := normalizeProperties(&c.Facts); err != nil {
		return err
	}
	for i, rule := range c.Requirements {
		if err := rule.normalize(); err != nil {
			return At(err, "requirements[%d]", i)
		}
	}
	for i, rule := range c.RowFilters {
		if err := rule.normalize(); err != nil {
			return At(err, "rowFilters[%d]", i)
		}
	}
	for i, action := range c.EnforcementActions {
		if err := action.check(); err != nil {
			return At(err, "enforcementActions[%d]", i)
		}
	}
	return nil
}

func (r *AccessRequirement) normalize() error {
	if err := CheckName("requirement", r.Name); err != nil {
		return err
	}
	return r.Test.normalize()
}

func (f *AccessFilter) normalize() error {
	if err := CheckName("filter", f.Name); err != nil {
		return err
	}
	return f.When.normalize()
}

func (t *SubjectTest) normalize() error {
	if t == nil {
		return nil
	}
	t.Operator = cmp.Or(t.Operator, Equals)
	switch {
	case (t.Attribute == nil) != (t.Value == nil):
		return Errorf(BadInput, "a test needs attribute and value together")
	case t.Attribute != nil:
		return CheckName("attribute", *t.Attribute)
	case t.Condition == nil:
		return Errorf(BadInput, "the test is empty; give an attribute and a value, a condition, or both")
	}
	return nil
}

func (a *EnforcementAction) check() error {
	switch {
	case a.Columns == nil:
		return nil
	case a.ActionType != MaskAction:
		return Errorf(BadInput, "only a MASK action has columns")
	case len(a.Columns) == 0:
		return Errorf(BadInput, "columns is empty, so nothing would be masked; leave it out for all")
	}
	return CheckNames("column", a.Columns)
}
