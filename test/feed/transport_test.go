package feed

import (
	"bufio"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

const whoAmI = "{ governanceCaller { name } }"

func dial(t *testing.T, c *Caller, headers ...string) *harness.Socket {
	t.Helper()
	s, err := c.Dial(headers...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEveryTransportAnswersAsHTTPDoes(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t, func(s *harness.Settings) { s.NoIntrospection = true }).NewLake(t)
	for name, open := range harness.Transports {
		for document, variables := range map[string]M{
			whoAmI:                            nil,
			"":                                nil,
			"{ governanceCaller {":            nil,
			"{ __schema { types { name } } }": nil,
			"query($m: String!) { metalake(name: $m) { name } }":                                                     {"m": 7},
			"query($m: String!) { metalake(name: $m) { changes(first: 1001) { revision } } }":                        nil,
			"mutation($m: String!) { createMetalake(input: {name: $m}) { revision } }":                               nil,
			`subscription { a: metalakeChanged(metalake: "a") { time } b: metalakeChanged(metalake: "b") { time } }`: nil,
			`subscription { metalakeChanged(metalake: "a") @skip(if: true) { time } }`:                               nil,
		} {
			if document == "" && name == "sse" {
				continue // the HTTP request is refused, before there is a stream
			}
			stream := open(admin, document, variables)
			harness.Is(t, stream.Next(), admin.Raw(document, variables).Raw)
			if more, err := stream.Read(); err != nil || more.Exists() {
				t.Errorf("over %s, %s is not complete after one response: %s (%v)", name, document, more.Raw, err)
			}
		}
		open(admin, changes, M{"after": "soon"}).Fails(catalog.BadInput)
		document, variables := admin.Operation("mutation", "createMetalakeRole", M{"name": name}, "role { name }")
		harness.Is(t, open(admin, document, variables).Next().Get("data.*.role"), fmt.Sprintf(`{"name": %q}`, name))
	}
}

func TestAcceptChoosesBetweenEventsAndJSON(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	both := "application/json, text/event-stream"
	refused := admin.Body(changes, M{"after": 9})
	for _, c := range []struct {
		caller        *Caller
		accept        string
		body          M
		status        int
		kind, content string
	}{
		{admin, "*/*", refused, http.StatusNotAcceptable, "application/json", "Accept: text/event-stream"},
		{admin, both + ";q=0", refused, http.StatusNotAcceptable, "application/json", "Accept: text/event-stream"},
		{admin, both, refused, http.StatusOK, "text/event-stream", "event: complete\ndata:\n\n"},
		{admin, both, admin.Body(whoAmI, nil), http.StatusOK, "application/json", harness.Admin},
		{admin.WithToken("forged"), "text/event-stream", refused, http.StatusUnauthorized, "application/json", "UNAUTHENTICATED"},
	} {
		answer := c.caller.Send(http.MethodPost, "/graphql", c.body, "Accept", c.accept)
		harness.Equal(t, answer.Status, c.status)
		harness.Holds(t, answer.Header.Get("Content-Type"), c.kind)
		harness.Holds(t, answer.Body, c.content)
	}
	mutation := "/graphql?query=" + url.QueryEscape(`mutation { createMetalake(input: {name: "by_get"}) { revision } }`)
	harness.Equal(t, admin.Send(http.MethodGet, mutation, nil, "Accept", "text/event-stream").Status, http.StatusMethodNotAllowed)
}

func TestQuietEventStreamHasHeartbeats(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t, func(s *harness.Settings) { s.Streams.Heartbeat = 10 * time.Millisecond }).NewLake(t)
	document := fmt.Sprintf("subscription { metalakeChanged(metalake: %q) { revision } }", admin.Metalake)
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, admin.Server.URL+"/graphql?query="+url.QueryEscape(document), nil)
	request.Header = http.Header{"Accept": {"text/event-stream"}, "Authorization": {"Bearer " + admin.Token}}
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	start, _ := bufio.NewReader(response.Body).Peek(9)
	harness.Equal(t, string(start), ":\n\n:\n\n:\n\n")
}

func TestSocketThatAnswersNoPingIsDropped(t *testing.T) {
	// This test runs alone, as it counts the goroutines of the process.
	admin := harness.Start(t, func(s *harness.Settings) {
		s.Streams.Heartbeat, s.Streams.Send = 200*time.Millisecond, 2*time.Second
	}).NewLake(t)
	admin.Connect()
	harness.Eventually(t, "the socket is dropped", func() bool { return running("server.(*endpoint).serveSocket") == 0 })
}

