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
	"github.com/precept-gql/precept/test/support/harness"
)

const (
	clientsOfEachKind = 2 // on each server
	longestPause      = 20 * time.Millisecond
	governed          = "TABLE lake.s.governed"

	// The three root fields must come from one revision.
	readDocument = `query($m: String!, $requests: [AccessRequestInput!]!) {
		metalake(name: $m) { revision }
		metadataObject(metalake: $m, type: TABLE, fullName: "lake.s.governed") { effectivePolicies { name } }
		accessDecisions(input: {metalake: $m, subject: {user: "ann"}, requests: $requests}) { allowed } }`

	fetchDocument = `query($tables: [_Any!]!) { _entities(representations: $tables) { ... on MetadataObject { fullName } } }`
)

// Each kind of client has its own verbs.
var kinds = [...][]verb{{read}, {fetch}, {attach, detach, grant, revoke, create}}

// An outcome is how a call ended.
type outcome string

const (
	answered    outcome = "an answer"
	unavailable outcome = "UNAVAILABLE"
	failed      outcome = "another failure"
)

func policyOf(pair, half int) string { return fmt.Sprintf("p%d_%d", pair, half) }
func tableOf(pair, half int) string  { return fmt.Sprintf("TABLE lake.s.t%d_%d", pair, half) }

// A workload is clients of two servers in one new metalake, and the history of their calls.
type workload struct {
	t       *testing.T
	through [2]*harness.Caller
	ann     [2]*harness.Caller
	role    string
	start   state
	began   time.Time
	stop    func()

	calls   atomic.Int64
	answers [2][len(kinds)]atomic.Int64 // by server and kind of client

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
	w.ann = [2]*harness.Caller{w.through[0].As("ann"), w.through[1].As("ann")}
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
		for client := range len(kinds) * clientsOfEachKind {
			kind := client % len(kinds)
			verbs := kinds[kind]
			stream++
			random := rand.New(rand.NewPCG(seed, stream))
			clients.Go(func() {
				for !stopped.Load() {
					if w.do(server, verbs[random.IntN(len(verbs))], random.IntN(pairs)) == answered {
						w.answers[server][kind].Add(1)
					}
					time.Sleep(time.Duration(random.Int64N(int64(longestPause))))
				}
			})
		}
	}
	return w
}

func (w *workload) answeredBy(server int) (total int64) {
	for kind := range kinds {
		total += w.answers[server][kind].Load()
	}
	return total
}

// awaitProgress waits until each of the servers has answered more calls of every kind of client.
func (w *workload) awaitProgress(servers ...int) {
	w.t.Helper()
	goals := map[*atomic.Int64]int64{}
	for _, server := range servers {
		for kind := range kinds {
			count := &w.answers[server][kind]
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
	for server := range w.through {
		for _, action := range []verb{grant, revoke, create} {
			w.insist(server, action)
			w.insist(1-server, fetch)
			w.insist(1-server, read)
		}
	}
	return w.history
}

func (w *workload) insist(server int, action verb) {
	w.t.Helper()
	harness.Eventually(w.t, fmt.Sprintf("server %d answers a %s", server, action), func() bool { return w.do(server, action, 0) == answered })
}

// do makes a call. It leaves out of the history only a failed read or fetch, and a write that is
// certain not to have been made.
func (w *workload) do(server int, action verb, pair int) outcome {
	asked := call{action, pair, fmt.Sprint("call_", w.calls.Add(1))}
	caller := w.through[server]
	if action == fetch {
		caller = w.ann[server]
	}
	body := caller.Body(w.request(asked))
	op := porcupine.Operation{ClientId: server, Input: asked, Call: int64(time.Since(w.began))}
	response, err := caller.TrySend(http.MethodPost, "/graphql", body)
	op.Return = int64(time.Since(w.began))

	failure := response.JSON().Get("errors.0")
	ended := failed
	switch {
	case err != nil:
	case response.Status == http.StatusOK && !failure.Exists():
		ended = answered
	case failure.Get("extensions.code").String() == string(catalog.Unavailable):
		ended = unavailable
	default:
		w.t.Errorf("%v through server %d gave %s; the only failure allowed is UNAVAILABLE", asked, server, response.Body)
	}
	switch data := response.JSON().Get("data"); {
	case ended == answered && action == read:
		op.Output = answer{state: stateOf(data)}
	case ended == answered && action == fetch:
		op.Output = answer{state: stateOfEntities(data)}
	case ended == answered:
		op.Output = answer{state: state{revision: data.Get("*.revision").Int()}}
	case !action.writes(), errors.Is(err, syscall.ECONNREFUSED), strings.Contains(failure.Get("message").String(), "the store cannot be reached"):
		return ended
	default:
		op.Output, op.Return = answer{unknown: true}, math.MaxInt64
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.history = append(w.history, op)
	return ended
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
	case fetch:
		var tables []M
		for i := range 2 * pairs {
			path := strings.Split(strings.TrimPrefix(tableOf(i/2, i%2), "TABLE "), ".")
			tables = append(tables, M{"__typename": "MetadataObject", "metalake": w.through[0].Metalake, "kind": "TABLE", "path": path})
		}
		return fetchDocument, M{"tables": tables}
	case create:
		mutation, input["name"], input["content"] = "createPolicy", asked.id, harness.Custom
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

func stateOfEntities(data gjson.Result) (seen state) {
	for i := range 2 * pairs {
		seen.granted[i/2][i%2] = data.Get(fmt.Sprint("_entities.", i)).IsObject()
	}
	return seen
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
