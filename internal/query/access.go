package query

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// DataAccessInput asks on what terms a table may be read.
type DataAccessInput struct {
	AccessInput
	Table   string
	Columns []string
	Dialect sql.Dialect
	Probe   bool
}

// DataAccess says which rows and columns of a table the subject may read.
func (s *Session) DataAccess(ctx context.Context, in DataAccessInput) (*DataAccess, error) {
	request, err := access.NewRequest(authz.Read, catalog.Ref{Type: catalog.Table, FullName: in.Table}, in.Columns)
	if err != nil {
		return nil, err
	}
	d, err := s.decider(ctx, in.AccessInput, in.Dialect, in.Probe)
	if d == nil {
		return nil, err
	}
	decisions, err := d.decideAndRecord(ctx, []access.Request{request})
	if decisions == nil {
		return nil, err
	}
	if err := access.LookBehindViews(ctx, d.lake.view, decisions); err != nil {
		return nil, err
	}
	return d.lake.dataAccess(decisions[0]), nil
}

// AccessDecisionsInput asks about several operations of one subject.
type AccessDecisionsInput struct {
	AccessInput
	Requests []AccessRequestInput
}

// AccessRequestInput is one operation on one object.
type AccessRequestInput struct {
	Operation   authz.Action
	Object      catalog.Ref
	Columns     []string
	NewFullName *string
}

// AccessDecisions decides each request, in order.
func (s *Session) AccessDecisions(ctx context.Context, in AccessDecisionsInput) ([]*AccessDecision, error) {
	if err := catalog.CheckBatch("requests", len(in.Requests)); err != nil {
		return nil, err
	}
	requests := make([]access.Request, len(in.Requests))
	for i, given := range in.Requests {
		request, err := given.request()
		if err != nil {
			return nil, catalog.At(err, "requests[%d]", i)
		}
		requests[i] = request
	}
	d, err := s.decider(ctx, in.AccessInput, sql.PostgreSQL, false)
	if d == nil {
		return nil, err
	}
	decisions, err := d.decideAndRecord(ctx, requests)
	if decisions == nil {
		return nil, err
	}
	return loaders.Each(decisions, d.lake.accessDecision), nil
}

func (in AccessRequestInput) request() (access.Request, error) {
	request, err := access.NewRequest(in.Operation, in.Object, in.Columns)
	if err != nil || in.NewFullName == nil {
		return request, err
	}
	if in.Operation != authz.Rename {
		return request, catalog.Errorf(catalog.BadInput, "only RENAME takes a newFullName")
	}
	destination, err := catalog.Ref{Type: in.Object.Type, FullName: *in.NewFullName}.Path()
	if err != nil {
		return request, err
	}
	request.Destination = &destination
	return request, nil
}

// CallerAccess says what the caller would get of a table or view. It is nil for any other object, and logs nothing.
func (o *Object) CallerAccess(ctx context.Context, dialect sql.Dialect) (*DataAccess, error) {
	l := o.lake
	if !o.Type().HasColumns() || l.caller == nil {
		return nil, nil
	}
	subject, err := l.callerSubject.Get(func() (*access.Subject, error) { return access.NewSubject(l.subject, l.caller.Attributes) })
	if err != nil {
		return nil, err
	}
	d := &decider{lake: l, subject: subject, context: enforce.Context{}, now: l.now, dialect: dialect}
	decisions, err := d.decide(ctx, []access.Request{{Operation: authz.Read, Path: o.node.Path()}})
	if decisions == nil {
		return nil, err
	}
	return l.dataAccess(decisions[0]), access.LookBehindViews(ctx, l.view, decisions)
}
