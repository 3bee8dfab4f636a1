package catalog

import (
	"encoding/json"
	"slices"
	"strings"
)

// Custom is the type of a policy whose rules Precept does not interpret.
const Custom PolicyType = "CUSTOM"

// CustomContent is the content of a Custom policy.
type CustomContent struct {
	Types       []ObjectType `json:"supportedObjectTypes"`
	CustomRules JSON         `json:"customRules"`
	Facts       JSON         `json:"properties"`

	// GivenText is another way to send CustomRules. It is never stored.
	GivenText *string `json:"customRulesText,omitempty"`
}

// PolicyType returns Custom.
func (c *CustomContent) PolicyType() PolicyType { return Custom }

// SupportedObjectTypes returns the types that the author declared.
func (c *CustomContent) SupportedObjectTypes() []ObjectType { return c.Types }

// Rules returns the author's rules.
func (c *CustomContent) Rules() JSON { return c.CustomRules }

// RulesText returns the author's rules as text.
func (c *CustomContent) RulesText() string { return string(c.CustomRules) }

// Properties returns the author's properties.
func (c *CustomContent) Properties() JSON { return c.Facts }

func (c *CustomContent) normalize() error {
	if len(c.Types) == 0 {
		return Errorf(BadInput, "supportedObjectTypes is empty; name at least one type, such as TABLE")
	}
	var distinct []ObjectType
	for _, objectType := range c.Types {
		if !slices.Contains(distinct, objectType) {
			distinct = append(distinct, objectType)
		}
	}
	c.Types = distinct
	if err := c.readText(); err != nil {
		return err
	}
	c.CustomRules = c.CustomRules.OrEmpty()
	if err := c.CustomRules.CheckObject("customRules"); err != nil {
		return err
	}
	return normalizeProperties(&c.Facts)
}

func (c *CustomContent) readText() (err error) {
	if c.GivenText == nil {
		return nil
	}
	if c.CustomRules != "" {
		return Errorf(BadInput, "both customRules and customRulesText are given; keep one")
	}
	if !json.Valid([]byte(*c.GivenText)) {
		return Errorf(BadInput, "customRulesText is not valid JSON")
	}
	var rules any
	decoder := json.NewDecoder(strings.NewReader(*c.GivenText))
	decoder.UseNumber()
	if err := decoder.Decode(&rules); err != nil {
		return err
	}
	c.GivenText = nil
	c.CustomRules, err = NewJSON(rules)
	return err
}
