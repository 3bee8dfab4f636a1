package server

import (
	"bufio"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/executor"
	"github.com/precept-gql/precept/internal/server/telemetry"
	"github.com/precept-gql/precept/internal/store/backup"
)

// While a backup has its snapshot open, the embedded store cannot reuse the pages that
// writes free. So a client must take each part of it in time, and all of it too.
const (
	backupPartBytes   = 256 << 10
	backupPartTimeout = 15 * time.Second
	backupTimeout     = time.Hour
)

var (
	errBackupRunning = catalog.Errorf(catalog.Unavailable, "this server is sending another backup; try again when that has ended")
	errBackupStalled = catalog.Errorf(catalog.Unavailable,
		"the client took more than %s for %d bytes; take the backup nearer to the server", backupPartTimeout, backupPartBytes)
	errBackupStopped = catalog.Errorf(catalog.Unavailable, "the server is shutting down; take the backup again")
	errBackupTooLong = catalog.Errorf(catalog.Unavailable,
		"the backup took longer than the limit of %s; take it nearer to the server", backupTimeout)
)

func (s *Server) mountBackup(routes *http.ServeMux) {
	var running sync.Mutex
	routes.HandleFunc("GET /backup", func(w http.ResponseWriter, r *http.Request) {
		ctx := executor.WithIncident(r.Context())
		request := telemetry.RequestOf(ctx)
		request.SetStreaming()
		user, err := s.backupTaker(ctx, r)
		if err == nil && !running.TryLock() {
			err = errBackupRunning
		}
		if err != nil {
			fail(ctx, w, plainJSON, err)
			return
		}
		defer running.Unlock()
		w.Header().Set("Content-Type", "application/gzip")
		w.Header().Set("Cache-Control", "no-store")
		if r.Method == http.MethodHead {
			return
		}

		request.Log(ctx, slog.LevelInfo, "a backup began", slog.String("user", user))
		summary, sent, err := s.sendBackup(ctx, w, r.Header.Get("Authorization"))
		if err == nil {
			request.Log(ctx, slog.LevelInfo, "a backup was sent",
				slog.Int("metalakes", len(summary.Metalakes)), slog.Int64("rows", summary.Rows), slog.Int("bytes", sent))
			return
		}
		request.Log(ctx, slog.LevelWarn, "a backup failed", slog.Int("bytes", sent), slog.String("error", err.Error()))
		if sent > 0 {
			// The connection breaks, so that no client takes the part for the whole.
			panic(http.ErrAbortHandler)
		}
		fail(ctx, w, plainJSON, err)
	})
}

func (s *Server) backupTaker(ctx context.Context, r *http.Request) (user string, err error) {
	ctx, cancel := context.WithTimeout(ctx, catalog.RequestTimeout)
	defer cancel()
	caller, err := s.byToken(ctx, r)
	switch {
	case err != nil:
		return "", err
	case caller == nil:
		return "", errNoCredential
	case !rights.OnServer(s.Writes.Authorizer, caller).May(authz.Backup):
		return caller.Name, catalog.Errorf(catalog.Forbidden,
			"a backup holds every metalake, and user %q is no service admin; use the token of a user named by --admin", caller.Name)
	}
	return caller.Name, nil
}

// sendBackup ends when the server shuts down or the token no longer passes, as a subscription does.
func (s *Server) sendBackup(ctx context.Context, w http.ResponseWriter, authorization string) (_ backup.Summary, sent int, err error) {
	ctx, release := s.graphql.lease(ctx, authorization)
	defer release()
	ctx, cancel := context.WithTimeoutCause(ctx, backupTimeout, errBackupTooLong)
	defer cancel()

	client := &pacedWriter{ctx: ctx, w: w, control: http.NewResponseController(w)}
	buffered := bufio.NewWriterSize(client, backupPartBytes)
	summary, err := backup.Write(ctx, s.config.Store, buffered, s.config.Now())
	if err == nil {
		err = buffered.Flush()
	}
	if err == nil {
		return summary, client.sent, nil
	}
	cause := context.Cause(ctx)
	switch {
	case errors.Is(cause, errShuttingDown):
		err = errBackupStopped
	case cause != nil && !errors.Is(cause, context.Canceled):
		err = cause
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = errBackupStalled
	}
	return summary, client.sent, err
}

// A pacedWriter gives each part a deadline of its own, in place of the server's for a whole answer.
type pacedWriter struct {
	ctx     context.Context
	w       http.ResponseWriter
	control *http.ResponseController
	sent    int
}

func (p *pacedWriter) Write(data []byte) (written int, err error) {
	for part := range slices.Chunk(data, backupPartBytes) {
		if err := p.send(part); err != nil {
			return written, err
		}
		written += len(part)
	}
	return written, nil
}

func (p *pacedWriter) send(part []byte) error {
	if err := p.ctx.Err(); err != nil {
		return err
	}
	if err := p.control.SetWriteDeadline(time.Now().Add(backupPartTimeout)); err != nil {
		return err
	}
	// Only a deadline ends a write that is blocked, and none may be set once the handler has returned.
	interrupted := make(chan struct{})
	stop := context.AfterFunc(p.ctx, func() {
		_ = p.control.SetWriteDeadline(time.Now()) // it has just worked
		close(interrupted)
	})
	p.sent += len(part)
	_, err := p.w.Write(part)
	if !stop() {
		<-interrupted
	}
	return err
}
