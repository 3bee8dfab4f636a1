package server

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/server/executor"
	"github.com/precept-gql/precept/resolvers"
)

// StreamTimes are the waits of the streaming transports. A zero stands for the default.
type StreamTimes struct {
	Init      time.Duration // for a WebSocket's connection_init
	Send      time.Duration // for a client to take one message, or to answer a ping
	Heartbeat time.Duration // between signs of life
}

func (t StreamTimes) orDefaults() StreamTimes {
	return StreamTimes{
		Init:      cmp.Or(t.Init, catalog.HeaderTimeout),
		Send:      cmp.Or(t.Send, catalog.RequestTimeout),
		Heartbeat: cmp.Or(t.Heartbeat, 15*time.Second),
	}
}

// closeGrace is how long a stream that is over waits for its client to take the last words.
const closeGrace = time.Second

// A result is what one execution gave: a response with data, the errors that end the operation, or neither.
type result struct {
	response *graphql.Response
	fatal    gqlerror.List
}

// executeOnce executes an operation as a request of its own: with the token checked again, a time
// limit, and a session that is closed before anything is written to the network.
func (e *endpoint) executeOnce(ctx context.Context, authorization string, operation *graphql.OperationContext) result {
	ctx, cancel := context.WithTimeout(executor.WithIncident(ctx), catalog.RequestTimeout)
	defer cancel()
	response, err := func() (_ *graphql.Response, err error) {
		defer recoverAsError(ctx, &err)
		caller, err := e.authenticate(ctx, authorization)
		if err != nil {
			return nil, err
		}
		ctx, account, err := e.admission.general.work.Await(ctx, nameOf(caller))
		if err != nil {
			return nil, err
		}
		defer account.Close()
		if err := memory.Charge(ctx, min(executor.HeldBytes(operation), 2*catalog.MaxBodyBytesInFlight)); err != nil {
			return nil, err
		}
		return e.executor.Execute(ctx, caller, operation)
	}()
	if err != nil {
		response = &graphql.Response{Errors: gqlerror.List{executor.PresentError(ctx, err)}}
	}
	if response == nil {
		return result{}
	}
	noteErrors(ctx, response.Errors)
	if response.Data == nil {
		return result{fatal: response.Errors}
	}
	return result{response: response}
}

// errorsOf presents an error that arose outside any execution.
func (e *endpoint) errorsOf(ctx context.Context, err error) gqlerror.List {
	if errors.Is(err, errShuttingDown) {
		// It is no fault, so the log is spared a warning for each stream.
		return gqlerror.List{{Message: err.Error(), Extensions: map[string]any{"code": string(catalog.Unavailable)}}}
	}
	return gqlerror.List{executor.PresentError(executor.WithIncident(ctx), err)}
}

// A subscription is one that has found its place in the record, or failed to.
type subscription struct {
	endpoint      *endpoint
	authorization string
	operation     *graphql.OperationContext
	feed          *query.Feed
	latest        result
}

// subscribe settles where a subscription starts, so it misses no write that begins after the return.
func (e *endpoint) subscribe(ctx context.Context, authorization string, operation *graphql.OperationContext) *subscription {
	s := &subscription{endpoint: e, authorization: authorization, operation: operation, feed: e.watcher.Feed()}
	s.advance(ctx)
	return s
}

func (s *subscription) advance(ctx context.Context) {
	s.latest = s.endpoint.executeOnce(resolvers.WithFeed(ctx, s.feed), s.authorization, s.operation)
}

// follow sends events until the subscription fails or ctx ends, and returns why. It calls
// idle for each heartbeat without one. Both end ctx if they cannot reach the client.
func (s *subscription) follow(ctx context.Context, send func(*graphql.Response), idle func()) gqlerror.List {
	defer s.feed.Close()
	// An event that the end of ctx cut short is not sent, so the client resumes before it.
	for ctx.Err() == nil {
		if s.latest.fatal != nil {
			return s.latest.fatal
		}
		if s.latest.response != nil {
			send(s.latest.response)
			s.latest = result{}
		}
		quiet, cancel := context.WithTimeout(ctx, s.endpoint.times.Heartbeat)
		err := s.feed.Wait(quiet)
		cancel()
		if err == nil {
			s.advance(ctx)
		} else if ctx.Err() == nil {
			idle()
		}
	}
	return s.endpoint.errorsOf(ctx, context.Cause(ctx))
}
