package query

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// DataAccessInput asks on what terms a table may be read.
type DataAccessInput struct {
	Inquiry
	Table   string
	Columns []string
	Dialect sql.Dialect
	Probe   bool
}

// AccessDecisionsInput asks about several operations of one subject.
type AccessDecisionsInput struct {
	Inquiry
	Requests []AccessRequestInput
}

// AccessRequestInput is one operation on one object.
type AccessRequestInput struct {
	Operation   authz.Action
	Object      catalog.Ref
	Columns     []string
	NewFullName *string
}

func (in AccessRequestInput) request() (request, error) {
	r, err := newRequest(in.Operation, in.Object, in.Columns)
	if err != nil || in.NewFullName == nil {
		return r, err
	}
	if in.Operation != authz.Rename {
		return r, catalog.Errorf(catalog.BadInput, "only RENAME takes a newFullName")
	}
	destination, err := catalog.Ref{Type: in.Object.Type, FullName: *in.NewFullName}.Path()
	r.destination = &destination
	return r, err
}

// DataAccess is the verdict on reading a table.
type DataAccess struct{ *Verdict }

// An AccessDecision is the verdict on any operation.
type AccessDecision struct{ *Verdict }

// An AppliedMask is the SQL that stands in for a column.
type AppliedMask struct {
	Column     string
	MaskType   catalog.MaskType
	Expression string
	Policy     *Policy
}

// DataAccess says which rows and columns of a table the subject may read.
func (s *Session) DataAccess(ctx context.Context, in DataAccessInput) (*DataAccess, error) {
	asked, err := newRequest(authz.Read, catalog.Ref{Type: catalog.Table, FullName: in.Table}, in.Columns)
	if err != nil {
		return nil, err
	}
	verdicts, err := s.ask(ctx, in.Inquiry, in.Dialect, in.Probe, []request{asked})
	if verdicts == nil {
		return nil, err
	}
	return &DataAccess{verdicts[0]}, nil
}

// AccessDecisions decides each request, in order.
func (s *Session) AccessDecisions(ctx context.Context, in AccessDecisionsInput) ([]*AccessDecision, error) {
	err := catalog.CheckBatch("requests", len(in.Requests))
	requests := make([]request, len(in.Requests))
	for i := 0; err == nil && i < len(requests); i++ {
		requests[i], err = in.Requests[i].request()
		err = catalog.At(err, "requests[%d]", i)
	}
	if err != nil {
		return nil, err
	}
	verdicts, err := s.ask(ctx, in.Inquiry, sql.PostgreSQL, false, requests)
	if verdicts == nil {
		return nil, err
	}
	return loaders.Each(verdicts, func(v *Verdict) *AccessDecision { return &AccessDecision{v} }), nil
}

// ask decides and records. It returns nil on an error, and to a stranger.
func (s *Session) ask(ctx context.Context, in Inquiry, dialect sql.Dialect, probe bool, requests []request) ([]*Verdict, error) {
	q, err := s.inquire(ctx, in, dialect, probe)
	if q == nil {
		return nil, err
	}
	verdicts, err := q.decide(ctx, requests)
	if err == nil {
		err = q.record(ctx, verdicts)
	}
	if err != nil {
		return nil, err
	}
	return verdicts, nil
}

// Table returns the full name.
func (a DataAccess) Table() string { return a.named().FullName() }

// Reason says why the table may not be read.
func (a DataAccess) Reason() *string { return a.denial() }

// RowFilter returns the predicate that rows must pass, or nil for all.
func (a DataAccess) RowFilter() *string {
	if a.decision.RowFilter == "" {
		return nil
	}
	return &a.decision.RowFilter
}

// Masks returns a mask for each column that has one.
func (a DataAccess) Masks() []AppliedMask {
	policies := map[*catalog.Policy]*Policy{}
	return loaders.Each(a.decision.Masks, func(mask enforce.Mask) AppliedMask {
		policy, known := policies[mask.Policy]
		if !known {
			policy = a.inquiry.lake.policy(mask.Policy)
			policies[mask.Policy] = policy
		}
		return AppliedMask{mask.Column, mask.Type, mask.Expression, policy}
	})
}

// MaxRows returns the most rows that may be read.
func (a DataAccess) MaxRows() *int { return a.decision.MaxRows }

// Notices returns the messages for the subject.
func (a DataAccess) Notices() []string { return append([]string{}, a.decision.Notices...) }

// Revision returns the revision that was evaluated.
func (a DataAccess) Revision() int64 { return a.inquiry.lake.view.Revision }

// Restricted reports whether an allowed read comes with a filter, a mask or a row limit. Raw
// files hold every column, so those that were not asked about count too.
func (d AccessDecision) Restricted() bool {
	switch {
	case !d.Allowed() || d.operation != authz.Read:
		return false
	case d.decision.Restricted():
		return true
	case d.columns == nil:
		return false
	}
	whole := d.question
	whole.Columns = whole.Registered
	return enforce.Evaluate(d.scope, &whole).Restricted()
}

// Reason says why the operation is allowed or not.
func (d AccessDecision) Reason() string {
	switch denial := d.denial(); {
	case denial != nil:
		return *denial
	case d.Restricted():
		return "privileges allow it, and policies restrict the rows or columns"
	}
	return "privileges allow it, and no policy denies it"
}
