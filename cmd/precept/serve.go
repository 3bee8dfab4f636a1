package main

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/document"
	"github.com/precept-gql/precept/internal/server"
	"github.com/precept-gql/precept/internal/server/identity"
	"github.com/precept-gql/precept/internal/server/listen"
	"github.com/precept-gql/precept/internal/server/telemetry"
	"github.com/precept-gql/precept/internal/store/location"
	"github.com/precept-gql/precept/internal/store/mongo"
)

// serveFlags are the settings of a server, which `serve` and `demo` share.
type serveFlags struct {
	data          dataFlags
	listen        listen.Config
	cacheMiB      uint32
	lease         time.Duration
	workMiB       uint32
	webhookSecret string
	logLevel      slog.Level
	otlpEndpoint  string
	identity      identity.Config
	server        server.Config
}

func (f *serveFlags) add(flags *pflag.FlagSet) {
	f.data.addStoreFlags(flags)
	flags.DurationVar(&f.lease, "mongodb-lease", mongo.DefaultLease,
		"how long a revision that MongoDB confirmed is served, and so how long writes wait; it is stored for all replicas")
	addListenFlags(flags, &f.listen)
	flags.StringArrayVar(&f.identity.Admins, "admin", []string{"admin"}, "`user` who may create metalakes; can be repeated")
	flags.Uint32Var(&f.cacheMiB, "cache-mib", 256, "memory for cached records, in `MiB`")
	flags.Uint32Var(&f.workMiB, "work-mib", catalog.WorkBytes>>20, "working memory for all requests together, in `MiB`")
	flags.IntVar(&f.server.MaxRequests, "max-requests", catalog.MaxRequestsInFlight,
		"`number` of requests in flight past which the answer is HTTP 503")
	flags.TextVar(&f.logLevel, "log-level", slog.LevelInfo, "least `level` that is logged: debug, info, warn or error")
	flags.StringVar(&f.otlpEndpoint, "otlp-endpoint", "", "base `URL` of an OpenTelemetry collector that takes traces over HTTP")
	flags.StringArrayVar(&f.server.CORSOrigins, "cors-origin", nil, "`origin` whose pages may call the server; can be repeated")
	flags.BoolVar(&f.server.NoIntrospection, "no-introspection", false,
		"refuse introspection and hide the playground; _service still answers")
	flags.StringVar((*string)(&f.server.SubgraphPrefix), "subgraph-prefix", "",
		"also serve the API at /subgraph, with this `prefix` on every type and root field")
	flags.BoolVar(&f.server.NoConsole, "no-console", false, "do not serve the console")
	flags.DurationVar(&f.server.Audit.Retention, "access-log-retention", 90*24*time.Hour,
		"how long entries of the access log are kept; 0 for good")
	flags.Uint32Var(&f.server.Audit.KiBPerSecond, "access-log-rate", 64,
		"`KiB` a second that the decisions about one user may add to the access log; 0 for no limit")
	flags.StringVar(&f.server.Audit.WebhookURL, "alert-webhook", "", "`URL` that alerts are posted to")
	flags.StringVar(&f.webhookSecret, "alert-webhook-secret", "",
		"`secret` that signs alerts; PRECEPT_ALERT_WEBHOOK_SECRET keeps it out of the process list")
	flags.StringArrayVar(&f.server.SQL.Functions, "sql-allow-function", nil,
		"`function` that rewritten queries may call, such as app.distance; it must read only its arguments; can be repeated")
	flags.StringArrayVar(&f.server.SQL.Types, "sql-allow-type", nil, "`type` that rewritten queries may cast to, such as app.mood; can be repeated")
	flags.BoolVar(&f.server.AnyCase, "ignore-name-case", false, "match users and groups in roles and audiences in any letter case")
	flags.BoolVar(&f.server.Trino.StrictCreate, "trino-strict-create", false,
		"creating a table or view in Trino also takes the right to alter it, as it may replace one that is not registered")
	flags.BoolVar(&f.server.Polaris.IgnoreRoles, "polaris-ignore-roles", false, "count only stored groups, as a client of Polaris chooses its roles")
	flags.StringToStringVar(&f.server.Polaris.Realms, "polaris-realm", nil, "`METALAKE=REALM`, the only realm of Polaris that may use a metalake; can be repeated")
	addOIDCFlags(flags, &f.identity.OIDC)
}

func serveCommand() *cobra.Command {
	var flags serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the subgraph",
		Args:  exactArguments(0),
		RunE: func(command *cobra.Command, _ []string) error {
			return flags.serve(command, func(*server.Server, server.Listeners) error { return nil })
		},
	}
	flags.add(command.Flags())
	return command
}

// serve runs a server until the command's context ends. It calls prepare before the first request.
func (f *serveFlags) serve(command *cobra.Command, prepare func(*server.Server, server.Listeners) error) (err error) {
	if err := f.listen.Check(); err != nil {
		return err
	}
	if f.server.MaxRequests < 1 || f.server.MaxRequests > 1<<20 {
		return fmt.Errorf("--max-requests is %d; give a number from 1 to %d", f.server.MaxRequests, 1<<20)
	}
	if err := f.server.SubgraphPrefix.Check(); err != nil {
		return fmt.Errorf("--subgraph-prefix: %w", err)
	}
	tuneCollector()
	config := f.server
	config.Log = slog.New(slog.NewJSONHandler(document.Escaping(command.ErrOrStderr()), &slog.HandlerOptions{Level: f.logLevel}))
	if f.otlpEndpoint != "" {
		traces, stop, err := telemetry.ExportTraces(command.Context(), f.otlpEndpoint, config.Log)
		if err != nil {
			return fmt.Errorf("--otlp-endpoint: %w", err)
		}
		defer stop()
		config.Traces = traces
	}
	config.Audit.WebhookSecret = []byte(f.webhookSecret)
	config.Rules = authz.Rules
	config.Now = time.Now
	config.CacheBytes = uint64(f.cacheMiB) << 20
	config.WorkBytes = int64(f.workMiB) << 20
	f.identity.Key, err = f.data.key()
	if err != nil {
		return err
	}
	config.Verifier, err = identity.NewVerifier(f.identity)
	if err != nil {
		return err
	}
	listeners, err := f.listen.Open(config.Log)
	if err != nil {
		return err
	}
	defer listeners.Close()
	if command.Flags().Changed("mongodb-lease") {
		f.data.store.Lease = &f.lease
	}
	opened, err := f.data.store.Open(command.Context())
	if err != nil {
		return err
	}
	if opened.LostLog != "" {
		config.Log.Warn(location.LostLogWarning, "file", opened.LostLog)
	}
	config.Store = opened.Store
	defer func() { err = errors.Join(err, config.Store.Close()) }()
	if err := opened.Upgrade(command.Context(), config.Log); err != nil {
		return err
	}
	s, err := server.New(config)
	if err != nil {
		return err
	}
	f.listen.Announce(config.Log, listeners)
	if err := prepare(s, listeners); err != nil {
		return err
	}
	return s.Serve(command.Context(), listeners)
}
