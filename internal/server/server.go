// Package server is Precept's HTTP side: routes, authentication, admission, the GraphQL transports and shutdown.
// A GraphQL request comes in at endpoint.go, and is handed to package executor once it has been read and let in.
package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/rs/cors"
	"go.opentelemetry.io/otel/trace"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/accesslog"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/server/compat/gravitino"
	"github.com/precept-gql/precept/internal/server/compat/polaris"
	"github.com/precept-gql/precept/internal/server/compat/trino"
	"github.com/precept-gql/precept/internal/server/console"
	"github.com/precept-gql/precept/internal/server/executor"
	"github.com/precept-gql/precept/internal/server/identity"
	"github.com/precept-gql/precept/internal/server/telemetry"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/loaders"
	"github.com/precept-gql/precept/resolvers"
	"github.com/precept-gql/precept/schema"
)

// Config is what a server is made from.
type Config struct {
	Store    store.Store
	Verifier *identity.Verifier
	Rules    string // in the form of authz/rules.csv
	Log      *slog.Logger
	Now      func() time.Time
	Traces   trace.TracerProvider // nil for none

	Audit           accesslog.Config // but for its clock and its log
	SQL             sql.Allowances
	Trino           trino.Settings
	Polaris         polaris.Settings
	AnyCase         bool // users and groups match in any letter case
	CacheBytes      uint64
	WorkBytes       int64         // that requests may hold together; 0 for the default
	MaxRequests     int           // in flight; 0 for the default
	CORSOrigins     []string      // none turns CORS off
	SubgraphPrefix  schema.Prefix // of the names at /subgraph; empty for no such route
	NoIntrospection bool
	NoConsole       bool
	Streams         StreamTimes
}

// A Server answers HTTP requests from one store: GraphQL, the protocols of other systems, backups, health
// checks and the console. [New] wires the reads, the mutations and the access log to those routes.
// [Server.Serve] listens, and runs the work that goes on between requests.
type Server struct {
	Writes *govern.Service
	Links  console.Links

	config   Config
	observer *telemetry.Observer
	audit    *accesslog.Log
	reads    *query.Service
	graphql  *endpoint
	handler  http.Handler
}

// New returns a server. It fails if a field of the schema has no rule.
func New(config Config) (*Server, error) {
	authorizer, err := authz.New(config.Rules)
	if err != nil {
		return nil, err
	}
	observer := telemetry.New(config.Log, config.Traces)
	config.Store = observer.Store(config.Store)
	s := &Server{config: config, observer: observer}
	s.Writes = &govern.Service{
		Store:      config.Store,
		Authorizer: authorizer,
		AnyCase:    config.AnyCase,
		Sweeper:    govern.NewSweeper(config.Store),
		Indexer:    govern.NewIndexer(config.Store),
		Now:        config.Now,
	}
	config.Audit.Now = config.Now
	config.Audit.Log = config.Log
	s.audit, err = accesslog.New(config.Store, config.Audit)
	if err != nil {
		return nil, err
	}
	s.reads = &query.Service{
		Store:      config.Store,
		Cache:      loaders.NewCache(config.CacheBytes),
		Authorizer: authorizer,
		Audit:      s.audit,
		SQL:        config.SQL,
		AnyCase:    config.AnyCase,
		Now:        config.Now,
	}
	root := resolvers.Root{Reads: s.reads, Writes: s.Writes}
	operations, err := executor.New(root, "", !config.NoIntrospection)
	if err != nil {
		return nil, fmt.Errorf("checking the schema's rules: %w", err)
	}
	s.graphql = &endpoint{
		executor:  operations,
		verifier:  config.Verifier,
		admission: newAdmission(cmp.Or(config.MaxRequests, catalog.MaxRequestsInFlight), cmp.Or(config.WorkBytes, catalog.WorkBytes)),
		watcher:   query.NewWatcher(config.Store),
		times:     config.Streams.orDefaults(),
		closing:   make(chan struct{}),
		sockets:   new(sync.WaitGroup),
	}
	routes := http.NewServeMux()
	routes.Handle("/graphql", s.graphql)
	s.mountEngines(routes, s.byTokenOrCertificate)
	s.mount(routes, gravitino.Protocol(), entrance{authenticate: s.byToken})
	s.mountBackup(routes)
	s.mountHealth(routes)
	if !config.NoIntrospection {
		routes.Handle("GET /playground", http.HandlerFunc(servePlayground))
	}
	if !config.NoConsole {
		if err := console.Mount(routes, config.Verifier.SignIn(config.Log), &s.Links); err != nil {
			return nil, fmt.Errorf("loading the console: %w", err)
		}
	}
	s.handler = routes
	if len(config.CORSOrigins) > 0 {
		s.graphql.origins = cors.New(cors.Options{
			AllowedOrigins: config.CORSOrigins,
			AllowedHeaders: []string{"*"},
			ExposedHeaders: []string{"Retry-After", "X-Request-Id"},
			MaxAge:         600,
		})
		s.handler = s.graphql.origins.Handler(routes)
	}
	if config.SubgraphPrefix != "" {
		// It shares the limits and the streams' shutdown with /graphql.
		prefixed := *s.graphql
		prefixed.executor, err = executor.New(root, config.SubgraphPrefix, !config.NoIntrospection)
		if err != nil {
			return nil, fmt.Errorf("prefixing the schema: %w", err)
		}
		routes.Handle("/subgraph", &prefixed)
	}
	return s, nil
}