func TestSocketClosesWithTheProtocolsCodes(t *testing.T) {
	t.Parallel()
	clock, expire := withTokenClock()
	admin := harness.Start(t, clock).NewLake(t)
	feed, hello := subscribe(strings.Repeat("é", 100), admin.Body(changes, nil)), M{"type": "connection_init"}
	for _, c := range []struct {
		first any
		code  websocket.StatusCode
		words string
	}{
		{feed, 4401, "connection_init first"},
		{M{"type": "connection_init", "payload": M{"authorization": "Bearer forged"}}, 4403, "not a signed JWT"},
		{M{"type": "connection_init", "payload": M{"Authorization": 7}}, 4400, "cannot be a JSON number"},
		{M{"type": "connection_init", "payload": M{"padding": strings.Repeat("x", 256<<10)}}, websocket.StatusMessageTooBig, ""},
	} {
		s := dial(t, admin)
		s.Send(c.first)
		s.Closes(c.code, c.words)
	}
	for _, c := range []struct {
		second any
		code   websocket.StatusCode
		words  string
	}{
		{"{", 4400, "not valid JSON"},
		{M{"type": "start"}, 4400, "has the type"},
		{subscribe("", admin.Body(whoAmI, nil)), 4400, "needs an id"},
		{M{"type": "subscribe", "id": "2"}, 4400, "one JSON object"},
		{feed, 4409, "Subscriber for é"},
		{hello, 4429, "only once"},
		{strings.Repeat(" ", catalog.MaxBodyBytes+1), websocket.StatusMessageTooBig, ""},
	} {
		s := admin.Connect()
		s.Send(feed)
		s.Send(c.second)
		s.Closes(c.code, c.words)
	}

	hasty := harness.Start(t, func(s *harness.Settings) { s.Streams.Init = 10 * time.Millisecond }).Caller(t, "", "ann")
	dial(t, hasty).Closes(4408, "within 10ms")

	old, _, err := websocket.Dial(t.Context(), admin.Server.URL+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-ws"}}) //nolint:bodyclose // the library does
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = old.Read(t.Context())
	harness.Equal(t, websocket.CloseStatus(err), 4406)

	unused := admin.Connect()
	expire()
	unused.Closes(4403, "expired")
}

func TestSocketTakesItsTokenFromTheHeaderUnlessInitHasOne(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	for user, payload := range map[string]M{harness.Admin: nil, "ann": {"Authorization": "Bearer " + admin.As("ann").Token}} {
		s := dial(t, admin, "Authorization", "Bearer "+admin.Token)
		s.Send(M{"type": "connection_init", "payload": payload})
		s.Receive()
		s.Send(subscribe("1", admin.Body(whoAmI, nil)))
		harness.Equal(t, s.Receive().Get("payload.data.governanceCaller.name").Str, user)
	}
}

func TestSocketObeysTheCORSSetting(t *testing.T) {
	t.Parallel()
	closed := harness.Start(t).Caller(t, "", "ann")
	open := harness.Start(t, func(s *harness.Settings) { s.CORSOrigins = []string{"https://*.app.example"} }).Caller(t, "", "ann")
	dial(t, closed, "Origin", closed.Server.URL)
	dial(t, open, "Origin", "https://ui.app.example")
	for origin, caller := range map[string]*Caller{"https://ui.app.example": closed, "http://ui.app.example": open, "https://other.example": open, "null": open} {
		_, err := caller.Dial("Origin", origin)
		harness.Holds(t, fmt.Sprint(err), "403")
	}
}

func TestSocketBoundsItsOperationsAndFreesTheCompleted(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	s := admin.Connect()
	for i := range 33 {
		s.Send(subscribe(fmt.Sprint(i), admin.Body(changes, nil)))
	}
	harness.Is(t, s.Receive().Get("[id,type,payload.0.extensions.code]"), `["32", "error", "LIMIT_EXCEEDED"]`)

	for i := 1; i < 32; i++ {
		s.Send(M{"type": "complete", "id": fmt.Sprint(i)})
	}
	for range 40 {
		s.Send(subscribe("1", admin.Body(whoAmI, nil)))
		harness.Are(t, []string{s.Receive().Get("type").Str, s.Receive().Get("type").Str}, "next", "complete")
	}
	admin.CreatePolicy("keep")
	harness.Is(t, s.Receive().Get("[id,payload.data.metalakeChanged.revision]"), `["0", "2"]`)

	large := admin.Body(changes, M{"padding": strings.Repeat("x", catalog.MaxBodyBytes/2)})
	s.Send(subscribe("large", large))
	s.Send(subscribe("larger", large))
	harness.Is(t, s.Receive().Get("[id,type,payload.0.extensions.code]"), `["larger", "error", "LIMIT_EXCEEDED"]`)
}
