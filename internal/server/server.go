// Package server is Precept's HTTP side: routes, authentication, the GraphQL transports and shutdown.
package server

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql/playground"
	"github.com/rs/cors"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/audit"
	"github.com/precept-gql/precept/internal/compat/gravitino"
	"github.com/precept-gql/precept/internal/console"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/identity"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/loaders"
	"github.com/precept-gql/precept/resolvers"
)

const readyTimeout = 2 * time.Second

// Config is what a server is made from.
type Config struct {
	Store    store.Store
	Verifier *identity.Verifier
	Rules    string // in the form of authz/rules.csv
	Log      *slog.Logger
	Now      func() time.Time

	Audit           audit.Config // but for its clock and its log
	CacheBytes      uint64
	CORSOrigins     []string // none turns CORS off
	NoIntrospection bool
	NoConsole       bool
	Streams         StreamTimes
}

// A Server answers HTTP requests from one store.
type Server struct {
	Writes *govern.Service

	config  Config
	audit   *audit.Log
	reads   *query.Service
	graphql *endpoint
	handler http.Handler
}

// New returns a server. It fails if a field of the schema has no rule.
func New(config Config) (*Server, error) {
	authorizer, err := authz.New(config.Rules)
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, Writes: &govern.Service{Store: config.Store, Authorizer: authorizer, Sweeper: govern.NewSweeper(config.Store), Now: config.Now}}
	config.Audit.Now, config.Audit.Log = config.Now, config.Log
	if s.audit, err = audit.New(config.Store, config.Audit); err != nil {
		return nil, err
	}
	s.reads = &query.Service{Store: config.Store, Cache: loaders.NewCache(config.CacheBytes), Authorizer: authorizer, Audit: s.audit, Now: config.Now}
	operations, err := newExecutor(resolvers.Root{Reads: s.reads, Writes: s.Writes}, config)
	if err != nil {
		return nil, fmt.Errorf("checking the schema's rules: %w", err)
	}
	s.graphql = &endpoint{
		executor: operations, verifier: config.Verifier, log: config.Log,
		watcher: query.NewWatcher(config.Store), times: config.Streams.orDefaults(), closing: make(chan struct{}),
	}
	routes := http.NewServeMux()
	routes.Handle("/graphql", s.graphql)
	s.mountEngines(routes, s.byTokenOrCertificate)
	s.mount(routes, gravitino.Protocol(), s.byToken)
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", s.ready)
	if !config.NoIntrospection {
		routes.Handle("GET /playground", playground.Handler("Precept", "/graphql"))
	}
	if !config.NoConsole {
		if err := console.Mount(routes, config.Verifier.SignIn(config.Log)); err != nil {
			return nil, fmt.Errorf("loading the console: %w", err)
		}
	}
	s.handler = routes
	if len(config.CORSOrigins) > 0 {
		s.graphql.origins = cors.New(cors.Options{AllowedOrigins: config.CORSOrigins, AllowedHeaders: []string{"*"}, MaxAge: 600})
		s.handler = s.graphql.origins.Handler(routes)
	}
	return s, nil
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	if err := s.config.Store.Ping(ctx); err != nil {
		s.config.Log.Warn("the store is not ready", "error", err)
		http.Error(w, "the store cannot be reached", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
