package catalog

// RowFilter is the type of a policy that says which rows of a table someone sees.
const RowFilter PolicyType = "ROW_FILTER"

// RowFilterContent is the content of a RowFilter policy.
type RowFilterContent struct {
	Schemas []string         `json:"schemas"`
	Tables  []string         `json:"tables"`
	Filters []*RowFilterRule `json:"filters"`
	Facts   JSON             `json:"properties,omitempty"`
}

// A RowFilterRule gives an audience the rows that pass an expression; without one, all.
type RowFilterRule struct {
	Audience   Audience `json:"audience"`
	Expression *string  `json:"expression"`
}

// PolicyType returns RowFilter.
func (c *RowFilterContent) PolicyType() PolicyType { return RowFilter }

// SupportedObjectTypes returns the types at or above a table or view.
func (c *RowFilterContent) SupportedObjectTypes() []ObjectType { return relationTypes }

// Rules returns the content without its properties.
func (c *RowFilterContent) Rules() JSON {
	rules := *c
	rules.Facts = ""
	return mustEncode(rules)
}

// Properties returns the author's properties.
func (c *RowFilterContent) Properties() JSON { return c.Facts }

// Selector returns the patterns.
func (c *RowFilterContent) Selector() Selector {
	return Selector{NewPatterns(c.Schemas), NewPatterns(c.Tables), everything}
}

func (c *RowFilterContent) normalize() error {
	if len(c.Filters) == 0 {
		return Errorf(BadInput, "filters is empty; give at least one rule")
	}
	for i, rule := range c.Filters {
		if err := rule.Audience.normalize(); err != nil {
			return At(err, "filters[%d]", i)
		}
	}
	if err := normalizePatterns("schemas", &c.Schemas); err != nil {
		return err
	}
	if err := normalizePatterns("tables", &c.Tables); err != nil {
		return err
	}
	return normalizeProperties(&c.Facts)
}
