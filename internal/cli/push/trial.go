package push

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

// tryBranches closes the answers that the database refuses, such as a filter on a column that the
// table lacks, so that they do not hold up all the others. It returns the columns of the rest's view.
func (p *planner) tryBranches(ctx context.Context, g *governed) ([]string, error) {
	branches, _ := g.branches()
	if len(branches) == 0 {
		return nil, nil
	}
	columns, refusal, err := p.try(ctx, g.trial(branches))
	if err != nil || refusal == "" {
		return columns, err
	}
	for _, a := range g.table.answers {
		if !a.reads() {
			continue
		}
		_, a.Obstacle, err = p.try(ctx, g.trial([]terms{a.terms}))
		if err != nil {
			return nil, err
		}
	}
	branches, _ = g.branches()
	if len(branches) == 0 {
		return nil, nil
	}
	columns, refusal, err = p.try(ctx, g.trial(branches))
	if refusal != "" {
		g.table.close(refusal)
	}
	return columns, err
}

// try has the database parse a query, after the savepoint "trial", and gives its columns as a view has them.
func (p *planner) try(ctx context.Context, query string) (columns []string, refusal string, _ error) {
	described, err := p.tx.Conn().PgConn().Prepare(ctx, "", query, nil)
	fault, refused := errors.AsType[*pgconn.PgError](err)
	// These classes are about the text of a query, and not about the state of the server.
	if refused && slices.Contains([]string{"0A", "22", "3F", "42", "54"}, fault.Code[:2]) {
		_, err := p.tx.Exec(ctx, "ROLLBACK TO SAVEPOINT trial")
		return nil, "PostgreSQL refuses its filter or a mask: " + fault.Message, err
	}
	if err != nil {
		return nil, "", err
	}
	for _, field := range described.Fields {
		columns = append(columns, fmt.Sprintf("%s %d %d", field.Name, field.DataTypeOID, field.TypeModifier))
	}
	return columns, "", nil
}
