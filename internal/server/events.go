package server

import (
	"bytes"
	"context"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
)

const eventStream = "text/event-stream"

// acceptsEvents reports whether the client names server-sent events. A wildcard does not ask for an answer without end.
func acceptsEvents(accept string) bool {
	if !strings.Contains(strings.ToLower(accept), eventStream) {
		return false
	}
	return slices.ContainsFunc(strings.Split(accept, ","), func(entry string) bool {
		mediaType, parameters, _ := mime.ParseMediaType(entry)
		quality, err := strconv.ParseFloat(parameters["q"], 64)
		return mediaType == eventStream && (err != nil || quality > 0)
	})
}

// An eventWriter answers one operation as the graphql-sse protocol does with distinct connections.
type eventWriter struct {
	w       http.ResponseWriter
	control *http.ResponseController
	drop    context.CancelFunc // called when the client cannot be written to

	mu       sync.Mutex
	patience time.Duration
}

func (e *endpoint) newEventWriter(w http.ResponseWriter, drop context.CancelFunc) *eventWriter {
	setContentType(w, eventStream)
	w.Header().Set("X-Accel-Buffering", "no") // nginx would hold events back
	return &eventWriter{w: w, control: http.NewResponseController(w), drop: drop, patience: e.times.Send}
}

// serveEvents answers a subscription. Its place in the record is settled before the headers are sent.
func (e *endpoint) serveEvents(w http.ResponseWriter, r *http.Request, operation *graphql.OperationContext) {
	authorization := r.Header.Get("Authorization")
	ctx, release := e.lease(r.Context(), authorization)
	defer release()
	events := e.newEventWriter(w, release)
	hurried := make(chan struct{})
	context.AfterFunc(ctx, func() {
		defer close(hurried)
		events.hurry()
	})

	subscribed := e.subscribe(ctx, authorization, operation)
	events.heartbeat()
	errs := subscribed.follow(ctx, func(event *graphql.Response) {
		sent, err := e.admission.holdUnsent(len(event.Data), false)
		defer sent()
		if err != nil {
			release() // the client resumes before this event
			return
		}
		events.next(event)
	}, events.heartbeat)
	release()
	<-hurried // the connection may serve another request next
	events.last(&graphql.Response{Errors: errs})
}

func (s *eventWriter) next(response *graphql.Response) {
	body := encode(response)
	// A line break would end the event's data. In JSON it can only be white space.
	for _, lineBreak := range []string{"\n", "\r"} {
		body = bytes.ReplaceAll(body, []byte(lineBreak), nil)
	}
	s.write(slices.Concat([]byte("event: next\ndata: "), body, []byte("\n\n")))
}

// last sends a response and ends the stream. A browser ignores an event that has no data field.
func (s *eventWriter) last(response *graphql.Response) {
	s.next(response)
	s.write([]byte("event: complete\ndata:\n\n"))
}

func (s *eventWriter) heartbeat() { s.write([]byte(":\n\n")) }

// write gives each message a deadline of its own, in place of the server's for a whole response.
func (s *eventWriter) write(text []byte) {
	s.mu.Lock()
	err := s.control.SetWriteDeadline(time.Now().Add(s.patience))
	s.mu.Unlock()
	if err == nil {
		_, err = s.w.Write(text)
	}
	if err != nil || s.control.Flush() != nil {
		s.drop()
	}
}

// hurry cuts short the wait for a client that does not read, even in a write that is under way.
func (s *eventWriter) hurry() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.patience = min(s.patience, closeGrace)
	_ = s.control.SetWriteDeadline(time.Now().Add(s.patience)) // it fails only on a connection that is closed
}
