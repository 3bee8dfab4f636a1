// Package harness starts Precept for tests, in the test's process or as the real binary,
// and talks to it over HTTP as its users do.
package harness

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/demo"
	"github.com/precept-gql/precept/internal/server"
	"github.com/precept-gql/precept/internal/server/identity"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/internal/store/mongotest"
)

// Admin is the service admin of every server that the harness starts.
const Admin = "admin"

// T is what a testing.TB and a rapid.T have in common.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

// A Server is a running Precept.
type Server struct {
	URL string // the base, without /graphql
	Key identity.Key

	// Each server has its own client, as closing the idle connections of a shared one can break another test's request.
	plain  *http.Client
	secure *http.Client // nil without TLS
}

func (s *Server) client() *http.Client { return cmp.Or(s.secure, s.plain, web) }

// Settings are what an Option may change before a server starts in the test's process.
type Settings struct {
	server.Config
	Identity identity.Config
	Demo     bool // starts with the sample metalake

	// LazyParser leaves the SQL parser to load at its first use, as it does in the product. On a busy machine,
	// or under the race detector, that can take longer than a request may, so Start otherwise loads it first.
	LazyParser bool
}

// An Option changes the settings.
type Option func(*Settings)

// On serves from a store that the test opened, instead of a new embedded one.
func On(s store.Store) Option { return func(settings *Settings) { settings.Store = s } }

// Embedded opens an empty embedded store until the test ends.
func Embedded(t testing.TB) store.Store {
	t.Helper()
	opened, err := bolt.Open(filepath.Join(t.TempDir(), "precept.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := opened.Close(); err != nil {
			t.Errorf("closing the store: %v", err)
		}
	})
	return opened
}

// EachStore runs a test on an empty store of each kind. The package's TestMain must call mongotest.Stop.
func EachStore(t *testing.T, test func(*testing.T, store.Store)) {
	t.Helper()
	t.Run("embedded", func(t *testing.T) { test(t, Embedded(t)) })
	t.Run("mongodb", func(t *testing.T) { test(t, mongotest.Open(t)) })
}

// Start serves on a loopback port, in the test's process, until the test ends.
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	key, err := identity.LoadKey(filepath.Join(t.TempDir(), "token.key"))
	if err != nil {
		t.Fatal(err)
	}
	settings := Settings{
		Config:   server.Config{Rules: authz.Rules, Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})), Now: time.Now, CacheBytes: 64 << 20},
		Identity: identity.Config{Key: key, Admins: []string{Admin}},
	}
	for _, option := range options {
		option(&settings)
	}
	if !settings.LazyParser {
		if err := sql.CheckFilter("TRUE"); err != nil {
			t.Fatalf("loading the SQL parser: %v", err)
		}
	}
	if settings.Store == nil {
		settings.Store = Embedded(t)
	}
	if settings.Verifier, err = identity.NewVerifier(settings.Identity); err != nil {
		t.Fatal(err)
	}
	built, err := server.New(settings.Config)
	if err != nil {
		t.Fatal(err)
	}
	if settings.Demo {
		if err := demo.Seed(t.Context(), built.Writes, &catalog.Caller{Identity: catalog.Identity{Name: Admin}, IsServiceAdmin: true}); err != nil {
			t.Fatal(err)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- built.Serve(ctx, server.Listeners{Main: listener}) }()
	client := plainClient()
	t.Cleanup(func() {
		client.CloseIdleConnections()
		stop()
		if err := <-stopped; err != nil {
			t.Errorf("stopping the server: %v", err)
		}
	})
	return &Server{URL: "http://" + listener.Addr().String(), Key: settings.Identity.Key, plain: client}
}

// Token signs a token that the server accepts for an hour.
func (s *Server) Token(t T, asserted catalog.Identity) string {
	t.Helper()
	token, err := s.Key.Sign(asserted, time.Now(), time.Hour)
	if err != nil {
		t.Fatalf("signing a token: %v", err)
	}
	return token
}
