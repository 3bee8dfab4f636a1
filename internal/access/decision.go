package access

import (
	"context"
	"fmt"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/accesslog"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// A Decision is the answer to a request: whether the operation is allowed, and on what terms.
//
// It holds everything, including names and policies that the asker may not see. So it must not
// be shown as it is, except to a query engine, which may know what applies to anyone.
type Decision struct {
	Request
	Subject *Subject
	Object  *catalog.Node // what the request's path led to

	Registered []*catalog.ColumnDef // all that the table is known to have
	Touched    []*catalog.ColumnDef // by the operation; nil if that is not known

	// Terms are the filter, the masks and the rest that policies add. If privileges refuse, they let no rows through.
	Terms *enforce.Decision

	Behind *Behind // see LookBehindViews

	refused *refusal
	scope   *catalog.Scope
}

// Allowed reports whether privileges and policies both allow the operation.
func (d *Decision) Allowed() bool { return d.refused == nil && d.Terms.Denial == nil }

// Privileged reports whether privileges allow the operation, whatever the policies say.
func (d *Decision) Privileged() bool { return d.refused == nil }

// Restricted reports whether an allowed read comes with a filter, a mask or a row limit. Raw
// files hold every column, so those that were not asked about count too.
func (d *Decision) Restricted() bool {
	if !d.Allowed() || d.Operation != authz.Read {
		return false
	}
	if d.Terms.Restricted() {
		return true
	}
	return d.Columns != nil && d.TermsFor(d.Registered).Restricted()
}

// TermsFor evaluates the policies as if the request touched other columns. It is for a decision that privileges allow.
func (d *Decision) TermsFor(touched []*catalog.ColumnDef) *enforce.Decision {
	return d.TermsOf(d.Subject, touched, enforce.NoGuess)
}

// TermsOf is TermsFor for any subject, whatever their privileges.
func (d *Decision) TermsOf(subject *Subject, touched []*catalog.ColumnDef, guess enforce.Guess) *enforce.Decision {
	return enforce.Evaluate(d.scope, &enforce.Request{
		Subject:    &subject.forPolicies,
		Guess:      guess,
		Operation:  d.Operation,
		Object:     d.Object.Judged(),
		Columns:    touched,
		Registered: d.Registered,
		Context:    d.Context,
		Now:        d.Now,
		Dialect:    d.Dialect,
	})
}

// Masks returns the mask of each touched column that has one.
func (d *Decision) Masks(ctx context.Context) ([]enforce.Mask, error) {
	var masks []enforce.Mask
	for mask := range d.Terms.Masks() {
		if err := memory.Charge(ctx, 2*columnBytes+len(mask.Expression)); err != nil {
			return nil, err
		}
		masks = append(masks, mask)
	}
	return masks, nil
}

// KnownTo reports whether an asker may know what the request's path led to.
func (d *Decision) KnownTo(asker *rights.Subject) bool {
	return asker.OnMetalake().May(authz.Inspect) || asker.OnObject(d.Object).Visible()
}

// PathFor returns the object's name as registered if the asker may know it, and otherwise as they wrote it.
func (d *Decision) PathFor(asker *rights.Subject) catalog.Path {
	if d.KnownTo(asker) {
		return d.Object.Path()
	}
	return d.Path
}

// DenialFor says why the operation is not allowed, as far as an asker may know. It is nil if the operation is allowed.
func (d *Decision) DenialFor(asker *rights.Subject) *string {
	if d.Allowed() {
		return nil
	}
	mayNot := func(action authz.Action) string {
		return fmt.Sprintf("%s may not %s %s", d.Subject.Name, rights.Verb(action), d.PathFor(asker))
	}
	switch {
	case d.refused == nil:
		return new(mayNot(d.Operation) + ": " + d.Terms.Denial.Explain(asker.Reads))
	case d.refused.ofMove:
		return new(fmt.Sprintf("%s may not create %s, which a move needs", d.Subject.Name, d.Destination))
	case d.KnownTo(asker):
		return new(mayNot(d.refused.action) + "; that needs " + d.refused.rights.Lacking(d.refused.action))
	}
	return new(mayNot(d.refused.action))
}

// LogEntries returns the entries that the decisions' policies ask for in the access log.
func LogEntries(decisions []*Decision, askedBy string, revision int64) []accesslog.Entry {
	var entries []accesslog.Entry
	for _, d := range decisions {
		if d.Unlogged || len(d.Terms.Logged) == 0 {
			continue
		}
		entry := accesslog.Entry{
			Time:      d.Now,
			User:      d.Subject.Name,
			AskedBy:   askedBy,
			Operation: d.Operation,
			Object:    d.Object.Path().FullName(),
			Allowed:   d.Allowed(),
			Violated:  len(d.Terms.Violations) > 0,
			Alert:     d.Terms.Alert,
			Revision:  revision,
			Policies:  loaders.Each(d.Terms.Logged, func(policy *catalog.Policy) string { return policy.Name }),
		}
		if entry.Violated {
			entry.Detail = new(strings.Join(d.Terms.Violations, "; "))
		}
		entries = append(entries, entry)
	}
	return entries
}
