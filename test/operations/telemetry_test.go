package operations

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestLogsAreJSONWithIDsAndWithoutSecrets(t *testing.T) {
	t.Parallel()
	const secret = "s3cret"
	server := harness.Serve(t, "--log-level", "debug", "--alert-webhook", "http://127.0.0.1:1/"+secret, "--alert-webhook-secret", secret+secret+secret+secret)
	admin := server.NewLake(t)
	admin.CreatePolicy(secret)
	admin.Refused(catalog.AlreadyExists).CreatePolicy(secret)
	admin.WithToken(secret).Send(http.MethodPost, "/graphql", typename)
	admin.Send(http.MethodGet, "/"+secret+"?token="+admin.Token, nil)
	admin.Send(http.MethodGet, "/api/metalakes/"+secret+"/policies", nil)
	admin.Send(http.MethodGet, "/graphql?query="+url.QueryEscape("{ "+secret+" }"), nil)
	given := admin.Send(http.MethodPost, "/graphql", `{"query": "query Who { __typename }"}`, "X-Request-Id", "from-the-gateway")
	made := admin.As("new\u2028line\"").Send(http.MethodPost, "/graphql", typename, "X-Request-Id", admin.Token)
	server.Stop(syscall.SIGTERM)

	byID := map[string]gjson.Result{}
	for line := range strings.Lines(server.Stderr.String()) {
		if !gjson.Valid(line) || strings.Contains(line, secret) || strings.Contains(line, admin.Token) {
			t.Errorf("the log has %s", line)
		}
		byID[gjson.Get(line, "request").String()] = gjson.Parse(line)
	}
	harness.Equal(t, given.Header.Get("X-Request-Id"), "from-the-gateway")
	harness.Is(t, byID["from-the-gateway"].Get("[level,route,status,user,operation]"), `["DEBUG", "/graphql", 200, "admin", "query Who"]`)
	harness.Is(t, byID[made.Header.Get("X-Request-Id")].Get("[route]"), `["/graphql"]`)
	harness.Holds(t, server.Stderr.String(), `"operation":"mutation","errors":"ALREADY_EXISTS"`, `"errors":"UNAUTHENTICATED"`, `"shutting down"`)
}

// A cramped store refuses every write as MongoDB does one that its cache cannot hold.
type cramped struct{ store.Store }

func (cramped) Write(context.Context, string, func(store.Reader) (*store.Commit, error)) error {
	return fmt.Errorf("%w: %w: the database's own words", store.ErrTooLarge, catalog.Errorf(catalog.LimitExceeded, "make it in parts"))
}

func TestWriteThatIsTooLargeForTheStoreIsLoggedWithItsCause(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	// The server stops as this ends, and then logs no more.
	t.Run("serving", func(t *testing.T) {
		server := harness.Start(t, harness.On(cramped{harness.Embedded(t)}), func(settings *harness.Settings) {
			settings.Log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn}))
		})
		server.Caller(t, "", harness.Admin).Refused(catalog.LimitExceeded, "make it in parts").
			Query(`mutation { createMetalake(input: {name: "m"}) { __typename } }`, nil)
	})
	harness.Holds(t, log.String(), "the database's own words")
}

