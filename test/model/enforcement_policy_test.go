package model

import "encoding/json"

// The types here are the contents of the three enforcing types of policy. Their JSON is the API's input.

// An enforcingContent has exactly one member.
type enforcingContent struct {
	RowFilter     *ruleList      `json:"rowFilter,omitempty"`
	ColumnMask    *ruleList      `json:"columnMask,omitempty"`
	AccessControl *accessControl `json:"accessControl,omitempty"`
}

// A ruleList is the content of a ROW_FILTER, which has Filters, or of a COLUMN_MASK, which has Masks.
// Patterns that are left out match every name.
type ruleList struct {
	Schemas []string `json:"schemas,omitempty"`
	Tables  []string `json:"tables,omitempty"`
	Columns []string `json:"columns,omitempty"`
	Filters []rule   `json:"filters,omitempty"`
	Masks   []rule   `json:"masks,omitempty"`
}

type rule struct {
	Audience   audience `json:"audience"`
	MaskType   maskType `json:"maskType,omitempty"`
	Expression string   `json:"expression,omitempty"`
}

type audience struct {
	Users     []string   `json:"users,omitempty"`
	Groups    []string   `json:"groups,omitempty"`
	Roles     []string   `json:"roles,omitempty"`
	Condition *condition `json:"condition,omitempty"`
}

type maskType string

const (
	redact       maskType = "REDACT"
	showFirst4   maskType = "SHOW_FIRST_4"
	showLast4    maskType = "SHOW_LAST_4"
	hash         maskType = "HASH"
	dateShowYear maskType = "DATE_SHOW_YEAR"
	nullify      maskType = "NULLIFY"
	customMask   maskType = "CUSTOM"
	noMask       maskType = "NONE"
)

type accessControl struct {
	Mode         string         `json:"enforcementMode"`
	Requirements []requirement  `json:"requirements,omitempty"`
	Filters      []accessFilter `json:"rowFilters,omitempty"`
	Actions      []action       `json:"enforcementActions,omitempty"`
	MaxRows      int            `json:"maxRows,omitempty"`
}

type requirement struct {
	Name    string      `json:"name"`
	Enabled bool        `json:"enabled"`
	Test    subjectTest `json:"test"`
}

type accessFilter struct {
	Name       string       `json:"name"`
	Enabled    bool         `json:"enabled"`
	When       *subjectTest `json:"when,omitempty"`
	Expression string       `json:"expression"`
}

type subjectTest struct {
	Attribute string     `json:"attribute,omitempty"`
	Operator  string     `json:"operator,omitempty"`
	Value     string     `json:"value,omitempty"`
	Condition *condition `json:"condition,omitempty"`
}

type action struct {
	Type    string   `json:"actionType"`
	Message string   `json:"message,omitempty"`
	Columns []string `json:"columns,omitempty"`
}

// A truth is the result of a condition or a test.
type truth int

const (
	fails truth = iota
	holds
	inDoubt // it cannot be evaluated
)

func truthOf(b bool) truth {
	if b {
		return holds
	}
	return fails
}

// A condition is said twice: in CEL for the server, and in Go for the model.
type condition struct {
	cel      string
	evaluate func(request) truth
}

func (c condition) MarshalJSON() ([]byte, error) { return json.Marshal(c.cel) }
