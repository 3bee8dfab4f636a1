package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/precept-gql/precept/internal/catalog"
)

const subprotocol = "graphql-transport-ws"

// The close codes of that protocol.
const (
	closeBadMessage     websocket.StatusCode = 4400
	closeNotInitialised websocket.StatusCode = 4401
	closeForbidden      websocket.StatusCode = 4403
	closeBadSubprotocol websocket.StatusCode = 4406
	closeInitTimeout    websocket.StatusCode = 4408
	closeDuplicateID    websocket.StatusCode = 4409
	closeSecondInit     websocket.StatusCode = 4429
)

const maxReasonBytes = 123 // of a close frame

// A message is one of the protocol's, in either direction.
type message struct {
	ID      string          `json:"id,omitempty"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload,omitempty"`

	body *countedBody // of a client's message, which takes from the budget for bodies until it is released
}

// A socket is one WebSocket connection.
type socket struct {
	endpoint      *endpoint
	conn          *websocket.Conn
	header        http.Header
	authorization string
	caller        string // empty without a token

	// wire governs every read and write. Ending it drops the connection without a word.
	wire context.Context
	cut  context.CancelFunc

	// lease is wire until the client is acknowledged.
	lease context.Context
}

func wantsSocket(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
}

func (e *endpoint) serveSocket(w http.ResponseWriter, r *http.Request) {
	// net/http does not wait for a connection that it has handed over.
	e.sockets.Add(1)
	defer e.sockets.Done()

	// Browsers apply no CORS to a WebSocket. Unless the setting allows the page's origin, Accept demands the server's own.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{
		Subprotocols:       []string{subprotocol},
		InsecureSkipVerify: e.origins != nil && e.origins.OriginAllowed(r),
	})
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }()
	s := &socket{endpoint: e, conn: conn, header: r.Header, authorization: r.Header.Get("Authorization")}
	s.wire, s.cut = context.WithCancel(context.WithoutCancel(r.Context()))
	defer s.cut()
	s.lease = s.wire

	if conn.Subprotocol() != subprotocol {
		s.close(closeBadSubprotocol, "ask for the subprotocol "+subprotocol)
		return
	}
	if s.initialise() {
		s.serve()
	}
}

// initialise waits for connection_init, and reports whether it was acknowledged.
func (s *socket) initialise() bool {
	var waiting sync.WaitGroup
	defer waiting.Wait()
	over := make(chan struct{})
	defer close(over)
	waiting.Go(func() {
		select {
		case <-over:
		case <-s.endpoint.closing:
			s.closeFor(errShuttingDown)
		case <-time.After(s.endpoint.times.Init):
			s.close(closeInitTimeout, "send connection_init within "+s.endpoint.times.Init.String())
		}
	})

	s.conn.SetReadLimit(catalog.MaxSocketInitBytes)
	first, ok := s.receive()
	if !ok {
		return false
	}
	defer first.body.release()
	if first.Type != "connection_init" {
		s.close(closeNotInitialised, "send connection_init first")
		return false
	}
	var parameters struct{ Authorization string }
	if first.Payload != nil {
		if err := decodeObject("the payload", first.Payload, &parameters); err != nil {
			s.close(closeBadMessage, err.Error())
			return false
		}
	}
	s.authorization = cmp.Or(parameters.Authorization, s.authorization)
	if err := s.authenticate(); err != nil {
		s.closeFor(err)
		return false
	}
	if s.authorization == "" {
		s.conn.SetReadLimit(catalog.MaxAnonymousBytes)
	} else {
		s.conn.SetReadLimit(catalog.MaxBodyBytes)
	}
	s.send(message{Type: "connection_ack"})
	return true
}

func (s *socket) authenticate() error {
	ctx, cancel := context.WithTimeout(s.wire, catalog.RequestTimeout)
	defer cancel()
	caller, err := s.endpoint.authenticate(ctx, s.authorization)
	s.caller = nameOf(caller)
	return err
}

