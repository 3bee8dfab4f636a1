package server

import (
	"sync/atomic"

	"github.com/maypok86/otter/v2"

	"github.com/99designs/gqlgen/graphql"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/server/executor"
)

// admission bounds the work and the memory of all requests together. The engines have
// a room to themselves, as every query of every user waits for their checks.
type admission struct {
	general, engines *room
	knownEngines     *otter.Cache[string, struct{}] // the callers who have had an answer as an engine
	streamed         bodyBudget                     // what the operations of streams hold between their executions

	streams                           atomic.Int64
	unsentBytes, anonymousUnsentBytes atomic.Int64
}

// A room is what some of the routes share. No caller can take all of it.
type room struct {
	work   *memory.Pool
	bodies bodyBudget
}

func newAdmission(requests int, workBytes int64) *admission {
	return &admission{
		general: &room{work: memory.NewPool(requests, requests-requests/4, workBytes/3*2)},
		// An engine is one caller for all of its users, so its share is the whole of the setting.
		engines:      &room{work: memory.NewPool(2*requests, requests, workBytes/3)},
		knownEngines: otter.Must(&otter.Options[string, struct{}]{MaximumSize: 1024}),
	}
}

func (a *admission) requests() int64 { return a.general.work.Requests() + a.engines.work.Requests() }

var errStreamsFull = memory.Busy("%d open streams", catalog.MaxStreams)

// openStream counts a stream until closed is called, which it must be even after an error.
func (a *admission) openStream() (closed func(), _ error) {
	closed = func() { a.streams.Add(-1) }
	if a.streams.Add(1) > catalog.MaxStreams {
		return closed, errStreamsFull
	}
	return closed, nil
}

var errOperationsFull = memory.Busy("%d MiB for the operations of streams, or %d MiB for one caller's",
	catalog.MaxBodyBytesInFlight>>20, bodyShare>>20)

// holdOperation counts an operation on a stream until ended is called, which it must be even after an error.
func (a *admission) holdOperation(caller string, operation *graphql.OperationContext) (ended func(), _ error) {
	size := int64(executor.HeldBytes(operation))
	if !executor.IsSubscription(operation) {
		// It ends soon, and may be as large as a body.
		size = min(size, bodyShare/2)
	}
	ended = func() { a.streamed.add(caller, -size) }
	if !a.streamed.add(caller, size) {
		return ended, errOperationsFull
	}
	return ended, nil
}

// smallResponse is about what the system's buffers take without waiting for the client.
const smallResponse = 256 << 10

var errUnsentFull = memory.Busy("large responses that wait for their clients")

// holdUnsent counts a response until sent is called, which it must be even after an error.
func (a *admission) holdUnsent(bytes int, anonymous bool) (sent func(), _ error) {
	size := int64(bytes)
	if size <= smallResponse {
		return func() {}, nil
	}
	unsent := &a.unsentBytes
	limit := int64(catalog.MaxUnsentBytes)
	if anonymous {
		unsent = &a.anonymousUnsentBytes
		limit = catalog.MaxAnonymousUnsentBytes
	}
	sent = func() { unsent.Add(-size) }
	all := unsent.Add(size)
	if all > limit && all > size {
		return sent, errUnsentFull
	}
	return sent, nil
}
