package trino

import (
	"cmp"
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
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

// wholeTable asks about a read of any of a table's columns, as Trino does not say here which ones a query reads.
// The read itself is what gets logged.
func wholeTable(path catalog.Path) query.EngineRequest {
	request := check(authz.Read, path).EngineRequest
	request.WholeTable, request.Silent = true, true
	return request
}

// rowFilters gives no rows of a table that may not be read.
func rowFilters(ctx context.Context, engine *query.Engine, in input) ([]expression, error) {
	path, err := in.Action.Resource.path(catalog.Table)
	switch err := cmp.Or(in.expect("GetRowFilters"), err); {
	case err != nil:
		return nil, err
	case builtIn(path):
		return []expression{}, nil
	case !compat.Nameable(path):
		return []expression{{noRows}}, nil
	}
	verdicts, err := engine.Decide(ctx, []query.EngineRequest{wholeTable(path)})
	if err != nil {
		return nil, err
	}
	switch filter := (query.DataAccess{Verdict: verdicts[0]}).RowFilter(); {
	case !readable(verdicts[0]):
		return []expression{{noRows}}, nil
	case filter != nil:
		return []expression{{*filter}}, nil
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

func (n name) table() tableName { return tableName{n.CatalogName, n.SchemaName, n.TableName} }

// masksOf nulls every column of a table that may not be read, and one whose name no policy could be held against.
func masksOf(ctx context.Context, engine *query.Engine, in input, resources []resource) ([]indexedMask, error) {
	requests, err := maskRequests(resources)
	if err := cmp.Or(in.expect("GetColumnMask"), err); err != nil {
		return nil, err
	}
	verdicts, err := engine.Decide(ctx, requests)
	if err != nil {
		return nil, err
	}
	readables := map[tableName]map[string]string{}
	for i, verdict := range verdicts {
		if readable(verdict) {
			byColumn := map[string]string{}
			for _, mask := range (query.DataAccess{Verdict: verdict}).Masks() {
				byColumn[catalog.Fold(mask.Column)] = mask.Expression
			}
			readables[tableName(requests[i].Path.Parts)] = byColumn
		}
	}
	masks := []indexedMask{}
	for i, r := range resources {
		table := r.Column.table()
		byColumn, isReadable := readables[table]
		sqlText := byColumn[catalog.Fold(r.Column.ColumnName)]
		if (!isReadable || !compat.NameableColumn(r.Column.ColumnName)) && !builtIn(catalog.Path{Type: catalog.Table, Parts: table[:]}) {
			sqlText = "NULL"
		}
		if sqlText != "" {
			masks = append(masks, indexedMask{i, expression{sql.CastForTrino(sqlText, r.Column.ColumnType)}})
		}
	}
	return masks, nil
}

// maskRequests returns one request for each table that policies can apply to.
func maskRequests(resources []resource) ([]query.EngineRequest, error) {
	var requests []query.EngineRequest
	positions := map[tableName]int{}
	for _, r := range resources {
		column, table := r.Column, r.Column.table()
		if slices.Contains(append(table[:], column.ColumnName, column.ColumnType), "") {
			return nil, compat.Malformed("the resource needs a column with catalogName, schemaName, tableName, columnName and columnType")
		}
		if _, known := positions[table]; !known {
			path := catalog.Path{Type: catalog.Table, Parts: table[:]}
			if builtIn(path) || !compat.Nameable(path) {
				continue
			}
			positions[table], requests = len(requests), append(requests, wholeTable(path))
		}
		if request := &requests[positions[table]]; compat.NameableColumn(column.ColumnName) {
			request.Columns, request.Types = append(request.Columns, column.ColumnName), append(request.Types, column.ColumnType)
		}
	}
	return requests, nil
}
