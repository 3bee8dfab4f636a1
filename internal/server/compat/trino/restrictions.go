package trino

import (
	"context"
	"iter"
	"slices"

	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/server/compat"
)

type expression struct {
	Expression string `json:"expression"`
}

type indexedMask struct {
	Index          int        `json:"index"`
	ViewExpression expression `json:"viewExpression"`
}

// rowFilters gives no rows of a table that may not be read.
func rowFilters(ctx context.Context, engine *query.Engine, in input) ([]expression, error) {
	if err := in.expect("GetRowFilters"); err != nil {
		return nil, err
	}
	path, err := in.Action.Resource.path(catalog.Table)
	switch {
	case err != nil:
		return nil, err
	case builtIn(path):
		return []expression{}, nil
	case !compat.Nameable(path):
		return []expression{{noRows}}, nil
	}
	decisions, err := engine.Decide(ctx, []access.Request{wholeTable(path)})
	if err != nil {
		return nil, err
	}
	narrow(decisions[0])
	if !readable(decisions[0]) {
		return []expression{{noRows}}, nil
	}
	if filter := decisions[0].Terms.RowFilter; filter != "" {
		return []expression{{filter}}, nil
	}
	return []expression{}, nil
}

const noRows = "FALSE"

func columnMask(ctx context.Context, engine *query.Engine, in input) (*expression, error) {
	masks, err := masksOf(ctx, engine, in, []resource{in.Action.Resource})
	if len(masks) == 0 {
		return nil, err
	}
	return &masks[0].ViewExpression, nil
}

func columnMasks(ctx context.Context, engine *query.Engine, in input) ([]indexedMask, error) {
	resources, err := in.batch()
	if err != nil {
		return nil, err
	}
	return masksOf(ctx, engine, in, resources)
}

type tableName [3]string

func (n *name) table() tableName { return tableName{n.CatalogName, n.SchemaName, n.TableName} }

func (t tableName) path() catalog.Path { return catalog.Path{Type: catalog.Table, Parts: t[:]} }

// masksOf nulls every column of a table that may not be read, and one whose name no policy could be held against.
func masksOf(ctx context.Context, engine *query.Engine, in input, resources []resource) ([]indexedMask, error) {
	if err := in.expect("GetColumnMask"); err != nil {
		return nil, err
	}
	requests, err := maskRequests(resources)
	if err != nil {
		return nil, err
	}
	decisions, err := engine.Decide(ctx, requests)
	if err != nil {
		return nil, err
	}
	readables := map[tableName]map[string]string{}
	for i, decision := range decisions {
		withheld := narrow(decision)
		if !readable(decision) {
			continue
		}
		applied, err := wholeTableMasks(ctx, decision, withheld)
		if err != nil {
			return nil, err
		}
		byColumn := map[string]string{}
		for _, mask := range applied {
			byColumn[catalog.Fold(mask.Column)] = mask.Expression
		}
		for name := range withheld {
			byColumn[catalog.Fold(name)] = "NULL"
		}
		readables[tableName(requests[i].Path.Parts)] = byColumn
	}
	masks := []indexedMask{}
	for i, r := range resources {
		column := r.Column
		byColumn, isReadable := readables[column.table()]
		sqlText := byColumn[catalog.Fold(column.ColumnName)]
		withheld := !isReadable || !compat.NameableColumn(column.ColumnName)
		if withheld && !builtIn(column.table().path()) {
			sqlText = "NULL"
		}
		if sqlText == "" {
			continue
		}
		if err := memory.Charge(ctx, 3*len(sqlText)); err != nil {
			return nil, err
		}
		masks = append(masks, indexedMask{i, expression{sql.CastForTrino(sqlText, column.ColumnType)}})
	}
	return masks, nil
}

// maskRequests returns one request for each table that policies can apply to.
func maskRequests(resources []resource) ([]access.Request, error) {
	for _, r := range resources {
		column := r.Column.given()
		if slices.Contains([]string{column.CatalogName, column.SchemaName, column.TableName, column.ColumnName, column.ColumnType}, "") {
			return nil, compat.Malformed("the resource needs a column with catalogName, schemaName, tableName, columnName and columnType")
		}
	}
	var requests []access.Request
	positions := map[tableName]int{}
	for table, columns := range byTable(resources) {
		if _, known := positions[table]; !known {
			path := table.path()
			if builtIn(path) || !compat.Nameable(path) {
				continue
			}
			positions[table] = len(requests)
			requests = append(requests, wholeTable(path))
		}
		request := &requests[positions[table]]
		for _, r := range columns {
			if compat.NameableColumn(r.Column.ColumnName) {
				request.Columns = append(request.Columns, r.Column.ColumnName)
				request.ColumnTypes = append(request.ColumnTypes, r.Column.ColumnType)
			}
		}
	}
	return requests, nil
}

// byTable yields the columns in runs that are of one table. Trino's batches have one run.
func byTable(columns []resource) iter.Seq2[tableName, []resource] {
	return func(yield func(tableName, []resource) bool) {
		for len(columns) > 0 {
			table := columns[0].Column.table()
			end := 1
			for end < len(columns) && columns[end].Column.table() == table {
				end++
			}
			if !yield(table, columns[:end]) {
				return
			}
			columns = columns[end:]
		}
	}
}
