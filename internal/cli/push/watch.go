package push

import (
	"context"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/jackc/pgx/v5"

	"github.com/precept-gql/precept/internal/cli/client"
)

const (
	pollInterval  = 200 * time.Millisecond
	renewInterval = time.Second      // of answers that depend on the clock
	leaseTime     = 10 * time.Second // for which those outlast a watch that has stopped
	fullInterval  = time.Minute      // for what the poll does not show, such as a renamed column
	passTimeout   = 10 * time.Minute
)

// A watcher keeps a database up to date.
type watcher struct {
	*Push
	log      *slog.Logger
	warnings client.WarningLog
	conn     *pgx.Conn // nil while there is none
	retries  *backoff.ExponentialBackOff

	seen     string    // the state that the last pass started from
	due      time.Time // of the next pass, even if nothing changes
	lastTook time.Duration
}

// Watch runs until ctx ends. It makes a pass whenever the metalake or the database has changed, or an answer ends.
func (p *Push) Watch(ctx context.Context, log *slog.Logger) {
	w := &watcher{Push: p, log: log, warnings: client.WarningLog{Log: log}, retries: backoff.NewExponentialBackOff()}
	w.retries.MaxInterval = leaseTime / 2
	defer w.disconnect(ctx)
	for {
		wait := pollInterval
		if err := w.step(ctx); err != nil && ctx.Err() == nil {
			w.disconnect(ctx)
			wait = w.retries.NextBackOff()
			log.Error("the push failed, and will be tried again", "error", err.Error(), "in", wait.Round(time.Millisecond).String())
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

func (w *watcher) disconnect(ctx context.Context) {
	if w.conn != nil {
		closeConnection(ctx, w.conn)
		w.conn = nil
	}
}

func (w *watcher) step(ctx context.Context) error {
	state, err := w.poll(ctx)
	if err != nil || state == w.seen && time.Now().Before(w.due) {
		return err
	}
	outcome, err := w.pass(ctx, &run{care: quick, hurried: state != w.seen})
	if err == nil {
		w.retries.Reset()
		w.seen = state
		w.warnings.Say(append(outcome.WaysRound, outcome.Warnings...))
		return nil
	}
	// A reader who holds a view must not keep access that has been taken away.
	if _, failed := w.pass(ctx, &run{care: closeOnly}); failed != nil {
		return err
	}
	w.log.Error("the views could not be changed, so whoever needs a change reads nothing until they are", "error", err.Error())
	w.seen = state
	w.due = time.Now().Add(w.retries.NextBackOff())
	return nil
}

func (w *watcher) connect(ctx context.Context) (err error) {
	if w.conn == nil || w.conn.IsClosed() {
		w.conn, err = pgx.ConnectConfig(ctx, w.Database)
	}
	return err
}

func (w *watcher) pass(ctx context.Context, r *run) (*Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	if err := w.connect(ctx); err != nil {
		return nil, err
	}
	start := time.Now()
	r.Push = w.Push
	r.lease = leaseTime + 2*w.lastTook
	outcome, err := r.on(ctx, w.conn, r.plan)
	if err != nil {
		return nil, err
	}
	w.lastTook = time.Since(start)
	w.due = time.Now().Add(fullInterval)
	if outcome.leased {
		w.due = time.Now().Add(renewInterval)
	}
	if !outcome.due.IsZero() && outcome.due.Before(w.due) {
		w.due = outcome.due
	}
	if len(outcome.Statements) > 0 || w.seen == "" {
		w.log.Info("pushed", "views", outcome.Views, "users", outcome.Subjects, "remade", outcome.Remade, "updated", outcome.Updated)
	}
	return outcome, nil
}

// stateQuery changes with any role, membership, schema, table, view or grant on those. It runs on the session's own search path.
const stateQuery = `SELECT pg_catalog.concat_ws(' ',
	(SELECT pg_catalog.md5(pg_catalog.array_agg(ROW(oid, rolname, rolcanlogin, rolsuper))::text) FROM pg_catalog.pg_roles),
	(SELECT pg_catalog.md5(pg_catalog.array_agg(xmin)::text) FROM pg_catalog.pg_auth_members),
	(SELECT pg_catalog.md5(pg_catalog.array_agg(xmin)::text) FROM pg_catalog.pg_namespace),
	(SELECT pg_catalog.md5(pg_catalog.array_agg(xmin)::text) FROM pg_catalog.pg_rewrite),
	(SELECT pg_catalog.md5(pg_catalog.array_agg(xmin)::text) FROM pg_catalog.pg_class WHERE relpersistence <> 't' AND relkind IN ('r', 'p', 'f', 'v', 'm')))`

// poll returns a text that changes with the metalake and with the database. A stamp also tells a restore.
func (w *watcher) poll(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, fullInterval)
	defer cancel()
	var data struct {
		Metalake *struct{ Revision, Stamp string }
	}
	err := w.Server.Do(ctx, `query PushRevision($name: String!) { metalake(name: $name) { revision stamp } }`, map[string]string{"name": w.Metalake}, &data)
	if err != nil {
		return "", err
	}
	if data.Metalake == nil {
		return "", w.unseen()
	}
	if err := w.connect(ctx); err != nil {
		return "", err
	}
	var state string
	err = w.conn.QueryRow(ctx, stateQuery).Scan(&state)
	return data.Metalake.Revision + " " + data.Metalake.Stamp + " " + state, err
}
