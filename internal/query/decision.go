package query

import (
	"context"

	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// An AccessDecision is the decision on any operation, as the caller may see it.
type AccessDecision struct {
	decision *access.Decision
	lake     *lake
}

// DataAccess is the decision on reading a table, as the caller may see it.
type DataAccess struct{ AccessDecision }

// An AppliedMask is the SQL that stands in for a column.
type AppliedMask struct {
	Column     string
	MaskType   catalog.MaskType
	Expression string
	Policy     *Policy // nil if the caller may not read it
}

// An EvaluationStep says what became of a policy that the caller may read.
type EvaluationStep struct {
	Policy    *Policy
	Column    *string
	MatchType *enforce.MatchType
	Outcome   enforce.Outcome
	Detail    string
}

func (l *lake) accessDecision(decision *access.Decision) *AccessDecision {
	return &AccessDecision{decision, l}
}

func (l *lake) dataAccess(decision *access.Decision) *DataAccess {
	return &DataAccess{AccessDecision{decision, l}}
}

// Allowed reports whether privileges and policies both allow the operation.
func (d *AccessDecision) Allowed() bool { return d.decision.Allowed() }

// Restricted reports whether an allowed read comes with a filter, a mask or a row limit.
func (d *AccessDecision) Restricted() bool { return d.decision.Restricted() }

// Reason says why the operation is allowed or not.
func (d *AccessDecision) Reason() string {
	if !d.Allowed() {
		return *d.decision.DenialFor(d.lake.subject)
	}
	if d.Restricted() {
		return "privileges allow it, and policies restrict the rows or columns"
	}
	return "privileges allow it, and no policy denies it"
}

// Trace returns the steps of the evaluation that the caller may know.
func (d *AccessDecision) Trace(ctx context.Context) ([]*EvaluationStep, error) {
	const stepBytes = 128
	steps := []*EvaluationStep{}
	if !d.decision.KnownTo(d.lake.subject) {
		return steps, nil
	}
	for step := range d.decision.Terms.Trace() {
		policy := d.lake.sharedPolicy(step.Policy)
		if policy == nil {
			continue
		}
		if err := memory.Charge(ctx, stepBytes+len(step.Detail)); err != nil {
			return nil, err
		}
		steps = append(steps, &EvaluationStep{
			Policy:    policy,
			Column:    step.Column,
			MatchType: step.MatchType,
			Outcome:   step.Outcome,
			Detail:    step.Detail,
		})
	}
	return steps, nil
}

// Table returns the full name.
func (a *DataAccess) Table() string { return a.decision.PathFor(a.lake.subject).FullName() }

// Registered reports whether there is a record of the table, as far as the caller may know.
func (a *DataAccess) Registered() bool {
	return a.decision.Object.Registered() && a.decision.KnownTo(a.lake.subject)
}

// Reason says why the table may not be read, and is nil if it may.
func (a *DataAccess) Reason() *string { return a.decision.DenialFor(a.lake.subject) }

// RowFilter returns the predicate that rows must pass, or nil for all.
func (a *DataAccess) RowFilter() *string {
	if a.decision.Terms.RowFilter == "" {
		return nil
	}
	return &a.decision.Terms.RowFilter
}

// Masks returns a mask for each column that has one.
func (a *DataAccess) Masks(ctx context.Context) ([]AppliedMask, error) {
	masks, err := a.decision.Masks(ctx)
	return loaders.Each(masks, func(mask enforce.Mask) AppliedMask {
		return AppliedMask{
			Column:     mask.Column,
			MaskType:   mask.Type,
			Expression: mask.Expression,
			Policy:     a.lake.sharedPolicy(mask.Policy),
		}
	}), err
}

// MaxRows returns the most rows that may be read.
func (a *DataAccess) MaxRows() *int { return a.decision.Terms.MaxRows }

// Notices returns the messages for the subject.
func (a *DataAccess) Notices() []string {
	notices := append([]string{}, a.decision.Terms.Notices...)
	behind := a.decision.RestrictionBehind(a.lake.subject)
	if behind != nil {
		notices = append(notices, *behind)
	}
	return notices
}

// Revision returns the revision that was evaluated.
func (a *DataAccess) Revision() int64 { return a.lake.view.Revision }
