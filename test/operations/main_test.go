// Package operations tests what an operator relies on: logs, metrics, traces, overload and shutdown.
package operations

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type M = harness.M

const orders = "TABLE lake.sales.orders"

// scrape returns the value of each series, by its name and labels.
func scrape(t *testing.T, server *harness.Server) map[string]float64 {
	t.Helper()
	series := map[string]float64{}
	for line := range strings.Lines(server.Caller(t, "", "nobody").WithToken("").Send(http.MethodGet, "/metrics", nil).Body) {
		if space := strings.LastIndexByte(line, ' '); !strings.HasPrefix(line, "#") {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			if err != nil {
				t.Fatal(err)
			}
			series[line[:space]] = value
		}
	}
	return series
}

// A faulty store can hold reads up, or be out of reach.
type faulty struct {
	store.Store
	gate atomic.Pointer[chan struct{}]
	down atomic.Bool
}

func (f *faulty) Read(ctx context.Context, name string) (store.Snapshot, error) {
	if gate := f.gate.Load(); gate != nil {
		<-*gate
	}
	if f.down.Load() {
		return nil, store.ErrUnavailable
	}
	return f.Store.Read(ctx, name)
}

func (f *faulty) Ping(ctx context.Context) error {
	if f.down.Load() {
		return store.ErrUnavailable
	}
	return f.Store.Ping(ctx)
}

// An upload is a POST whose body has not all been sent.
type upload struct {
	net.Conn
	t    *testing.T
	rest string
}

func dial(t *testing.T, server *harness.Server) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

func beginUpload(t *testing.T, caller *harness.Caller, body string) upload {
	t.Helper()
	conn := dial(t, caller.Server)
	// The server asks for the body once its handler is reading it.
	fmt.Fprintf(conn, "POST /graphql HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n"+
		"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n", caller.Token, len(body))
	u := upload{conn, t, body[len(body)-1:]}
	harness.Equal(t, u.status(), http.StatusContinue)
	if _, err := conn.Write([]byte(body[:len(body)-1])); err != nil {
		t.Fatal(err)
	}
	return u
}

func (u upload) finish() int {
	u.t.Helper()
	if _, err := u.Write([]byte(u.rest)); err != nil {
		u.t.Fatal(err)
	}
	return u.status()
}

func (u upload) status() int {
	u.t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(u), nil)
	if err != nil {
		u.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}
