package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

var (
	roundTime  = flag.Duration("round", 2*time.Second, "length of a round of load")
	roundCount = flag.Int("rounds", 5, "rounds that count, for each side of a comparison")
)

const connections = 16

// A load is requests that are encoded beforehand, so that sending them takes little from the server's cores.
type load struct {
	address  string
	requests [][]byte
	proof    []byte // every good answer holds this
	sent     atomic.Int64

	mu    sync.Mutex
	waits []time.Duration // of the latest round
}

func newLoad(b *testing.B, url, token, proof string, bodies []M) *load {
	l := &load{proof: []byte(proof)}
	for _, body := range bodies {
		encoded, err := json.Marshal(body)
		if err != nil {
			b.Fatal(err)
		}
		request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(encoded))
		if err != nil {
			b.Fatal(err)
		}
		request.Header.Set("Content-Type", "application/json")
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		var wire bytes.Buffer
		if err := request.Write(&wire); err != nil {
			b.Fatal(err)
		}
		l.address, l.requests = request.Host, append(l.requests, wire.Bytes())
	}
	return l
}

// policyLoad asks, as the reader, for the effective policies of each page of tables.
func policyLoad(b *testing.B, admin *harness.Caller, pages [][]string) *load {
	return entityLoad(b, admin, pages, "effectivePolicies { name inherited }")
}

func entityLoad(b *testing.B, admin *harness.Caller, pages [][]string, selection string) *load {
	bodies := make([]M, len(pages))
	for i, page := range pages {
		keys := make([]M, len(page))
		for j, table := range page {
			keys[j] = M{"__typename": "MetadataObject", "metalake": admin.Metalake, "kind": "TABLE", "path": strings.Split(table, ".")}
		}
		bodies[i] = admin.Body(`query($keys: [_Any!]!) {
			_entities(representations: $keys) { ... on MetadataObject { `+selection+` } } }`, M{"keys": keys})
	}
	return newLoad(b, admin.Server.URL+"/graphql", admin.As(reader).Token, `"_entities":[{`, bodies)
}

// A line is a connection that is kept alive.
type line struct {
	net.Conn
	incoming *bufio.Reader
	answer   bytes.Buffer
}

func (l *load) dial() (*line, error) {
	conn, err := net.Dial("tcp", l.address)
	if err != nil {
		return nil, err
	}
	return &line{Conn: conn, incoming: bufio.NewReaderSize(conn, 64<<10)}, conn.SetDeadline(time.Now().Add(*roundTime + time.Minute))
}

var errorsMember = []byte(`"errors"`)

// exchange sends a request, and leaves the checked answer in the line.
func (l *load) exchange(on *line, index int) error {
	if _, err := on.Write(l.requests[index%len(l.requests)]); err != nil {
		return err
	}
	response, err := http.ReadResponse(on.incoming, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	on.answer.Reset()
	if _, err := on.answer.ReadFrom(response.Body); err != nil {
		return err
	}
	if answer := on.answer.Bytes(); response.StatusCode != http.StatusOK || bytes.Contains(answer, errorsMember) || !bytes.Contains(answer, l.proof) {
		return fmt.Errorf("%s gave HTTP %d: %.500s", l.address, response.StatusCode, answer)
	}
	return nil
}

// once sends one request to a server that is otherwise idle.
func (l *load) once(b *testing.B, index int) (gjson.Result, time.Duration) {
	on, err := l.dial()
	if err != nil {
		b.Fatal(err)
	}
	defer on.Close()
	took := timed(func() { err = l.exchange(on, index) })
	if err != nil {
		b.Fatal(err)
	}
	return gjson.Parse(on.answer.String()), took
}

// rate keeps every connection busy for a round, and returns the answers a second.
func (l *load) rate(b *testing.B) float64 {
	var failures [connections]error
	var senders sync.WaitGroup
	l.waits = nil
	before, start := l.sent.Load(), time.Now()
	for i := range failures {
		senders.Go(func() { failures[i] = l.sendUntil(start.Add(*roundTime)) })
	}
	senders.Wait()
	if err := errors.Join(failures[:]...); err != nil {
		b.Fatal(err)
	}
	return float64(l.sent.Load()-before) / time.Since(start).Seconds()
}

func (l *load) sendUntil(end time.Time) error {
	on, err := l.dial()
	if err != nil {
		return err
	}
	defer on.Close()
	var waits []time.Duration
	for err == nil && time.Now().Before(end) {
		waits = append(waits, timed(func() { err = l.exchange(on, int(l.sent.Add(1))) }))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waits = append(l.waits, waits...)
	return err
}

// A side is one of two things whose rates are compared.
type side struct {
	name string
	rate func(*testing.B) float64
}

// compare warms both sides, and then lets them take turns to go first. It reports the median
// rate of each, and the median of the rounds' ratios.
func compare(b *testing.B, over, under side) {
	sides := [2]side{over, under}
	over.rate(b)
	under.rate(b)
	var rates [2][]float64
	var ratios []float64
	for b.Loop() {
		for round := range *roundCount {
			for _, i := range [2]int{round % 2, 1 - round%2} {
				rates[i] = append(rates[i], sides[i].rate(b))
			}
			ratios = append(ratios, rates[0][len(ratios)]/rates[1][len(ratios)])
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(middle(rates[0]), over.name+"-req/s")
	b.ReportMetric(middle(rates[1]), under.name+"-req/s")
	b.ReportMetric(middle(ratios), over.name+"/"+under.name)
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// atEachPageSize runs a benchmark with requests for one table, and for a hundred.
func atEachPageSize(b *testing.B, l *lake, run func(b *testing.B, pages [][]string)) {
	for _, size := range []int{1, 100} {
		b.Run(fmt.Sprint("page=", size), func(b *testing.B) { run(b, l.pages(size)) })
	}
}

// sameAnswers fails unless two loads get the same policies for the tables of their first requests.
// A path leads to an answer's lists of policies, whose order does not count.
func sameAnswers(b *testing.B, one *load, onePath string, other *load, otherPath string) {
	policies := func(l *load, path string) (tables [][]string) {
		for i := range 50 {
			answer, _ := l.once(b, i)
			for _, list := range answer.Get(path).Array() {
				tables = append(tables, slices.Sorted(slices.Values(harness.Starred(list))))
			}
		}
		return tables
	}
	got := policies(one, onePath)
	if len(slices.Concat(got...)) == 0 {
		b.Fatal("no table has a policy")
	}
	harness.Equal(b, got, policies(other, otherPath))
}

const entityPolicies = "data._entities.#.effectivePolicies"
