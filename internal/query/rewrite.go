package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// RewriteQueryInput is a SELECT to restrict.
type RewriteQueryInput struct {
	AccessInput
	SQL            string
	DefaultCatalog string
	DefaultSchema  *string
	Dialect        sql.Dialect
}

// A RewrittenQuery is a SELECT that reads only what its subject may.
type RewrittenQuery struct {
	Allowed     bool
	Reason, SQL *string
	Tables      []*DataAccess
}

// RewriteQuery injects the subject's filters and masks into a SELECT.
func (s *Session) RewriteQuery(ctx context.Context, in RewriteQueryInput) (*RewrittenQuery, error) {
	defaultSchema := ""
	if in.DefaultSchema != nil {
		defaultSchema = *in.DefaultSchema
	}
	if err := access.MakeRoomForParser(ctx); err != nil {
		return nil, err
	}
	// A syntax tree takes some hundred bytes for each token.
	if err := memory.Charge(ctx, 400*min(len(in.SQL)/4, catalog.MaxSQLTokens)); err != nil {
		return nil, err
	}
	parsed, err := s.service.SQL.Parse(in.SQL, in.Dialect, in.DefaultCatalog, defaultSchema)
	if err != nil {
		return nil, err
	}
	requests, err := access.ReadsOf(parsed)
	if err != nil {
		return nil, err
	}
	d, err := s.decider(ctx, in.AccessInput, in.Dialect, false)
	if d == nil {
		return nil, err
	}
	decisions, err := d.decide(ctx, requests)
	if decisions == nil {
		return nil, err
	}
	if err := access.LookBehindViews(ctx, d.lake.view, decisions); err != nil {
		return nil, err
	}
	rewritten, denied, err := access.Rewrite(ctx, parsed, decisions)
	if err != nil {
		return nil, err
	}
	// What a view reads is read too, and a policy may want that logged.
	read := slices.Clone(decisions)
	for _, decision := range decisions {
		if decision.Behind != nil {
			read = append(read, decision.Behind.Reads...)
		}
	}
	if err := d.record(ctx, read); err != nil {
		return nil, err
	}
	tables := loaders.Each(decisions, d.lake.dataAccess)
	if denied != nil {
		reason := cmp.Or(denied.DenialFor(d.lake.subject), denied.RestrictionBehind(d.lake.subject))
		return &RewrittenQuery{Reason: reason, Tables: tables}, nil
	}
	return &RewrittenQuery{Allowed: true, SQL: &rewritten, Tables: tables}, nil
}
