package faults

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/harness"
)

const (
	clientsOfEachKind = 2 // readers and writers, on each server
	longestPause      = 20 * time.Millisecond
	governed          = "TABLE lake.s.governed"

	// The three root fields must come from one revision.
	readDocument = `query($m: String!, $requests: [AccessRequestInput!]!) {
		metalake(name: $m) { revision }
		metadataObject(metalake: $m, type: TABLE, fullName: "lake.s.governed") { effectivePolicies { name } }
		accessDecisions(input: {metalake: $m, subject: {user: "ann"}, requests: $requests}) { allowed } }`
)

func policyOf(pair, half int) string { return fmt.Sprintf("p%d_%d", pair, half) }
func tableOf(pair, half int) string  { return fmt.Sprintf("TABLE lake.s.t%d_%d", pair, half) }

// A workload is clients of two servers in one new metalake, and the history of their calls.
type workload struct {
	t       *testing.T
	through [2]*harness.Caller
	role    string
	start   state
	began   time.Time
	stop    func()

	calls         atomic.Int64
	reads, writes [2]atomic.Int64 // that succeeded, by server

	mu      sync.Mutex
	history []porcupine.Operation
}

// startWorkload keeps readers apart from writers, so that reads go on while writes hang.
func startWorkload(t *testing.T, first, second *harness.Server, seed uint64) *workload {
	admin := first.NewLake(t)
	admin.Register(governed)
	for pair := range pairs {
		admin.Register(tableOf(pair, 0), tableOf(pair, 1))
		admin.CreatePolicy(policyOf(pair, 0))
		admin.CreatePolicy(policyOf(pair, 1))
	}
	w := &workload{t: t, through: [2]*harness.Caller{admin, second.Caller(t, admin.Metalake, harness.Admin)}, began: time.Now()}
	w.role = admin.Allow("ann", "METALAKE", "USE_CATALOG", "USE_SCHEMA")
	w.start.revision = admin.Lake("revision").Get("revision").Int()

	var clients sync.WaitGroup
	var stopped atomic.Bool
	w.stop = func() {
		stopped.Store(true)
		clients.Wait()
	}
	t.Cleanup(w.stop)
	var stream uint64
	for server := range w.through {
		for _, verbs := range slices.Repeat([][]verb{{read}, {attach, detach, grant, revoke}}, clientsOfEachKind) {
			stream++
			random := rand.New(rand.NewPCG(seed, stream))
			clients.Go(func() {
				for !stopped.Load() {
					w.do(server, verbs[random.IntN(len(verbs))], random.IntN(pairs))
					time.Sleep(time.Duration(random.Int64N(int64(longestPause))))
				}
			})
		}
	}
	return w
}

// awaitProgress waits until each of the servers has answered more reads and more writes.
func (w *workload) awaitProgress(servers ...int) {
	w.t.Helper()
	goals := map[*atomic.Int64]int64{}
	for _, server := range servers {
		for _, count := range []*atomic.Int64{&w.reads[server], &w.writes[server]} {
			goals[count] = count.Load() + *stride
		}
	}
	for count, goal := range goals {
		harness.Eventually(w.t, fmt.Sprintf("servers %v answer reads and writes", servers), func() bool { return count.Load() >= goal })
	}
	w.t.Logf("%v: servers %v are answering", time.Since(w.began).Round(time.Millisecond), servers)
}

// finish ends the clients. Each server must then see at once what the other writes.
func (w *workload) finish() []porcupine.Operation {
	w.t.Helper()
	w.stop()
	insist := func(server int, action verb) {
		harness.Eventually(w.t, "a last call succeeds", func() bool { return w.do(server, action, 0) })
	}
	for server := range w.through {
		for _, action := range []verb{grant, revoke} {
			insist(server, action)
			insist(1-server, read)
		}
	}
	return w.history
}

// do makes a call, and reports whether it succeeded. It leaves out of the history only a failed
// read, and a write that is certain not to have been made.
func (w *workload) do(server int, action verb, pair int) bool {
	asked := call{action, pair, fmt.Sprint("call ", w.calls.Add(1))}
	caller := w.through[server]
	body := caller.Body(w.request(asked))
	op := porcupine.Operation{ClientId: server, Input: asked, Call: int64(time.Since(w.began))}
	response, err := caller.TrySend(http.MethodPost, "/graphql", body)
	op.Return = int64(time.Since(w.began))

	failure := response.JSON().Get("errors.0")
	succeeded := err == nil && !failure.Exists()
	if err == nil && !succeeded && failure.Get("extensions.code").String() != string(catalog.Unavailable) {
		w.t.Errorf("%v through server %d gave %s; the only failure allowed is UNAVAILABLE", asked, server, failure.Raw)
	}
	switch data := response.JSON().Get("data"); {
	case succeeded && action == read:
		op.Output = answer{state: stateOf(data)}
		w.reads[server].Add(1)
	case succeeded:
		op.Output = answer{state: state{revision: data.Get("*.revision").Int()}}
		w.writes[server].Add(1)
	case action == read, errors.Is(err, syscall.ECONNREFUSED), strings.Contains(failure.Get("message").String(), "the store cannot be reached"):
		return false
	default:
		op.Output, op.Return = answer{unknown: true}, math.MaxInt64
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.history = append(w.history, op)
	return succeeded
}

func (w *workload) request(asked call) (document string, variables M) {
	mutation, input := "associatePolicies", M{"reason": asked.id}
	policies := []string{policyOf(asked.pair, 0), policyOf(asked.pair, 1)}
	switch asked.verb {
	case read:
		var requests []M
		for i := range 2 * pairs {
			requests = append(requests, M{"operation": "READ", "object": harness.Ref(tableOf(i/2, i%2))})
		}
		return readDocument, M{"requests": requests}
	case attach:
		input["object"], input["policiesToAdd"] = harness.Ref(governed), policies
	case detach:
		input["object"], input["policiesToRemove"] = harness.Ref(governed), policies
	case grant, revoke:
		grants := make([]M, 2)
		for half := range grants {
			grants[half] = M{"on": harness.Securable(tableOf(asked.pair, half)), "privileges": "SELECT_TABLE"}
		}
		mutation, input["role"], input["grants"] = string(asked.verb)+"Privileges", w.role, grants
	}
	return w.through[0].Operation("mutation", mutation, input, "revision")
}

func stateOf(data gjson.Result) state {
	seen := state{revision: data.Get("metalake.revision").Int()}
	policies := harness.Strings(data.Get("metadataObject.effectivePolicies.#.name"))
	for i := range 2 * pairs {
		seen.attached[i/2][i%2] = slices.Contains(policies, policyOf(i/2, i%2))
		seen.granted[i/2][i%2] = data.Get(fmt.Sprintf("accessDecisions.%d.allowed", i)).Bool()
	}
	return seen
}
