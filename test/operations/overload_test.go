package operations

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/coder/websocket"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

const typename = `{"query": "{ __typename }"}`

func isBusy(t *testing.T, response harness.Response, limit string) {
	t.Helper()
	harness.Equal(t, response.Status, http.StatusServiceUnavailable)
	harness.Equal(t, response.Header.Get("Retry-After"), "1")
	harness.Holds(t, response.Body, limit)
}

func TestPastTheBoundOnRequestsOthersAreToldToRetryAndEnginesAreNot(t *testing.T) {
	t.Parallel()
	slow := &faulty{Store: harness.Embedded(t)}
	server := harness.Start(t, harness.On(slow), func(s *harness.Settings) { s.MaxRequests = 4 })
	admin := server.NewLake(t)
	check := harness.TrinoInput(M{"operation": "ExecuteQuery"})
	admin.Engine("trino/allow", check)
	uploads := []upload{beginUpload(t, admin, typename), beginUpload(t, admin, typename)}
	gate := make(chan struct{})
	slow.gate.Store(&gate)
	var held sync.WaitGroup
	hold := func(caller *harness.Caller, inFlight int) {
		harness.Equal(t, caller.Send(http.MethodPost, "/graphql", typename).Status, http.StatusOK)
		held.Go(func() { caller.Lake("name") })
		harness.Eventually(t, "the request is in flight", func() bool { return scrape(t, server)["precept_requests_in_flight"] == float64(inFlight) })
	}
	for i := range 3 {
		hold(admin, i+1)
	}
	isBusy(t, admin.Send(http.MethodPost, "/graphql", typename), "3 from one caller")
	hold(admin.As("ann"), 4)
	for _, path := range []string{"/graphql", "/api/metalakes/m/policies", "/engines/trino/m/allow"} {
		isBusy(t, admin.As("bob").Send(http.MethodPost, path, typename), "4 requests in flight")
	}
	slow.gate.Store(nil)
	harness.Is(t, admin.Engine("trino/allow", check), "true")
	harness.Equal(t, admin.Send(http.MethodGet, "/readyz", nil).Status, http.StatusOK)
	close(gate)
	held.Wait()
	for _, u := range uploads {
		harness.Equal(t, u.finish(), http.StatusOK)
	}
}

func TestLargeBodiesAreBoundedTogetherAndLeaveRoomForSmallOnes(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	admin.Engine("trino/allow", harness.TrinoInput(M{"operation": "ExecuteQuery"}))
	large := typename + strings.Repeat(" ", catalog.MaxBodyBytes-len(typename))
	var uploads []upload
	for i := range catalog.MaxBodyBytesInFlight / catalog.MaxBodyBytes {
		uploads = append(uploads, beginUpload(t, admin.As(fmt.Sprint("uploader", i)), large))
	}
	const uncounted = 32 << 10
	medium := large[:200<<10]
	harness.Eventually(t, "the bodies have arrived", func() bool {
		return scrape(t, admin.Server)["precept_request_body_bytes"] == float64(len(uploads)*(len(large)-1-uncounted))
	})
	isBusy(t, admin.Send(http.MethodPost, "/graphql", medium), "MiB of request bodies")
	harness.Equal(t, admin.Send(http.MethodPost, "/graphql", typename).Status, http.StatusOK)
	socket := admin.Connect()
	socket.Send(M{"type": "ping", "payload": M{"padding": medium}})
	socket.Closes(websocket.StatusTryAgainLater, "MiB of request bodies")
	harness.Is(t, admin.Engine("trino/allow", harness.TrinoInput(M{"operation": "ExecuteQuery", "padding": medium})), "true")
	harness.Equal(t, uploads[0].finish(), http.StatusOK)
	harness.Eventually(t, "there is room", func() bool { return admin.Send(http.MethodPost, "/graphql", medium).Status == http.StatusOK })
}

func TestTerminationFinishesWhatIsInFlight(t *testing.T) {
	t.Parallel()
	server := harness.Serve(t)
	admin := server.Caller(t, "late", harness.Admin)
	pending := beginUpload(t, admin, `{"query": "mutation { createMetalake(input: {name: \"late\"}) { revision } }"}`)
	exit := make(chan int)
	go func() { exit <- server.Stop(syscall.SIGTERM) }()
	harness.Eventually(t, "new connections are refused", func() bool {
		_, err := admin.TrySend(http.MethodGet, "/readyz", nil)
		return err != nil
	})
	harness.Equal(t, pending.finish(), http.StatusOK)
	harness.Equal(t, <-exit, 0)
	server.Restart()
	harness.Is(t, admin.Lake("name"), `{"name": "late"}`)
}

func TestClientsThatDoNotReadHoldNoSlotAndBoundedMemory(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, func(s *harness.Settings) { s.MaxRequests = 1 })
	admin := server.NewLake(t)
	path := "/graphql?query={_service{"
	for i := range 20 {
		path += fmt.Sprintf("a%d:sdl,", i)
	}
	path += "}}"
	unsent := func() float64 { return scrape(t, server)["precept_unsent_bytes"] }
	size := float64(len(admin.Send(http.MethodGet, path, nil).JSON().Get("data").Raw))
	harness.Eventually(t, "the first response is sent", func() bool { return unsent() == 0 })
	for held := size; held <= catalog.MaxAnonymousUnsentBytes; held += size {
		// The server cannot answer before it has read the body, which never comes.
		fmt.Fprintf(dial(t, server), "GET %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1\r\n\r\n", path)
		harness.Eventually(t, "the response waits", func() bool { return unsent() == held })
	}
	isBusy(t, admin.WithToken("").Send(http.MethodGet, path, nil), "wait for their clients")
	harness.Equal(t, admin.Send(http.MethodGet, path, nil).Status, http.StatusOK)
}

func TestSubscriptionsThatHoldMuchAreBoundedTogether(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	feed := `subscription($m: String!) { metalakeChanged(metalake: $m) { revision } } #` + strings.Repeat(" ", 300_000)
	first := admin.OverEvents(feed, nil)
	admin.OverSocket(feed, nil).Fails(catalog.Unavailable, "for the operations of streams")
	isBusy(t, admin.Send(http.MethodPost, "/graphql", admin.Body(feed, nil), "Accept", "text/event-stream"), "for the operations of streams")
	admin.CreatePolicy("p")
	harness.Holds(t, first.Next().Raw, `"revision"`)
}
