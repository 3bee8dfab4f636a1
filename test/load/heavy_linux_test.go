package load

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

var (
	heavyFor    = flag.Duration("heavy", 5*time.Second, "how long heavy requests are started, on each store")
	onWarehouse = flag.Bool("warehouse", false, "send the heavy requests to the warehouse, and not to generated tables")
	heavyVaried = flag.Uint64("vary", 1, "picks another sequence of heavy requests")
)

const (
	memoryCap = 1 << 30
	atOnce    = 32
)

// TestHeavyRequestsNeitherKillTheServerNorShutEnginesOut sizes the server as the manual says.
func TestHeavyRequestsNeitherKillTheServerNorShutEnginesOut(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "820MiB")
	for _, kind := range []string{"embedded", "mongodb"} {
		t.Run(kind, func(t *testing.T) {
			flags := []string{"--engine-listen", "127.0.0.1:0", "--engine-user", harness.Admin}
			if kind == "mongodb" {
				flags = append(flags, "--mongodb-uri", mongotest.URI(t))
			}
			server := harness.ServeCapped(t, memoryCap, flags...)
			admin := server.NewLake(t)
			run := &heavyRun{t: t, server: server, admin: admin, tables: fill(t, admin), outcomes: map[string]int{}}
			run.wantEveryRootField()
			run.send()
			harness.Equal(t, admin.Lake("name").Get("name").String(), admin.Metalake)
		})
	}
}

// fill returns the names of the tables, the widest first.
func fill(t *testing.T, admin *harness.Caller) []string {
	if *onWarehouse {
		admin.Run(t, "import", harness.OutsideData(t, "warehouse.csv.gz")).Succeeded(t)
	} else {
		admin.RegisterObjects(listOf(1000, func(i int) M {
			return harness.Ref("TABLE "+tableName(i), harness.Columns(listOf(20+1280/(1+i/10), func(c int) string { return fmt.Sprint("c", c, " text") })...))
		})...)
	}
	widths := map[string]int64{}
	for variables := (M{}); ; {
		page := admin.Query(`query($m: String!, $a: String) { metadataObjects(metalake: $m, first: 200, after: $a, filter: {types: TABLE}) {
			nodes { fullName path children(first: 0) { totalCount } } pageInfo { hasNextPage endCursor } } }`, variables)
		for _, table := range page.Get("nodes").Array() {
			if name := table.Get("fullName").Str; name == strings.Join(harness.Strings(table.Get("path")), ".") && !strings.Contains(name, "/") {
				widths[name] = table.Get("children.totalCount").Int()
			}
		}
		if !page.Get("pageInfo.hasNextPage").Bool() {
			break
		}
		variables["a"] = page.Get("pageInfo.endCursor").Str
	}
	admin.Allow("@public", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE", "VIEW_POLICY")
	admin.CreatePolicy("everything", harness.Mask("@public", "REDACT"), M{"global": true})
	admin.Mutate("applyPolicyBundle", M{"bundle": M{
		"version":  1,
		"policies": append(listOf(1000, func(i int) M { return M{"name": fmt.Sprint("p", i), "content": harness.Custom} }), M{"name": "wordy", "content": harness.Custom}),
		"roles":    []M{{"name": "busy", "members": []M{harness.Principal("@public")}}},
	}})
	return slices.SortedFunc(maps.Keys(widths), func(a, b string) int { return cmp.Or(cmp.Compare(widths[b], widths[a]), cmp.Compare(a, b)) })
}

type heavyRun struct {
	t      *testing.T
	server *harness.Process
	admin  *harness.Caller
	tables []string

	mu       sync.Mutex
	outcomes map[string]int
}

func (r *heavyRun) generator(client uint64) generator {
	return generator{rand.New(rand.NewPCG(*heavyVaried, client)), r.admin.Metalake, r.tables}
}

// wantEveryRootField fails when a field is added to the schema and not to the generator.
func (r *heavyRun) wantEveryRootField() {
	g := r.generator(0)
	for root, makers := range map[string]map[string]func() heavy{"Query": g.queries(), "Mutation": g.mutations()} {
		fields := harness.Strings(r.admin.Query(fmt.Sprintf(`{ __type(name: %q) { fields { name } } }`, root), nil).Get("fields.#.name"))
		harness.Equal(r.t, slices.Sorted(maps.Keys(makers)), slices.Sorted(slices.Values(fields)))
	}
}

func (r *heavyRun) send() {
	end := time.Now().Add(*heavyFor)
	var clients sync.WaitGroup
	for client := range atOnce {
		clients.Go(func() {
			g := r.generator(uint64(client))
			reader := r.admin.As(fmt.Sprint("reader", client%8))
			kinds := []map[string]func() heavy{g.queries(), g.queries(), g.queries(), g.mutations(), g.engineCalls()}
			for time.Now().Before(end) && !r.t.Failed() {
				makers := kinds[g.IntN(len(kinds))]
				name := g.pick(slices.Sorted(maps.Keys(makers))...)
				r.sendOne(name, makers[name](), reader)
			}
		})
	}
	done := make(chan struct{})
	go func() {
		clients.Wait()
		close(done)
	}()
	r.checkAsTrinoUntil(done)
	for _, outcome := range slices.Sorted(maps.Keys(r.outcomes)) {
		r.t.Log(outcome, r.outcomes[outcome])
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.server.Pid()))
	if err != nil {
		r.t.Fatalf("the server has gone:\n%.3000s", fatalError.FindString(r.server.Stderr.String()))
	}
	r.t.Logf("%s", regexp.MustCompile(`Vm(HWM|Data):.*`).FindAll(status, -1))
}

