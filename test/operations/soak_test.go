//go:build soak

package operations

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

var soak = flag.Duration("soak", 10*time.Minute, "how long the mixed load lasts")

const soakedTables = 20_000

// A turn is a test whose context, and so whose streams, end with one step of the load.
type turn struct {
	*testing.T
	ctx context.Context
}

func (t turn) Context() context.Context { return t.ctx }

// step does one random thing. n is unique, so that names, documents and tokens never repeat.
func step(admin *harness.Caller, random *rand.Rand, n int64) {
	number := random.IntN(soakedTables)
	schema, table := fmt.Sprint("s", number/1000), fmt.Sprint("t", number)
	name, user := "lake."+schema+"."+table, admin.As(fmt.Sprint("user", n), "staff")
	switch choice := random.IntN(100); {
	case choice < 35:
		user.Effective("TABLE " + name)
	case choice < 45:
		user.Query(fmt.Sprintf(`query Q%d($m: String!) { metadataObjects(metalake: $m, filter: {search: %q}) { nodes { effectivePolicies { name } } } }`, n, table), nil)
	case choice < 60:
		user.Ask("dataAccess", M{"table": name}, "allowed rowFilter trace { detail }")
	case choice < 65:
		user.Ask("rewriteQuery", M{"sql": fmt.Sprintf("SELECT %d FROM orders", n), "defaultCatalog": "lake", "defaultSchema": "sales"}, "sql")
	case choice < 75:
		admin.TrinoFilters("lake/"+schema+"/"+table, "staff")
	case choice < 80:
		user.Send(http.MethodGet, "/api/metalakes/"+admin.Metalake+"/objects/table/"+name+"/policies", nil)
	case choice < 85:
		user.Send(http.MethodPost, "/graphql", fmt.Sprintf(`{"query": "{ unknown%d"}`, n))
		user.Refused(catalog.Forbidden).CreatePolicy("mine")
	default:
		const feed = `subscription($m: String!) { metalakeChanged(metalake: $m, afterRevision: 1) { revision } }`
		if choice < 90 {
			admin.OverEvents(feed, nil).Next()
		} else if choice < 95 {
			admin.OverSocket(feed, nil).Next()
		}
		policy := fmt.Sprint("p", n)
		admin.Enforce(policy, "TABLE "+name, harness.Filter("@staff", fmt.Sprint("id > ", n)))
		admin.Mutate("deletePolicy", M{"name": policy})
	}
}

var anonymousKiB = regexp.MustCompile(`RssAnon:\s+(\d+)`)

// levels returns what must stay flat. The resident memory leaves out the mapped data file, which grows with the change log.
func levels(t *testing.T, server *harness.Process) map[string]float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Pid()))
	if err != nil {
		t.Fatal(err)
	}
	resident, _ := strconv.ParseFloat(string(anonymousKiB.FindSubmatch(status)[1]), 64)
	series := scrape(t, &server.Server)
	return map[string]float64{
		"resident MiB": resident / 1024, "heap goal MiB": series["go_memstats_next_gc_bytes"] / (1 << 20),
		"goroutines": series["go_goroutines"], "open files": series["process_open_fds"],
	}
}

func TestMixedLoadLeavesMemoryAndGoroutinesFlat(t *testing.T) {
	for _, kind := range []string{"embedded", "mongodb"} {
		t.Run(kind, func(t *testing.T) {
			flags := []string{"--cache-mib", "8"} // so that it is soon full
			if kind == "mongodb" {
				flags = append(flags, "--mongodb-uri", mongotest.URI(t))
			}
			compareQuarters(t, underLoad(t, harness.Serve(t, flags...)))
		})
	}
}

// underLoad returns a hundred samples of each level.
func underLoad(t *testing.T, server *harness.Process) map[string][]float64 {
	admin := server.NewLake(t)
	admin.RegisterTables("lake", soakedTables)
	admin.RegisterObjects(harness.Ref(orders, harness.Columns("id bigint")))
	admin.Allow("@staff", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE", "VIEW_POLICY")
	admin.Enforce("log", "SCHEMA lake.s0", harness.Control(nil, "LOG"))
	var steps atomic.Int64
	var clients sync.WaitGroup
	end := time.Now().Add(*soak)
	for i := range uint64(8) {
		clients.Go(func() {
			for random := rand.New(rand.NewPCG(i, i)); time.Now().Before(end) && !t.Failed(); {
				ctx, cancel := context.WithCancel(t.Context())
				step(admin.In(turn{t, ctx}), random, steps.Add(1))
				cancel()
			}
		})
	}
	samples := map[string][]float64{}
	for range 100 {
		for name, level := range levels(t, server) {
			samples[name] = append(samples[name], level)
		}
		time.Sleep(*soak / 100)
	}
	clients.Wait()
	t.Logf("%d steps", steps.Load())
	return samples
}

// compareQuarters leaves out the first, in which the caches fill.
func compareQuarters(t *testing.T, samples map[string][]float64) {
	for name, all := range samples {
		var medians []float64
		for quarter := range slices.Chunk(all, len(all)/4) {
			medians = append(medians, slices.Sorted(slices.Values(quarter))[len(quarter)/2])
		}
		if t.Logf("%s, by quarter: %.0f", name, medians); medians[3] > medians[1]*1.1+5 {
			t.Errorf("%s grew", name)
		}
	}
}
