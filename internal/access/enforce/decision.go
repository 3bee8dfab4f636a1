package enforce

import (
	"fmt"
	"iter"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Decision is the answer to a request. Without a denial, the operation is allowed on the terms of the
// row filter, the masks and the row limit, which the engine enforces. With one, the filter is NoRows.
// The evaluator logs nothing itself: Logged, Violations and Alert tell its caller what to record.
// The zero value allows, without restriction.
type Decision struct {
	Denial    *Denial
	RowFilter string // empty for all rows
	MaxRows   *int
	Notices   []string

	// Maskable says that a mask could cover a column that the request did not name.
	Maskable bool

	// OnColumnNames says that a condition looked at which columns are touched.
	OnColumnNames bool

	Basis Basis

	// Logged are the policies that ask for an entry in the access log.
	Logged     []*catalog.Policy
	Violations []string
	Alert      bool

	steps   []Step
	masks   *maskEvaluation   // nil unless the request reads rows
	masked  bool              // a touched column has a mask
	counted []*catalog.Policy // the filters and access control policies that matched the table
	bytes   int
}

// A Denial is the first reason for which an operation is not allowed.
type Denial struct {
	Policy  *catalog.Policy // nil if the request must name its columns
	Detail  string          // tells of the policy's content
	Message string          // from the policy's author to the subject
}

// A Mask is the SQL that stands in for a column. Its type is the one that was applied, which is
// NULLIFY where the policy's own could not be.
type Mask struct {
	Column     string
	Type       catalog.MaskType
	Expression string
	Policy     *catalog.Policy
}

// Restricted reports whether the subject may not see all of the raw data.
func (d *Decision) Restricted() bool {
	return d.RowFilter != "" || d.masked || d.MaxRows != nil
}

// Masks yields the mask of each touched column that has one. A table can have thousands,
// and most askers only want to know whether they may read it, so they are made on request.
func (d *Decision) Masks() iter.Seq[Mask] {
	return func(yield func(Mask) bool) {
		if d.masked {
			d.masks.all(yield)
		}
	}
}

// Bytes returns about how much memory the decision holds.
func (d *Decision) Bytes() int { return d.bytes }

// Explain gives the reason in words. Of a policy that is not readable, it gives only the author's message.
func (d *Denial) Explain(readable func(*catalog.Policy) bool) string {
	if d.Policy == nil {
		return "it has no registered columns, and a mask may cover some; name the columns, or register them"
	}
	reason := "a policy denies it"
	if readable(d.Policy) {
		reason = fmt.Sprintf("policy %q denies it, as %s", d.Policy.Name, d.Detail)
	}
	if d.Message != "" {
		reason += ": " + d.Message
	}
	return reason
}
