package server

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/server/executor"
)

// operations are those of one socket.
type operations struct {
	socket *socket

	mu   sync.Mutex
	byID map[string]*operation
}

type operation struct {
	bytes  int
	cancel context.CancelFunc
	done   chan struct{}

	stopped  atomic.Bool // the client wants to hear no more
	executed atomic.Bool // only its last messages are left to send
}

// start runs the operation of a subscribe message. A subscription has its place in the
// record before the next message is read, so it sees the mutations that are sent after it.
func (all *operations) start(m message) {
	s := all.socket
	e := all.socket.endpoint
	// Decoding and parsing are a request of their own. Executing is another.
	preparing, account, err := e.admission.general.work.Await(executor.WithIncident(s.lease), s.caller)
	if err != nil {
		all.fail(m.ID, e.errorsOf(s.wire, cmp.Or(context.Cause(s.lease), err)))
		return
	}
	defer account.Close()
	parsed := &executor.Request{Anonymous: s.authorization == ""}
	err = cmp.Or(checkValues(m.Payload), memory.Charge(preparing, m.body.asMaps()))
	if err == nil {
		if err := decodeObject("the payload", m.Payload, parsed); err != nil {
			s.close(closeBadMessage, err.Error())
			return
		}
		err = parsed.Check()
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	size := len(m.ID) + len(m.Payload)
	held := all.reap()
	switch {
	case all.byID[m.ID] != nil:
		s.close(closeDuplicateID, "Subscriber for "+m.ID+" already exists")
		return
	case s.lease.Err() != nil:
		err = context.Cause(s.lease)
	case len(all.byID) > 0 && s.authorization == "":
		err = catalog.Errorf(catalog.LimitExceeded,
			"without a token the limit is one operation at a time; send a token in connection_init")
	case len(all.byID) >= catalog.MaxSocketOperations:
		err = catalog.Errorf(catalog.LimitExceeded,
			"this connection runs %d operations, which is the limit; complete one, or open another connection",
			catalog.MaxSocketOperations)
	case held+size > catalog.MaxBodyBytes:
		err = catalog.Errorf(catalog.LimitExceeded,
			"the operations of this connection would be larger than the limit of %d MiB; let one end first",
			catalog.MaxBodyBytes>>20)
	}
	if err != nil {
		all.fail(m.ID, e.errorsOf(s.wire, err))
		return
	}
	prepared, errs := all.prepare(preparing, parsed)
	account.Close()
	if errs != nil {
		all.fail(m.ID, errs)
		return
	}
	ended, err := e.admission.holdOperation(s.caller, prepared)
	if err != nil {
		ended()
		all.fail(m.ID, e.errorsOf(s.wire, err))
		return
	}

	// A query or a mutation that has begun outlasts the lease, as it would over HTTP.
	parent := s.wire
	if executor.IsSubscription(prepared) {
		parent = s.lease
	}
	ctx, cancel := context.WithCancel(parent)
	op := &operation{bytes: size, cancel: cancel, done: make(chan struct{})}
	execute := func() result { return e.executeOnce(ctx, s.authorization, prepared) }
	if executor.IsSubscription(prepared) {
		subscribed := e.subscribe(ctx, s.authorization, prepared)
		execute = func() result {
			return result{fatal: subscribed.follow(ctx, func(event *graphql.Response) { all.next(m.ID, event) }, func() {})}
		}
	} else {
		prepared.Headers = s.header
	}
	all.byID[m.ID] = op
	go func() {
		defer close(op.done)
		defer cancel()
		defer ended()
		all.finish(m.ID, op, execute())
	}()
}

func (all *operations) prepare(ctx context.Context, r *executor.Request) (prepared *graphql.OperationContext, errs gqlerror.List) {
	defer func() {
		if value := recover(); value != nil {
			errs = all.socket.endpoint.errorsOf(all.socket.lease, executor.PanicError(all.socket.lease, value))
		}
	}()
	return all.socket.endpoint.executor.Prepare(ctx, r)
}

func (all *operations) finish(id string, op *operation, last result) {
	op.executed.Store(true)
	if op.stopped.Load() {
		return
	}
	if last.response == nil {
		all.fail(id, last.fatal)
		return
	}
	all.next(id, last.response)
	all.socket.send(message{ID: id, Type: "complete"})
}

func (all *operations) next(id string, response *graphql.Response) {
	sent, err := all.socket.endpoint.admission.holdUnsent(len(response.Data), all.socket.authorization == "")
	defer sent()
	if err != nil {
		// Leaving the response out would be a gap in a subscription.
		all.socket.closeFor(err)
		return
	}
	payload := encode(response)
	all.socket.send(message{ID: id, Type: "next", Payload: payload})
}

func (all *operations) fail(id string, errs gqlerror.List) {
	payload, err := json.Marshal(errs)
	if err != nil {
		payload = []byte(unencodable)
	}
	all.socket.send(message{ID: id, Type: "error", Payload: payload})
}

// reap forgets the operations that a client may know to be over, and returns the size of the rest.
func (all *operations) reap() (bytes int) {
	for id, op := range all.byID {
		if op.executed.Load() {
			<-op.done
			delete(all.byID, id)
		} else {
			bytes += op.bytes
		}
	}
	return bytes
}

// stop ends an operation. Nothing more is sent under its id after the return, so the id is free again.
func (all *operations) stop(id string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	op := all.byID[id]
	if op != nil {
		op.stopped.Store(true)
		op.cancel()
		<-op.done
		delete(all.byID, id)
	}
}

// drain waits for every operation, once the lease has ended and no more can start.
func (all *operations) drain() {
	all.mu.Lock()
	left := slices.Collect(maps.Values(all.byID))
	all.mu.Unlock()
	for _, op := range left {
		<-op.done
	}
}