var (
	fatalError    = regexp.MustCompile(`(?s)(fatal error|panic|runtime): .*`)
	sidecarLogged = regexp.MustCompile(`"msg":"listening[^"]+","address":"([^"]+)"`)
)

func (r *heavyRun) sendOne(name string, h heavy, caller *harness.Caller) {
	if h.asAdmin {
		caller = r.admin
	}
	path := "/graphql"
	if h.route != "" {
		path = "/engines/" + strings.Replace(h.route, "/", "/"+caller.Metalake+"/", 1)
	}
	response, err := caller.TrySend(http.MethodPost, path, h.body)
	if err != nil {
		// A body that is refused while it is still being sent can end in a broken connection.
		response.Body = `{"code": "cut off"}`
	}
	outcome := "answered"
	if start := response.Body[:min(len(response.Body), 12)]; !strings.HasPrefix(start, `{"data"`) && !strings.HasPrefix(start, `{"result"`) {
		outcome = cmp.Or(response.JSON().Get("errors.0.extensions.code").Str, response.JSON().Get("code").Str)
	}
	expected := []string{"answered", "LIMIT_EXCEEDED", "UNAVAILABLE", "cut off"}
	if strings.HasPrefix(fmt.Sprint(h.body["query"]), "mutation") {
		expected = append(expected, "NOT_FOUND", "ALREADY_EXISTS", "CONFLICT")
	}
	if !slices.Contains(expected, outcome) {
		r.t.Errorf("%s gave %d %.400s", name, response.Status, response.Body)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outcomes[name+" "+outcome]++
}

// checkAsTrinoUntil asks ten times a second on the engine listener, and needs every answer.
func (r *heavyRun) checkAsTrinoUntil(done <-chan struct{}) {
	sidecar := &harness.Server{URL: "http://" + sidecarLogged.FindStringSubmatch(r.server.Stderr.String())[1], Key: r.server.Key}
	trino := sidecar.Caller(r.t, r.admin.Metalake, "trino").WithToken("")
	var waits []time.Duration
	for i := 0; ; i++ {
		select {
		case <-done:
			slices.Sort(waits)
			r.t.Logf("%d checks waited %v in the median, and %v at most", len(waits), waits[len(waits)/2], waits[len(waits)-1])
			return
		case <-time.After(100 * time.Millisecond):
		}
		table := harness.TrinoTable(strings.ReplaceAll(r.tables[i%len(r.tables)], ".", "/"), M{"columns": []string{"id"}})
		start := time.Now()
		response, err := trino.TrySend(http.MethodPost, "/engines/trino/"+trino.Metalake+"/allow",
			harness.TrinoInput(M{"operation": "SelectFromColumns", "resource": M{"table": table}}))
		waits = append(waits, time.Since(start))
		if (err != nil || response.Body != `{"result":true}`) && !r.t.Failed() {
			r.t.Errorf("a check gave %d %s (%v)\n%.3000s", response.Status, response.Body, err, fatalError.FindString(r.server.Stderr.String()))
		}
	}
}
