package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// RewriteQueryInput is a SELECT to restrict.
type RewriteQueryInput struct {
	Inquiry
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
	parsed, err := sql.Parse(in.SQL, in.Dialect, in.DefaultCatalog, *cmp.Or(in.DefaultSchema, new("")))
	if err != nil {
		return nil, err
	}
	requests, err := readsOf(parsed.Tables())
	if err != nil {
		return nil, err
	}
	q, err := s.inquire(ctx, in.Inquiry, in.Dialect, false)
	if q == nil {
		return nil, err
	}
	paths := make([]*catalog.Path, len(requests))
	for i := range requests {
		paths[i] = &requests[i].path
	}
	if err := q.lake.splitSchemas(ctx, paths); err != nil {
		return nil, err
	}
	verdicts, err := q.decide(ctx, requests)
	if err != nil || verdicts == nil {
		return nil, err
	}
	rewritten, err := rewrite(parsed, in.Dialect, verdicts)
	if err == nil {
		err = q.record(ctx, verdicts)
	}
	if err != nil {
		return nil, err
	}
	return rewritten, nil
}

// readsOf returns a request to read each table.
func readsOf(tables []sql.Table) ([]request, error) {
	err := catalog.CheckBatch("tables", len(tables))
	requests := make([]request, len(tables))
	for i := 0; err == nil && i < len(tables); i++ {
		requests[i].operation = authz.Read
		requests[i].path, err = catalog.NewPath(catalog.Table, []string{tables[i].Catalog, tables[i].Schema, tables[i].Name})
	}
	return requests, err
}

func rewrite(parsed *sql.Query, dialect sql.Dialect, verdicts []*Verdict) (*RewrittenQuery, error) {
	rewritten := &RewrittenQuery{Tables: loaders.Each(verdicts, func(v *Verdict) *DataAccess { return &DataAccess{v} })}
	for _, v := range verdicts {
		switch {
		case v.refusal != "":
		case !v.node.Registered() || v.node.Type != catalog.Table || dialect == sql.PostgreSQL && !v.spelledAsRegistered():
			return nil, catalog.Errorf(catalog.BadInput, "%s is not a registered table, and could be a view of one that is restricted", v.path.FullName())
		case v.decision.Denial != nil && v.decision.Denial.Policy == nil:
			return nil, catalog.Errorf(catalog.BadInput, "a mask may cover columns of %s, which has none registered; register them", v.named())
		}
	}
	if i := slices.IndexFunc(verdicts, func(v *Verdict) bool { return !v.Allowed() }); i >= 0 {
		rewritten.Reason = verdicts[i].denial()
		return rewritten, nil
	}
	sqlText, err := parsed.Rewrite(loaders.Each(verdicts, (*Verdict).restriction))
	rewritten.Allowed, rewritten.SQL = true, &sqlText
	return rewritten, err
}

// spelledAsRegistered tells a table from a view whose name differs only in case, as it can in PostgreSQL.
func (v *Verdict) spelledAsRegistered() bool {
	return slices.EqualFunc(v.path.Parts, v.node.Path().Parts, func(asked, registered string) bool {
		return asked == registered || asked == strings.ToLower(registered)
	})
}

// restriction lists the columns wherever their names matter, so that none that is not registered gets through.
func (v *Verdict) restriction() sql.Restriction {
	restriction := sql.Restriction{Filter: v.decision.RowFilter, MaxRows: v.decision.MaxRows}
	if !v.decision.Maskable && !v.decision.OnColumnNames && len(v.decision.Masks) == 0 {
		return restriction
	}
	masks := map[string]string{}
	for _, mask := range v.decision.Masks {
		masks[mask.Column] = mask.Expression
	}
	restriction.Columns = loaders.Each(v.question.Columns, func(column *catalog.ColumnDef) sql.Column {
		return sql.Column{Name: column.Name, Mask: masks[column.Name]}
	})
	return restriction
}
