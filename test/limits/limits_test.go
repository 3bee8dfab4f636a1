// Package limits tries each limit of docs/limits.md from both sides, against the real binary.
package limits

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type M = harness.M

// A limit is tried with the size that it admits and with the size that it refuses.
type limit struct {
	name        string
	below, past int
	words       string // of the refusal
	status      int    // of the refusal, if it is not 200
	anonymous   bool
	traced      bool // so that gqlgen completes every field

	setUp func(admin *harness.Caller)
	body  func(admin *harness.Caller, size int) any
}

func allLimits() []limit {
	return slices.Concat(bodyLimits, documentLimits, costLimits, responseLimits, storedLimits)
}

// try sends the request past the limit, inside watch. That comes first, so it meets no trace of the one that works.
func (l limit) try(t *testing.T, server *harness.Process, watch func(send func())) {
	admin := server.NewLake(t)
	if l.setUp != nil {
		l.setUp(admin)
	}
	caller := admin
	if l.anonymous {
		caller = admin.WithToken("")
	}
	body := text(t, l.body(admin, l.past))
	var refusal harness.Response
	var headers []string
	if l.traced {
		headers = []string{"Apollo-Federation-Include-Trace", "ftv1"}
	}
	watch(func() { refusal = caller.Send(http.MethodPost, "/graphql", body, headers...) })
	failure := refusal.JSON().Get("errors.0")
	if failure.Get("extensions.code").String() != "LIMIT_EXCEEDED" {
		t.Fatalf("%d gave %.500s", l.past, refusal.Body)
	}
	harness.Holds(t, failure.Get("message").String(), l.words)
	harness.Equal(t, refusal.Status, max(l.status, http.StatusOK))
	harness.Equal(t, admin.Lake("name").Get("name").String(), admin.Metalake)

	if answer := caller.Send(http.MethodPost, "/graphql", l.body(admin, l.below)); !strings.HasPrefix(strings.TrimPrefix(answer.Body, "["), `{"data":{"`) {
		t.Fatalf("%d gave %.500s", l.below, answer.Body)
	}
}

func TestEachLimitAdmitsWhatIsBelowAndNamesItselfPastIt(t *testing.T) {
	// This test runs alone, as it sends the heaviest requests that must finish in time.
	server := harness.Serve(t)
	for _, l := range allLimits() {
		t.Run(l.name, func(t *testing.T) { l.try(t, server, func(send func()) { send() }) })
	}
}

func text(t *testing.T, body any) string {
	if ready, ok := body.(string); ok {
		return ready
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

// numbered returns n copies of a text, with each # replaced by the number of the copy.
func numbered(n int, pattern string) []string {
	return listOf(n, func(i int) string { return strings.ReplaceAll(pattern, "#", fmt.Sprint(i)) })
}

func repeated(n int, pattern string) string { return strings.Join(numbered(n, pattern), " ") }

func listOf[T any](n int, item func(int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

func nested(n int, open, inner, end string) string {
	return strings.Repeat(open, n) + inner + strings.Repeat(end, n)
}

// document is the body of a limit whose document is all that changes.
func document(write func(size int) string) func(*harness.Caller, int) any {
	return func(c *harness.Caller, size int) any { return c.Body(write(size), nil) }
}

// mutation is the body of a limit on a mutation's input.
func mutation(name string, input func(size int) M) func(*harness.Caller, int) any {
	return func(c *harness.Caller, size int) any {
		return c.Body(c.Operation("mutation", name, input(size), "revision"))
	}
}
