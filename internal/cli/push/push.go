// Package push makes a database enforce what Precept decides, for `precept push`.
//
// In PostgreSQL a run is one transaction. It reads the database's roles (roles.go), its tables (relations.go)
// and what earlier runs made (made.go), asks the server (answers.go), and plans (plan.go) a view for each
// table (view.go). No policy is translated: the server gives finished SQL, and says who gets which.
// For Snowflake and Databricks it only writes a script (script.go).
package push

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A Push says which PostgreSQL follows which catalog, and for whom.
type Push struct {
	Questions
	Database    *pgx.ConnConfig
	Catalog     string // empty for the database's name
	Readers     string
	LockTimeout time.Duration
}

// A Mode is what a run does with its plan.
type Mode int

// The modes.
const (
	Apply  Mode = iota
	DryRun      // only plan
	Check       // only plan, and take a view that gives everyone the right answer as up to date
)

// An Outcome is what a run did, or would do.
type Outcome struct {
	Statements          []string
	Views, Subjects     int
	Remade, Updated     int // views whose text, or whose readers alone, changed
	Warnings, WaysRound []string

	leased bool      // an answer depends on the clock
	due    time.Time // when the first answer ends; zero for never
}

// Run makes one pass.
func (p *Push) Run(ctx context.Context, mode Mode) (*Outcome, error) {
	conn, err := pgx.ConnectConfig(ctx, p.Database)
	if err != nil {
		return nil, err
	}
	defer closeConnection(ctx, conn)
	r := &run{Push: p, mode: mode}
	if mode == Check {
		r.care = quick
	}
	return r.on(ctx, conn, r.plan)
}

// Remove takes away all that earlier pushes made. It does not need the server.
func (p *Push) Remove(ctx context.Context, mode Mode) (*Outcome, error) {
	conn, err := pgx.ConnectConfig(ctx, p.Database)
	if err != nil {
		return nil, err
	}
	defer closeConnection(ctx, conn)
	r := &run{Push: p, mode: mode}
	return r.on(ctx, conn, func(ctx context.Context, tx pgx.Tx) error {
		m, err := readMade(ctx, tx, "public", mode == Apply)
		if err == nil {
			r.Statements = m.removal()
		}
		return err
	})
}

func closeConnection(ctx context.Context, conn *pgx.Conn) {
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = conn.Close(closing) // whatever was not committed is rolled back
}

type run struct {
	*Push
	Outcome
	mode    Mode
	care    care
	hurried bool          // readers who hold one view after another must not keep the run waiting
	lease   time.Duration // for which answers that depend on the clock are to hold; 0 outside a watch
}

// on plans in a transaction, and runs the statements in the same one.
func (r *run) on(ctx context.Context, conn *pgx.Conn, plan func(context.Context, pgx.Tx) error) (*Outcome, error) {
	options := pgx.TxOptions{IsoLevel: pgx.ReadCommitted, AccessMode: pgx.ReadOnly}
	if r.mode == Apply {
		options.AccessMode = pgx.ReadWrite
	}
	err := pgx.BeginTxFunc(ctx, conn, options, func(tx pgx.Tx) error {
		settings := fmt.Sprintf("SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL jit = off; SET LOCAL lock_timeout = %d;"+
			"SET LOCAL idle_in_transaction_session_timeout = '5min'", r.LockTimeout.Milliseconds())
		if _, err := tx.Exec(ctx, settings); err != nil {
			return err
		}
		if err := plan(ctx, tx); err != nil || r.mode != Apply {
			return err
		}
		return r.apply(ctx, tx)
	})
	return &r.Outcome, withAdvice(err)
}

func (r *run) apply(ctx context.Context, tx pgx.Tx) error {
	statements := r.Statements
	if r.leased && r.lease > 0 {
		// The transaction began before the server was asked.
		statements = append(slices.Clip(statements), "DELETE FROM precept_push.lease",
			fmt.Sprintf("INSERT INTO precept_push.lease VALUES (transaction_timestamp() + interval '%d ms')", r.lease.Milliseconds()))
	}
	if r.hurried {
		const timePerStatement = 5 * time.Millisecond
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.LockTimeout+time.Duration(len(statements))*timePerStatement+time.Second/4)
		defer cancel()
	}
	const statementsPerMessage = 200
	for batch := range slices.Chunk(statements, statementsPerMessage) {
		if _, err := tx.Exec(ctx, strings.Join(batch, ";\n")); err != nil {
			return err
		}
	}
	return nil
}

// These are SQLSTATEs.
const (
	lockNotAvailable = "55P03"
	deadlockDetected = "40P01"
)

func withAdvice(err error) error {
	fault, isFault := errors.AsType[*pgconn.PgError](err)
	switch {
	case !isFault:
		return err
	case fault.Code == lockNotAvailable:
		return fmt.Errorf("%w; another transaction holds a table or a view, so try again or raise --lock-timeout. Nothing was changed", err)
	case fault.Code == deadlockDetected:
		return fmt.Errorf("%w; a reader and this push each held a view that the other needed, so try again. Nothing was changed", err)
	}
	return fmt.Errorf("%w. %s", err, strings.TrimSpace(fault.Detail+" "+fault.Hint+" Nothing was changed"))
}
