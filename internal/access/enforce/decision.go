package enforce

import (
	"fmt"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Decision is the answer to a question. Its zero value allows, without restriction.
type Decision struct {
	Denial    *Denial
	RowFilter string // empty for all rows
	Masks     []Mask
	MaxRows   *int
	Notices   []string

	// Maskable says that a mask could cover a column that the question did not name.
	Maskable bool

	// OnColumnNames says that a condition looked at which columns are touched.
	OnColumnNames bool

	// Logged are the policies that ask for an entry in the access log.
	Logged     []*catalog.Policy
	Violations []string
	Alert      bool

	steps       []Step
	columnSteps func() []Step
}

// A Denial is the first reason for which an operation is not allowed.
type Denial struct {
	Policy  *catalog.Policy // nil if the question must name its columns
	Detail  string          // tells of the policy's content
	Message string          // from the policy's author to the subject
}

// A Mask is the SQL that stands in for a column.
type Mask struct {
	Column     string
	Type       catalog.MaskType
	Expression string
	Policy     *catalog.Policy
}

// An Outcome is what became of a policy.
type Outcome string

// The outcomes.
const (
	Applied    Outcome = "APPLIED"
	Overridden Outcome = "OVERRIDDEN"
	NoMatch    Outcome = "NO_MATCH"
	Violated   Outcome = "VIOLATED"
	Monitored  Outcome = "MONITORED"
	Disabled   Outcome = "DISABLED"
)

// A Step says what became of one policy, for the object or for one column.
type Step struct {
	Policy    *catalog.Policy
	Column    *string
	MatchType *MatchType
	Outcome   Outcome
	Detail    string // names no other policy, since its reader may see only this one
}

const disabledDetail = "the policy is disabled"

// Trace returns the steps in the order of evaluation. There can be one for each policy
// and column, so they are worked out only on request.
func (d *Decision) Trace() []Step {
	if d.columnSteps == nil {
		return d.steps
	}
	return slices.Concat(d.steps, d.columnSteps())
}

// Restricted reports whether the subject may not see all of the raw data.
func (d *Decision) Restricted() bool {
	return d.RowFilter != "" || len(d.Masks) > 0 || d.MaxRows != nil
}

// Explain gives the reason in words. Of a policy that is not readable, it gives only the author's message.
func (d *Denial) Explain(readable func(*catalog.Policy) bool) string {
	var reason string
	switch {
	case d.Policy == nil:
		return "it has no registered columns, and a mask may cover some; name the columns, or register them"
	case readable(d.Policy):
		reason = fmt.Sprintf("policy %q denies it, as %s", d.Policy.Name, d.Detail)
	default:
		reason = "a policy denies it"
	}
	if d.Message != "" {
		reason += ": " + d.Message
	}
	return reason
}
