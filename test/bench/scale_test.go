package bench

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
)

var (
	scaleSizes = flag.String("sizes", "10000,100000,1000000", "tables in each metalake of BenchmarkScale, smallest first")
	smallSize  = flag.Int("small", 1000, "tables in the metalake against which BenchmarkScale compares a list of three")
)

// A specimen is a server with one metalake, and what was measured on it.
type specimen struct {
	tables     int
	server     *harness.Process
	page, list *load
	three      []string // all the tables that the caller of list may see

	imported                            time.Duration
	ready, cold, warm, coldList, listed []time.Duration
	peakKiB                             int
}

// BenchmarkScale restarts and reads servers of several sizes in turn. Each size reports its own
// figures, and their ratios to those of the first size.
func BenchmarkScale(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("this benchmark reads the server's memory from /proc: run it on Linux")
	}
	sizes := []int{*smallSize}
	for text := range strings.SplitSeq(*scaleSizes, ",") {
		size, err := strconv.Atoi(text)
		if err != nil {
			b.Fatalf("-sizes takes numbers with commas between: %v", err)
		}
		sizes = append(sizes, size)
	}
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		var all []*specimen
		for _, size := range sizes {
			all = append(all, newSpecimen(b, serve(), size))
		}
		runtime.GC() // so that the generated names are not collected during a read
		for range *roundCount {
			measureRound(b, all)
		}
		for _, s := range all[1:] {
			b.Run(fmt.Sprint("tables=", s.tables), func(b *testing.B) { s.report(b, all[1], all[0]) })
		}
	})
}

func newSpecimen(b *testing.B, server *harness.Process, tables int) *specimen {
	s, l := &specimen{tables: tables, server: server}, newLake(b, tables)
	defer s.watchMemory(b)()
	// One table of each schema makes the page the same work at every size.
	page := make([]string, schemaCount)
	for i := range page {
		page[i] = l.tables[(2*i+1)*tables/(2*schemaCount)]
		l.attach(page[i], 1)
	}
	var admin *harness.Caller
	admin, s.imported = l.load(b, server)
	s.page = policyLoad(b, admin, [][]string{page})

	// Reading every table once fills the cache, so that the peak of memory is a real one.
	for some := range slices.Chunk(l.tables, 1000) {
		policyLoad(b, admin, [][]string{some}).once(b, 0)
	}

	s.three = []string{page[5], page[50], page[95]}
	role := admin.Allow("nell", "METALAKE", "USE_CATALOG", "USE_SCHEMA")
	admin.Mutate("grantPrivileges", M{"role": role, "grants": grants("TABLE", s.three, "SELECT_TABLE")})
	listing := admin.Body(`query($m: String!) { metadataObjects(metalake: $m, filter: {types: [TABLE]}) { nodes { fullName } } }`, nil)
	s.list = newLoad(b, server.URL+"/graphql", admin.As("nell").Token, `"nodes":[`, []M{listing})
	return s
}

func measureRound(b *testing.B, all []*specimen) {
	for _, s := range all {
		s.server.Stop(os.Interrupt)
		s.ready = append(s.ready, timed(s.server.Restart))
		defer s.watchMemory(b)()
		s.cold, s.coldList = append(s.cold, s.readPage(b)), append(s.coldList, s.listThree(b))
	}
	for range 20 {
		for _, s := range all {
			s.warm, s.listed = append(s.warm, s.readPage(b)), append(s.listed, s.listThree(b))
		}
	}
}

func (s *specimen) readPage(b *testing.B) time.Duration {
	answer, took := s.page.once(b, 0)
	lists := answer.Get(entityPolicies).Array()
	harness.Equal(b, len(lists), schemaCount)
	for _, list := range lists {
		if !list.IsArray() {
			b.Fatalf("a table has no list of policies: %.500s", answer.Raw)
		}
	}
	return took
}

func (s *specimen) listThree(b *testing.B) time.Duration {
	answer, took := s.list.once(b, 0)
	harness.Equal(b, harness.Strings(answer.Get("data.metadataObjects.nodes.#.fullName")), s.three)
	return took
}

var anonymousMemory = regexp.MustCompile(`RssAnon:\s+(\d+) kB`)

// watchMemory samples the server's anonymous resident memory until stop is called. That bounds
// the heap from above, and leaves out the mapped file of the embedded store.
func (s *specimen) watchMemory(b *testing.B) (stop func()) {
	path, done := fmt.Sprintf("/proc/%d/status", s.server.Pid()), make(chan struct{})
	sample := func() {
		status, err := os.ReadFile(path)
		match := anonymousMemory.FindSubmatch(status)
		if match == nil {
			b.Errorf("%s gives no RssAnon (%v)", path, err)
			return
		}
		kib, _ := strconv.Atoi(string(match[1])) // the pattern admits only digits
		s.peakKiB = max(s.peakKiB, kib)
	}
	var sampler sync.WaitGroup
	sampler.Go(func() {
		for !b.Failed() {
			select {
			case <-done:
				sample()
				return
			case <-time.After(50 * time.Millisecond):
				sample()
			}
		}
	})
	return func() {
		close(done)
		sampler.Wait()
	}
}

type figure struct {
	name, unit string
	value      float64
}

func (s *specimen) figures() []figure {
	return []figure{
		{"warm", "ms", median(s.warm)},
		{"cold", "ms", median(s.cold)},
		{"import", "us/table", float64(s.imported.Microseconds()) / float64(s.tables)},
		{"memory", "MiB", float64(s.peakKiB) / 1024},
		{"ready", "ms", median(s.ready)},
		{"list", "ms", median(s.listed)},
		{"coldlist", "ms", median(s.coldList)},
	}
}

func (s *specimen) report(b *testing.B, first, small *specimen) {
	b.ReportMetric(0, "ns/op")
	for i, f := range s.figures() {
		b.ReportMetric(f.value, f.name+"-"+f.unit)
		b.ReportMetric(f.value/first.figures()[i].value, fmt.Sprint(f.name, "/at", first.tables))
	}
	b.ReportMetric(median(s.listed)/median(small.listed), fmt.Sprint("list/at", small.tables))
	b.ReportMetric(median(s.coldList)/median(small.coldList), fmt.Sprint("coldlist/at", small.tables))
}
