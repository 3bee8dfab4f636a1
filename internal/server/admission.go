package server

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/executor"
)

func busy(format string, args ...any) error {
	format = "the server is at its limit of " + format + "; try again in a second"
	return executor.Busy(catalog.Errorf(catalog.Unavailable, format, args...))
}

// slots bound how many of something are under way.
type slots struct {
	taken chan struct{}
	full  error
}

func newSlots(size int, what string) slots {
	return slots{make(chan struct{}, size), busy("%d %s", size, what)}
}

// take fails at once if there is no room. Otherwise call free.
func (s slots) take() error {
	select {
	case s.taken <- struct{}{}:
		return nil
	default:
		return s.full
	}
}

// await is take for a stream, which has been let in already.
func (s slots) await(ctx context.Context) error {
	select {
	case s.taken <- struct{}{}:
		return nil
	case <-ctx.Done():
		return s.full
	}
}

func (s slots) free() { <-s.taken }

func (s slots) inUse() int64 { return int64(len(s.taken)) }

// admission bounds the work and the memory of all requests together.
type admission struct {
	requests, streams                            slots
	bodyBytes, unsentBytes, anonymousUnsentBytes atomic.Int64
}

func newAdmission(requests int) *admission {
	return &admission{requests: newSlots(requests, "requests in flight"), streams: newSlots(catalog.MaxStreams, "open streams")}
}

// smallResponse is about what the system's buffers take without waiting for the client.
const smallResponse = 256 << 10

var errUnsentFull = busy("large responses that wait for their clients")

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

var errBodiesFull = busy("%d MiB of request bodies in flight", catalog.MaxBodyBytesInFlight>>20)

// smallBody is how much of a body is not counted, so that large ones cannot shut ordinary requests out.
const smallBody = 32 << 10

// A ticket is what one request holds. Its body counts as it arrives. It has a slot only from when
// that is whole until the answer is made, so a client that sends or reads slowly keeps nobody else out.
type ticket struct {
	io.ReadCloser
	admission     *admission
	read, counted int64
	overdrawn     bool
	entered       bool
}

// ticketFor puts itself in place of the request's body. Call release.
func (a *admission) ticketFor(r *http.Request) *ticket {
	t := &ticket{ReadCloser: r.Body, admission: a}
	r.Body = t
	return t
}

func (t *ticket) Read(buffer []byte) (int, error) {
	n, err := t.ReadCloser.Read(buffer)
	t.read += int64(n)
	more := t.read - smallBody - t.counted
	if more > 0 {
		t.counted += more
		t.overdrawn = t.admission.bodyBytes.Add(more) > catalog.MaxBodyBytesInFlight
		if t.overdrawn {
			return 0, errBodiesFull
		}
	}
	return n, err
}

// enter takes a slot, unless reading the body gave an error.
func (t *ticket) enter(err error) error {
	if t.overdrawn {
		return errBodiesFull
	}
	if err != nil {
		return err
	}
	if err := t.admission.requests.take(); err != nil {
		return err
	}
	t.entered = true
	return nil
}

func (t *ticket) release() {
	if t.entered {
		t.admission.requests.free()
	}
	t.admission.bodyBytes.Add(-t.counted)
}
