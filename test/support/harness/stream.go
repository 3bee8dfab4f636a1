package harness

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Stream is one operation over a streaming transport. It reads only when it is asked to, and
// lasts until it is closed or the test ends.
type Stream struct {
	// Read returns the next response, or one that does not exist once the operation is
	// complete. It fails if the connection ends first.
	Read  func() (gjson.Result, error)
	Close func()

	t T
}

// Transports start an operation in each way. A subscription has its place in the record when they return.
var Transports = map[string]func(c *Caller, document string, variables M) *Stream{
	"sse": (*Caller).OverEvents, "websocket": (*Caller).OverSocket,
}

// Next returns the next response, which must come.
func (s *Stream) Next() gjson.Result {
	s.t.Helper()
	response, err := s.Read()
	if err != nil || !response.Exists() {
		s.t.Fatalf("the stream ended (%v) where a response was due", err)
	}
	return response
}

// Fails requires that all that is left of the stream is an error with the code and the words.
func (s *Stream) Fails(code catalog.Code, words ...string) {
	s.t.Helper()
	last := s.Next()
	if last.Get("data").Exists() || last.Get("errors.0.extensions.code").Str != string(code) {
		s.t.Fatalf("the stream gave %s; want %s", last.Raw, code)
	}
	Holds(s.t, last.Get("errors.0.message").Str, words...)
	if more, err := s.Read(); err != nil || more.Exists() {
		s.t.Fatalf("after %s the stream is not complete: %s (%v)", last.Raw, more.Raw, err)
	}
}

// OverEvents runs a document over server-sent events.
func (c *Caller) OverEvents(document string, variables M) *Stream {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	body, _ := json.Marshal(c.Body(document, variables))
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, c.Server.URL+"/graphql", bytes.NewReader(body))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := c.Server.client().Do(request) //nolint:bodyclose // the end of ctx closes it
	if err != nil || response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		c.t.Fatalf("no event stream came: %v, %v", response, err)
	}
	lines := bufio.NewReader(response.Body)
	return &Stream{t: c.t, Close: cancel, Read: func() (gjson.Result, error) {
		for event := ""; ; {
			line, err := lines.ReadString('\n')
			field, value, _ := strings.Cut(line, ":")
			switch value = strings.TrimSpace(value); {
			case err != nil:
				return gjson.Result{}, err
			case field == "event":
				event = value
			case field == "data" && (event == "next" && gjson.Valid(value) || event == "complete" && value == ""):
				return gjson.Parse(value), nil
			case field != "" && field != "\n":
				c.t.Fatalf("an event of the type %q has the line %q", event, line)
			}
		}
	}}
}

// A Socket is a WebSocket that speaks graphql-transport-ws.
type Socket struct {
	*websocket.Conn
	t T
}

// Dial opens a WebSocket without a token, and sends nothing. headers are names and values in turn.
func (c *Caller) Dial(headers ...string) (*Socket, error) {
	header := http.Header{}
	for i := 0; i+1 < len(headers); i += 2 {
		header.Set(headers[i], headers[i+1])
	}
	//nolint:bodyclose // the library does
	conn, _, err := websocket.Dial(c.t.Context(), c.Server.URL+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}, HTTPHeader: header, HTTPClient: c.Server.secure})
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	context.AfterFunc(c.t.Context(), func() { _ = conn.CloseNow() })
	return &Socket{conn, c.t}, nil
}

// Connect returns a socket that is acknowledged, with the caller's token in connection_init.
func (c *Caller) Connect() *Socket {
	c.t.Helper()
	s, err := c.Dial()
	if err != nil {
		c.t.Fatalf("opening a WebSocket: %v", err)
	}
	payload := M{}
	if c.Token != "" {
		payload["Authorization"] = "Bearer " + c.Token
	}
	s.Send(M{"type": "connection_init", "payload": payload})
	Is(c.t, s.Receive(), `{"type": "connection_ack"}`)
	return s
}

// Send sends a string as it is, and any other message as JSON.
func (s *Socket) Send(message any) {
	s.t.Helper()
	text, _ := json.Marshal(message)
	if given, isText := message.(string); isText {
		text = []byte(given)
	}
	if err := s.Write(s.t.Context(), websocket.MessageText, text); err != nil {
		s.t.Fatalf("sending %.200s: %v", text, err)
	}
}

// TryReceive returns the next message, or why there is none.
func (s *Socket) TryReceive() (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	_, text, err := s.Read(ctx)
	return gjson.ParseBytes(text), err
}

// Receive returns the next message, which must come.
func (s *Socket) Receive() gjson.Result {
	s.t.Helper()
	message, err := s.TryReceive()
	if err != nil {
		s.t.Fatalf("the socket ended where a message was due: %v", err)
	}
	return message
}

// Closes requires that the server closes the socket next, with the code and a reason that holds the words.
func (s *Socket) Closes(code websocket.StatusCode, words ...string) {
	s.t.Helper()
	message, err := s.TryReceive()
	if websocket.CloseStatus(err) != code {
		s.t.Fatalf("the socket gave %.200s (%v); want the close code %d", message.Raw, err, code)
	}
	Holds(s.t, err.Error(), words...)
}

// OverSocket runs a document over a WebSocket of its own. An error message reads as a response with those errors.
func (c *Caller) OverSocket(document string, variables M) *Stream {
	c.t.Helper()
	s := c.Connect()
	s.Send(M{"type": "subscribe", "id": "1", "payload": c.Body(document, variables)})
	s.Send(M{"type": "ping"})
	var early []gjson.Result
	for message := s.Receive(); message.Get("type").Str != "pong"; message = s.Receive() {
		early = append(early, message)
	}
	return &Stream{t: c.t, Close: func() { _ = s.CloseNow() }, Read: func() (message gjson.Result, err error) {
		if len(early) > 0 {
			message, early = early[0], early[1:]
		} else if message, err = s.TryReceive(); err != nil {
			return gjson.Result{}, err
		}
		if message.Get("type").Str == "error" {
			early = append(early, gjson.Parse(`{"type": "complete"}`))
			return gjson.Parse(`{"errors":` + message.Get("payload").Raw + `}`), nil
		}
		return message.Get("payload"), nil
	}}
}
