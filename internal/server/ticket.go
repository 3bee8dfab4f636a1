package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
)

// smallBody is how much of a body is not counted, so that large ones cannot shut ordinary requests out.
const smallBody = 32 << 10

const bodyShare = catalog.MaxBodyBytesInFlight / 4 * 3

var errBodiesFull = memory.Busy("%d MiB of request bodies in flight, or %d MiB from one caller",
	catalog.MaxBodyBytesInFlight>>20, bodyShare>>20)

// A bodyBudget counts the bodies and WebSocket messages that are arriving or being answered.
type bodyBudget struct {
	mu       sync.Mutex
	total    int64
	byCaller map[string]int64
}

// add counts bytes, which may be negative, and reports whether the budget still holds.
func (b *bodyBudget) add(caller string, bytes int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byCaller == nil {
		b.byCaller = map[string]int64{}
	}
	b.total += bytes
	b.byCaller[caller] += bytes
	if b.byCaller[caller] == 0 {
		delete(b.byCaller, caller)
	}
	return b.total <= catalog.MaxBodyBytesInFlight && b.byCaller[caller] <= bodyShare
}

func (b *bodyBudget) inUse() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total
}

// A countedBody takes from a budget as it is read. Call release.
type countedBody struct {
	io.Reader
	budget *bodyBudget
	caller string

	read, counted   int
	objects, values int // at most, if it is JSON
}

func (c *countedBody) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	c.read += n
	c.objects += bytes.Count(buffer[:n], []byte("{"))
	c.values += bytes.Count(buffer[:n], []byte(","))
	more := c.read - smallBody - c.counted
	if more <= 0 {
		return n, err
	}
	c.counted += more
	if !c.budget.add(c.caller, int64(more)) {
		return 0, errBodiesFull
	}
	return n, err
}

// asMaps returns about what the body takes once it is decoded into maps, as GraphQL's variables are.
func (c *countedBody) asMaps() int {
	return 3*c.read + 300*min(c.objects, catalog.MaxJSONObjects) + 32*min(c.values, catalog.MaxJSONValues)
}

// asStructs returns about what the body of another system's protocol takes, with the checks that it asks for.
func (c *countedBody) asStructs() int { return 4*c.read + 128*min(c.objects, catalog.MaxJSONObjects) }

func (c *countedBody) release() {
	if c.counted > 0 {
		c.budget.add(c.caller, -int64(c.counted))
		c.counted = 0
	}
}

// A ticket is what one request holds. Its body counts as it arrives. It has an account only from when
// that is whole until the answer is made, so a client that sends or reads slowly keeps nobody else out.
type ticket struct {
	countedBody
	io.Closer
	room    *room
	decoded func(*countedBody) int

	ctx     context.Context // the request's, with the account once that is open
	account *memory.Account
	refusal error
}

// ticketFor puts itself in place of the request's body. The caller is nil without a token. Call release.
func (r *room) ticketFor(ctx context.Context, request *http.Request, caller *catalog.Caller, decoded func(*countedBody) int) *ticket {
	body := countedBody{Reader: request.Body, budget: &r.bodies, caller: nameOf(caller)}
	t := &ticket{countedBody: body, Closer: request.Body, room: r, decoded: decoded, ctx: ctx}
	request.Body = t
	return t
}

func nameOf(caller *catalog.Caller) string {
	if caller == nil {
		return ""
	}
	return caller.Name
}

// Read lets the request in at the end of its body, so that decoding it is counted too.
func (t *ticket) Read(buffer []byte) (int, error) {
	n, err := t.countedBody.Read(buffer)
	switch {
	case errors.Is(err, errBodiesFull):
		t.refusal = err
	case errors.Is(err, io.EOF):
		t.open()
	}
	if t.refusal != nil {
		return 0, t.refusal
	}
	return n, err
}

func (t *ticket) open() {
	if t.account != nil || t.refusal != nil {
		return
	}
	t.ctx, t.account, t.refusal = t.room.work.Open(t.ctx, t.caller)
	if t.refusal == nil {
		t.refusal = memory.Charge(t.ctx, t.decoded(&t.countedBody))
	}
}

// enter returns the context with the request's account, unless it was refused or reading its body gave an error.
func (t *ticket) enter(err error) (context.Context, error) {
	if err == nil {
		t.open()
	}
	return t.ctx, cmp.Or(t.refusal, err)
}

func (t *ticket) release() {
	if t.account != nil {
		t.account.Close()
	}
	t.countedBody.release()
}
