package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/trinodb/trino-go-client/trino"
)

// These bound a sample of one table.
const (
	SampleRows    = 200
	sampleLength  = 300 // characters of a value
	sampleTimeout = 30 * time.Second
)

// A Sampler is a source whose tables can be read.
type Sampler interface {
	Source

	// Sample gives visit the first rows of each table, as text in the order of its columns. A table
	// that cannot be read is passed over, with a warning. Only losing the source is an error.
	Sample(ctx context.Context, tables []Sampled, visit func(table int, row []string)) (warnings []string, err error)
}

// A Sampled names some columns of a table, as its source spells them.
type Sampled struct {
	Path    []string
	Columns []string
}

// query takes the SQL that makes text of a column, and the name of the table.
func (s Sampled) query(asText, table string) string {
	var selected []string
	for _, column := range s.Columns {
		selected = append(selected, fmt.Sprintf(asText, quoted(column), sampleLength))
	}
	return fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(selected, ", "), table, SampleRows)
}

// unsampled gives only the kind of an error, as its text may quote a value.
func (s Sampled) unsampled(kind string) string {
	return fmt.Sprintf("the values of %s could not be read (%s), so only its names were looked at", strings.Join(s.Path, "."), kind)
}

func (p postgres) Sample(ctx context.Context, tables []Sampled, visit func(int, []string)) ([]string, error) {
	var warnings []string
	err := p.inSnapshot(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, fmt.Sprint("SET LOCAL statement_timeout = ", sampleTimeout.Milliseconds())); err != nil {
			return err
		}
		for i, table := range tables {
			err := samplePostgres(ctx, tx, table, func(row []string) { visit(i, row) })
			refusal, refused := errors.AsType[*pgconn.PgError](err)
			switch {
			case refused && refusal.Code == "42501":
				warnings = append(warnings, table.unsampled("permission denied"))
			case refused && refusal.SeverityUnlocalized == "ERROR":
				warnings = append(warnings, table.unsampled("SQLSTATE "+refusal.Code))
			case err != nil:
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading PostgreSQL: %w", err)
	}
	return warnings, nil
}

// samplePostgres reads within a savepoint that it rolls back, which lets the table's lock go.
func samplePostgres(ctx context.Context, tx pgx.Tx, table Sampled, visit func([]string)) error {
	inner, err := tx.Begin(ctx)
	if err != nil {
		return err
	}
	rows, err := inner.Query(ctx, table.query("coalesce(left(%s::text, %d), '')", pgx.Identifier(table.Path).Sanitize()))
	if err == nil {
		row := make([]string, len(table.Columns))
		into := make([]any, len(row))
		for i := range row {
			into[i] = &row[i]
		}
		_, err = pgx.ForEachRow(rows, into, func() error {
			visit(row)
			return nil
		})
	}
	return cmp.Or(inner.Rollback(ctx), err)
}

func (t trinoCatalog) Sample(ctx context.Context, tables []Sampled, visit func(int, []string)) ([]string, error) {
	db, err := t.connect()
	if err != nil {
		return nil, err
	}
	defer db.Close()
	var warnings []string
	for i, table := range tables {
		last := len(table.Path) - 1
		name := quoted(strings.Join(table.Path[:last], ".")) + "." + quoted(table.Path[last])
		limited, cancel := context.WithTimeout(ctx, sampleTimeout)
		err := eachText(limited, db, table.query("substr(try_cast(%s AS varchar), 1, %d)", name), func(row []string) { visit(i, row) })
		slow := limited.Err() != nil && ctx.Err() == nil
		cancel()
		refusal, refused := errors.AsType[*trino.ErrTrino](err)
		switch {
		case refused:
			warnings = append(warnings, table.unsampled(refusal.ErrorName))
		case err != nil && slow:
			warnings = append(warnings, table.unsampled("it took too long"))
		case err != nil:
			return nil, fmt.Errorf("reading Trino: %w", err)
		}
	}
	return warnings, nil
}
