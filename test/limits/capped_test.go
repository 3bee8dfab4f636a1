//go:build capped && linux

package limits

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
)

const memoryCap = 1 << 30

// capped starts a server that the kernel gives no more than memoryCap of writable memory (RLIMIT_DATA).
func capped(t *testing.T) *harness.Process { return harness.ServeCapped(t, memoryCap) }

func readProc(t *testing.T, server *harness.Process, file string) string {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", server.Pid(), file))
	if err != nil {
		t.Fatalf("the server has gone (%v):\n%s", err, server.Stderr.String())
	}
	return string(text)
}

// processorTime is the server's in user and system mode. Unlike the clock, it does not count what else the machine does.
func processorTime(t *testing.T, server *harness.Process) time.Duration {
	const utime, stime, tick = 13, 14, 10 * time.Millisecond
	fields := strings.Fields(readProc(t, server, "stat"))
	user, _ := strconv.Atoi(fields[utime])
	system, _ := strconv.Atoi(fields[stime])
	return time.Duration(user+system) * tick
}

func TestCappedServerMeetsEveryLimit(t *testing.T) {
	server := capped(t)
	for _, l := range allLimits() {
		t.Run(l.name, func(t *testing.T) {
			var took, worked time.Duration
			l.try(t, server, func(send func()) {
				start, before := time.Now(), processorTime(t, server)
				send()
				took, worked = time.Since(start), processorTime(t, server)-before
			})
			fmt.Printf("%-40s refused in %5d ms (processor %5d ms), peak so far %4d MiB\n", l.name, took.Milliseconds(), worked.Milliseconds(), server.PeakMiB())
		})
	}
	if peak := server.PeakMiB(); peak<<20 > memoryCap {
		t.Errorf("the server took %d MiB", peak)
	}
	admin := server.NewLake(t)
	for _, s := range swellings {
		file := s.file(t, 256<<20)
		start := time.Now()
		admin.Run(t, s.command, file).Failed(t, "more than 200 times its size")
		fmt.Printf("%-40s refused in %5d ms\n", "256 MiB in gzip, for "+s.command, time.Since(start).Milliseconds())
	}
}

func TestCappedServerHolds2000Streams(t *testing.T) {
	server := capped(t)
	admin := server.NewLake(t)
	const feed = `subscription($m: String!) { metalakeChanged(metalake: $m, afterRevision: 1) { revision } }`
	streams := listOf(2000, func(int) *harness.Stream { return admin.OverEvents(feed, nil) })
	start := time.Now()
	refusal := admin.Send(http.MethodPost, "/graphql", admin.Body(feed, nil), "Accept", "text/event-stream")
	took := time.Since(start)
	harness.Equal(t, refusal.Status, http.StatusServiceUnavailable)
	harness.Holds(t, refusal.Body, "2000 open streams")

	admin.CreatePolicy("p")
	for _, stream := range streams {
		harness.Holds(t, stream.Next().Raw, `"revision"`)
	}
	fmt.Printf("%-40s refused in %5d ms, peak %4d MiB\n", "open streams", took.Milliseconds(), server.PeakMiB())
}

func TestCappedServerWaits30SecondsForABody(t *testing.T) {
	server := capped(t)
	admin := server.NewLake(t)
	const body = `{"query": "{ __typename }"}`
	begin := func() net.Conn {
		conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		fmt.Fprintf(conn, "POST /graphql HTTP/1.1\r\nHost: precept\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
			admin.Token, len(body), body[:1])
		return conn
	}
	answer := func(conn net.Conn) string {
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return response.Status + " " + string(text)
	}
	start, slow, stalled := time.Now(), begin(), begin()
	time.Sleep(29 * time.Second)
	fmt.Fprint(slow, body[1:])
	harness.Holds(t, answer(slow), "200 OK", `"Query"`)
	harness.Holds(t, answer(stalled), "408", "LIMIT_EXCEEDED", "limit of 30s")
	fmt.Printf("%-40s refused in %5d ms\n", "a body that stalls", time.Since(start).Milliseconds())
	harness.Equal(t, admin.Lake("name").Get("name").String(), admin.Metalake)
}
