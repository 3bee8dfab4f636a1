package access

import (
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
)

// ReadsOf returns a request to read each table of a query.
func ReadsOf(query *sql.Query) ([]Request, error) {
	tables := query.Tables()
	if err := catalog.CheckCount("tables", len(tables), catalog.MaxBatch); err != nil {
		return nil, err
	}
	requests := make([]Request, len(tables))
	for i, table := range tables {
		path, err := catalog.NewPath(catalog.Table, []string{table.Catalog, table.Schema, table.Name})
		if err != nil {
			return nil, err
		}
		requests[i] = Request{Operation: authz.Read, Path: path, FlatSchema: true}
	}
	return requests, nil
}

// Rewrite puts the terms of the decisions on ReadsOf into a query, after LookBehindViews. If a table may not be read, it returns that decision instead.
func Rewrite(ctx context.Context, query *sql.Query, decisions []*Decision) (rewritten string, denied *Decision, err error) {
	for _, d := range decisions {
		if err := d.CheckKnown(); err != nil {
			return "", nil, err
		}
	}
	for _, d := range decisions {
		if !d.Allowed() || d.Behind != nil && d.Behind.Restricted != nil {
			return "", d, nil
		}
	}
	restrictions := make([]sql.Restriction, len(decisions))
	for i, d := range decisions {
		restrictions[i], err = d.restriction(ctx)
		if err != nil {
			return "", nil, err
		}
	}
	rewritten, err = query.Rewrite(restrictions)
	return rewritten, nil, err
}

// CheckKnown refuses a table about which the registry knows too little. It passes over one that privileges
// refuse, so that it tells nothing about what is hidden.
func (d *Decision) CheckKnown() error {
	if d.refused != nil {
		return nil
	}
	if !d.Object.Registered() || !d.spelledAsRegistered() {
		return catalog.Errorf(catalog.BadInput, "%s is not a registered table, and could be a view of one that is restricted", d.Path.FullName())
	}
	if d.Object.Object.Ambiguous {
		return catalog.Errorf(catalog.BadInput,
			"%s, or one of its columns, has a namesake that differs only in letter case; rename one of them", d.Object.Path())
	}
	if d.Behind != nil && d.Behind.Unknown && d.Behind.Restricted == nil {
		return catalog.Errorf(catalog.BadInput,
			"not all that %s reads is known, so it could show what is restricted; sync it from its database, or mark it as trusted", d.Object.Path())
	}
	if d.Terms.Denial != nil && d.Terms.Denial.Policy == nil {
		return catalog.Errorf(catalog.BadInput, "a mask may cover columns of %s, which has none registered; register them", d.Object.Path())
	}
	return nil
}

// spelledAsRegistered tells a table from a view whose name differs only in case, as it can in PostgreSQL.
func (d *Decision) spelledAsRegistered() bool {
	if !d.Dialect.CaseSensitiveNames() {
		return true
	}
	return slices.EqualFunc(d.Path.Parts, d.Object.Path().Parts, func(asked, registered string) bool {
		return asked == registered || asked == strings.ToLower(registered)
	})
}

// restriction lists the columns wherever their names matter, so that none that is not registered gets through.
func (d *Decision) restriction(ctx context.Context) (sql.Restriction, error) {
	applied, err := d.Masks(ctx)
	if err != nil {
		return sql.Restriction{}, err
	}
	terms := d.Terms
	restriction := sql.Restriction{Filter: terms.RowFilter, MaxRows: terms.MaxRows}
	masks := map[string]string{}
	for _, mask := range applied {
		masks[mask.Column] = mask.Expression
	}
	listsColumns := terms.Maskable || terms.OnColumnNames || len(applied) > 0
	for _, column := range catalog.Selectable(d.Touched) {
		facts := sql.ColumnFacts{Name: column.Name, PrimaryKey: column.PrimaryKey, Masked: masks[column.Name] != ""}
		if column.DataType != nil {
			facts.DataType = *column.DataType
		}
		restriction.Facts = append(restriction.Facts, facts)
		if listsColumns {
			restriction.Columns = append(restriction.Columns, sql.Column{Name: column.Name, Mask: masks[column.Name]})
		}
	}
	if listsColumns && restriction.Columns == nil {
		return sql.Restriction{}, catalog.Errorf(catalog.BadInput, "all the columns of %s are missing; sync it again", d.Object.Path())
	}
	return restriction, memory.Charge(ctx, len(d.Touched)*columnBytes)
}
