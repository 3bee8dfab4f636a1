package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"

	"golang.org/x/sync/errgroup"

	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// Listeners are where a server answers.
type Listeners struct {
	Main    net.Listener
	TLS     *tls.Config // of Main; nil for plain HTTP
	Sidecar *Sidecar    // optional
}

// Close frees the addresses, whether or not they were served.
func (l Listeners) Close() {
	_ = l.Main.Close() // Serve may have closed it
	if l.Sidecar != nil {
		_ = l.Sidecar.listener.Close()
	}
}

// Serve answers requests and sweeps until ctx ends or a listener fails, and then ends the
// subscriptions and finishes what is in flight. Call it once.
func (s *Server) Serve(ctx context.Context, listeners Listeners) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		s.Writes.Sweeper.Run(ctx, s.config.Log)
		return nil
	})
	group.Go(func() error {
		s.Writes.Indexer.Run(ctx, s.config.Log)
		return nil
	})
	group.Go(func() error {
		s.warmUp(ctx)
		return nil
	})
	group.Go(func() error {
		s.reads.Cache.GiveWay(ctx)
		return nil
	})
	// Requests in flight may still raise alerts, so the access log stops after them.
	recording, stopRecording := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error {
		s.audit.Run(recording)
		return nil
	})
	if listeners.TLS != nil {
		listeners.Main = tls.NewListener(listeners.Main, listeners.TLS)
	}
	webs := []*http.Server{s.answer(group, listeners.Main, s.handler)}
	sidecar := listeners.Sidecar
	if sidecar != nil {
		webs = append(webs, s.answer(group, sidecar.listener, s.sidecarHandler(sidecar)))
	}
	group.Go(func() error {
		defer stopRecording()
		<-ctx.Done()
		return s.shutDown(context.WithoutCancel(ctx), webs)
	})
	return group.Wait()
}

// warmUp loads the SQL parser if the store has a use for it. That takes seconds, which would
// otherwise fall on the first user to save a filter or to have a query rewritten.
func (s *Server) warmUp(ctx context.Context) {
	needed, err := s.reads.HasEnforcingPolicy(ctx)
	if err != nil || !needed {
		return
	}
	// It cannot be interrupted, so a shutdown does not wait for it.
	go func() {
		err := s.loadParser(ctx)
		s.config.Log.Debug("loaded the SQL parser", "error", err)
	}()
}

func (s *Server) loadParser(ctx context.Context) error {
	ctx, account, err := s.graphql.admission.general.work.Await(ctx, "")
	if err != nil {
		return err
	}
	defer account.Close()
	if err := access.MakeRoomForParser(ctx); err != nil {
		return err
	}
	return sql.CheckFilter("TRUE")
}

// answer serves a listener in the group, until the server that it returns is shut down.
func (s *Server) answer(group *errgroup.Group, listener net.Listener, handler http.Handler) *http.Server {
	// Apollo Router can speak HTTP/2 to a subgraph without TLS.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetUnencryptedHTTP2(true)
	web := &http.Server{
		Protocols:         &protocols,
		Handler:           s.observer.Watch(handler),
		MaxHeaderBytes:    catalog.MaxHeaderBytes,
		ReadHeaderTimeout: catalog.HeaderTimeout,
		ReadTimeout:       catalog.RequestTimeout,
		WriteTimeout:      2 * catalog.RequestTimeout,
		IdleTimeout:       catalog.IdleTimeout,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
	}
	group.Go(func() error {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	return web
}

// shutDown stops all listeners at once, so that none takes requests while another drains.
func (s *Server) shutDown(ctx context.Context, webs []*http.Server) error {
	s.config.Log.Info("shutting down", "inFlight", s.graphql.admission.requests())
	close(s.graphql.closing)
	defer s.graphql.sockets.Wait()
	grace, cancel := context.WithTimeout(ctx, catalog.RequestTimeout)
	defer cancel()
	var draining errgroup.Group
	for _, web := range webs {
		draining.Go(func() error { return errors.Join(web.Shutdown(grace), web.Close()) })
	}
	return draining.Wait()
}
