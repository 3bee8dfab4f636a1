package catalog

// ColumnMask is the type of a policy that says how someone sees the values of a column.
const ColumnMask PolicyType = "COLUMN_MASK"

// A MaskType says what becomes of a column's values.
type MaskType string

// The types of mask.
const (
	Redact       MaskType = "REDACT"
	ShowFirst4   MaskType = "SHOW_FIRST_4"
	ShowLast4    MaskType = "SHOW_LAST_4"
	Hash         MaskType = "HASH"
	DateShowYear MaskType = "DATE_SHOW_YEAR"
	Nullify      MaskType = "NULLIFY"
	CustomMask   MaskType = "CUSTOM"
	NoMask       MaskType = "NONE"
)

// ColumnMaskContent is the content of a ColumnMask policy.
type ColumnMaskContent struct {
	Schemas []string          `json:"schemas"`
	Tables  []string          `json:"tables"`
	Columns []string          `json:"columns"`
	Masks   []*ColumnMaskRule `json:"masks"`
	Facts   JSON              `json:"properties,omitempty"`
}

// A ColumnMaskRule gives an audience a mask. Just a CustomMask has an expression.
type ColumnMaskRule struct {
	Audience   Audience `json:"audience"`
	MaskType   MaskType `json:"maskType"`
	Expression *string  `json:"expression"`
}

// PolicyType returns ColumnMask.
func (c *ColumnMaskContent) PolicyType() PolicyType { return ColumnMask }

// SupportedObjectTypes returns the types at or above a table or view.
func (c *ColumnMaskContent) SupportedObjectTypes() []ObjectType { return relationTypes }

// Rules returns the content without its properties.
func (c *ColumnMaskContent) Rules() JSON {
	rules := *c
	rules.Facts = ""
	return mustEncode(rules)
}

// Properties returns the author's properties.
func (c *ColumnMaskContent) Properties() JSON { return c.Facts }

// Selector returns the patterns.
func (c *ColumnMaskContent) Selector() Selector {
	return Selector{NewPatterns(c.Schemas), NewPatterns(c.Tables), NewPatterns(c.Columns)}
}

func (c *ColumnMaskContent) normalize() error {
	if len(c.Masks) == 0 {
		return Errorf(BadInput, "masks is empty; give at least one rule")
	}
	for i, rule := range c.Masks {
		if (rule.MaskType == CustomMask) != (rule.Expression != nil) {
			return Errorf(BadInput, "masks[%d]: a CUSTOM mask needs an expression, and no other type takes one", i)
		}
		if err := rule.Audience.normalize(); err != nil {
			return At(err, "masks[%d]", i)
		}
	}
	if err := normalizePatterns("schemas", &c.Schemas); err != nil {
		return err
	}
	if err := normalizePatterns("tables", &c.Tables); err != nil {
		return err
	}
	if err := normalizePatterns("columns", &c.Columns); err != nil {
		return err
	}
	return normalizeProperties(&c.Facts)
}
