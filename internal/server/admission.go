package server

import (
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
)

// admission bounds the work and the memory of all requests together. The engines have
// a room to themselves, as every query of every user waits for their checks.
type admission struct {
	general, engines *room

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
		engines: &room{work: memory.NewPool(2*requests, requests, workBytes/3)},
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

// smallResponse is about what the system's buffers take without waiting for the client.
const smallResponse = 256 << 10

var errUnsentFull = memory.Busy("large responses that wait for their clients")

// holdUnsent counts a response until sent is called, which it must be even after an error.
func (a *admission) holdUnsent(response *graphql.Response, anonymous bool) (sent func(), _ error) {
	size := int64(len(response.Data))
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