func TestMetricsCountWhatHappenedUnderBoundedLabels(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	admin := server.NewLake(t)
	admin.Register(orders)
	admin.Enforce("rows", orders, harness.Control(M{"maxRows": 5}))
	admin.Allow("ann", "CATALOG lake", "USE_CATALOG")
	use := func(i int) map[string]float64 {
		admin.Ask("dataAccess", M{"table": "lake.sales.orders"}, "allowed")
		admin.As("ann").Ask("dataAccess", M{"table": "lake.sales.orders"}, "allowed")
		admin.As("ann").Refused(catalog.Forbidden).CreatePolicy(fmt.Sprint("p", i))
		admin.Raw(fmt.Sprintf("query Q%d { __typename }", i), nil)
		admin.Send(fmt.Sprint("VERB", i), fmt.Sprint("/nowhere", i), nil)
		admin.Send(http.MethodGet, fmt.Sprintf("/api/metalakes/m%d/policies", i), nil)
		scrape(t, server)
		return scrape(t, server)
	}
	before, after := use(1), use(2)
	for series, want := range map[string]float64{
		`precept_requests_total{route="/graphql",status="200"}`: 4, `precept_requests_total{route="other",status="404"}`: 1,
		`precept_request_seconds_count{operation="mutation",route="/graphql"}`: 1, `precept_errors_total{code="FORBIDDEN"}`: 1,
		`precept_access_decisions_total{outcome="restricted"}`: 1, `precept_access_decisions_total{outcome="denied"}`: 1,
		`precept_store_command_seconds_count{command="write"}`: 1, `precept_cache_lookups_total{result="miss"}`: 0,
	} {
		if got := after[series] - before[series]; got != want {
			t.Errorf("%s rose by %v, not %v", series, got, want)
		}
	}
	for _, series := range []string{`precept_cache_lookups_total{result="hit"}`, `precept_cache_lookups_total{result="miss"}`, `precept_store_batch_size_sum{command="get"}`} {
		if after[series] == 0 {
			t.Errorf("%s is 0", series)
		}
	}
	manual, err := os.ReadFile("../../docs/monitoring.md")
	if err != nil {
		t.Fatal(err)
	}
	for series := range after {
		if _, known := before[series]; !known {
			t.Errorf("%s is new", series)
		}
		name, _, _ := strings.Cut(series, "{")
		if name = strings.NewReplacer("_bucket", "", "_count", "", "_sum", "").Replace(name); strings.HasPrefix(name, "precept_") {
			harness.Holds(t, string(manual), "`"+name+"`")
		}
	}
}

func TestReadinessFollowsTheStore(t *testing.T) {
	t.Parallel()
	flaky := &faulty{Store: harness.Embedded(t)}
	admin := harness.Start(t, harness.On(flaky)).NewLake(t)
	status := func(path string) int { return admin.Send(http.MethodGet, path, nil).Status }
	flaky.down.Store(true)
	harness.Equal(t, []int{status("/healthz"), status("/readyz")}, []int{http.StatusOK, http.StatusServiceUnavailable})
	failed := admin.Send(http.MethodPost, "/graphql", M{"query": `{ metalake(name: "m") { name } }`})
	harness.Holds(t, failed.JSON().Get("errors.0.message").String(), "(request "+failed.Header.Get("X-Request-Id")+")")
	harness.Equal(t, scrape(t, admin.Server)[`precept_store_failures_total{command="pin"}`], 1)
	flaky.down.Store(false)
	harness.Equal(t, status("/readyz"), http.StatusOK)
}

func TestSpansContinueTheCallersTrace(t *testing.T) {
	t.Parallel()
	const traceID, parentID, unsampledID = "4bf92f3577b34da6a3ce929d0e0e4737", "00f067aa0ba902b8", "4bf92f3577b34da6a3ce929d0e0e4738"
	var mu sync.Mutex
	spans := map[string]*otlp.Span{} // by trace and name
	collecting := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var export collector.ExportTraceServiceRequest
		body, _ := io.ReadAll(r.Body)
		if err := proto.Unmarshal(body, &export); err != nil || r.URL.Path != "/v1/traces" {
			t.Errorf("the export to %s: %v", r.URL.Path, err)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		for _, span := range export.ResourceSpans[0].ScopeSpans[0].Spans {
			spans[hex.EncodeToString(span.TraceId)+" "+span.Name] = span
		}
	}))
	defer collecting.Close()
	server := harness.Serve(t, "--otlp-endpoint", collecting.URL, "--log-level", "debug")
	admin := server.NewLake(t)
	body := admin.Body(`query Lake($m: String!) { metalake(name: $m) { name } }`, nil)
	admin.Send(http.MethodPost, "/graphql", body, "traceparent", "00-"+traceID+"-"+parentID+"-01")
	admin.Send(http.MethodPost, "/graphql", body, "traceparent", "00-"+unsampledID+"-"+parentID+"-00")
	server.Stop(syscall.SIGTERM)

	mu.Lock()
	defer mu.Unlock()
	request := spans[traceID+" query"]
	harness.Equal(t, hex.EncodeToString(request.GetParentSpanId()), parentID)
	harness.Equal(t, spans[traceID+" store pin"].GetParentSpanId(), request.GetSpanId())
	harness.Holds(t, request.String(), "Lake")
	harness.Equal(t, spans[unsampledID+" query"] == nil, true)
	harness.Holds(t, server.Stderr.String(), `"trace":"`+traceID, `"trace":"`+unsampledID)
}