// serve runs the client's operations until one side ends the connection.
func (s *socket) serve() {
	lease, release := s.endpoint.lease(s.wire, s.authorization)
	defer release()
	s.lease = lease
	running := &operations{socket: s, byID: map[string]*operation{}}
	var background sync.WaitGroup
	defer background.Wait()
	defer s.cut()
	background.Go(s.keepAlive)
	background.Go(func() {
		<-lease.Done()
		running.drain()
		if s.wire.Err() == nil {
			s.closeFor(context.Cause(lease))
		}
	})

	for {
		received, ok := s.receive()
		if !ok {
			return
		}
		switch received.Type {
		case "subscribe":
			running.start(received)
		case "complete":
			running.stop(received.ID)
		case "connection_init":
			s.close(closeSecondInit, "send connection_init only once")
		}
		received.body.release()
	}
}

// keepAlive keeps proxies from closing a quiet connection, and drops a client that has vanished.
func (s *socket) keepAlive() {
	for {
		select {
		case <-s.lease.Done():
			return
		case <-time.After(s.endpoint.times.Heartbeat):
			s.inTime(s.conn.Ping)
		}
	}
}

// receive returns the next message that is not a ping or a pong, or false if the connection is over. Release its body.
func (s *socket) receive() (message, bool) {
	for {
		_, reader, err := s.conn.Reader(s.wire)
		if err != nil {
			return message{}, false
		}
		body := &countedBody{Reader: reader, budget: &s.endpoint.admission.general.bodies, caller: s.caller}
		received, ok := s.decode(body)
		if ok && received.Type != "ping" && received.Type != "pong" {
			return received, true
		}
		body.release()
		if !ok {
			return message{}, false
		}
		if received.Type == "ping" {
			s.send(message{Type: "pong"})
		}
	}
}

// decode reads one message. If that is not one of a client's, or there is no room for it, it closes the connection.
func (s *socket) decode(body *countedBody) (received message, ok bool) {
	// A message that has begun must not hold its part of the budget for good.
	late := time.AfterFunc(catalog.RequestTimeout, s.cut)
	text, err := io.ReadAll(body)
	late.Stop()
	if errors.Is(err, errBodiesFull) {
		s.closeFor(err)
	}
	if err != nil {
		return message{}, false
	}
	if err := decodeObject("the message", text, &received); err != nil {
		s.close(closeBadMessage, err.Error())
		return message{}, false
	}
	received.body = body
	switch received.Type {
	case "ping", "pong", "connection_init":
		return received, true
	case "subscribe", "complete":
		if received.ID != "" {
			return received, true
		}
		s.close(closeBadMessage, "a "+received.Type+" message needs an id")
	default:
		s.close(closeBadMessage, "a client's message has the type connection_init, subscribe, complete, ping or pong")
	}
	return message{}, false
}

// send is safe for concurrent use.
func (s *socket) send(m message) {
	s.inTime(func(ctx context.Context) error {
		text, err := json.Marshal(m)
		if err != nil {
			return err
		}
		return s.conn.Write(ctx, websocket.MessageText, text)
	})
}

// inTime drops a client with which an exchange fails, or takes too long. Once the lease has ended, that is soon.
func (s *socket) inTime(exchange func(context.Context) error) {
	ctx, cancel := context.WithTimeout(s.wire, s.endpoint.times.Send)
	defer cancel()
	defer context.AfterFunc(s.lease, func() {
		select {
		case <-ctx.Done():
		case <-time.After(closeGrace):
			cancel()
		}
	})()
	if exchange(ctx) != nil {
		s.cut()
	}
}

// closeFor closes a connection that the server or the token cannot carry any further.
func (s *socket) closeFor(cause error) {
	code := websocket.StatusTryAgainLater
	if catalog.CodeOf(cause) == catalog.Unauthenticated {
		code = closeForbidden
	}
	s.close(code, s.endpoint.errorsOf(s.wire, cause)[0].Message)
}

func (s *socket) close(code websocket.StatusCode, reason string) {
	defer s.cut()
	defer time.AfterFunc(closeGrace, s.cut).Stop()
	reason = strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], "")
	_ = s.conn.Close(code, reason) // a client that has gone needs no reason
}
