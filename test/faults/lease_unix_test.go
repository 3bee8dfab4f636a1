//go:build unix

package faults

import (
	"io"
	"net"
	"net/url"
	"sync"
	"syscall"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

// A cable carries one server's connections to MongoDB. While it is cut, they are silent.
type cable struct{ cut sync.RWMutex }

type cableEnd struct {
	io.Writer
	*cable
}

func (e cableEnd) Write(data []byte) (int, error) {
	e.cut.RLock()
	defer e.cut.RUnlock()
	return e.Writer.Write(data)
}

// lay returns the URI that leads through the cable.
func (c *cable) lay(t *testing.T, uri string) string {
	t.Helper()
	target, err := url.Parse(uri)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	carry := func(to, from net.Conn) {
		defer to.Close()
		_, _ = io.Copy(cableEnd{to, c}, from)
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", target.Host)
			if err != nil {
				near.Close()
				continue
			}
			go carry(near, far)
			go carry(far, near)
		}
	}()
	return "mongodb://" + listener.Addr().String() + target.Path + "?directConnection=true"
}

// Each fault leaves server 1 with a lease on a head that server 0 then replaces.
func TestLeasesStayLinearizableThroughFaults(t *testing.T) {
	t.Parallel()
	var link cable
	uri := mongotest.URI(t)
	dataDir := t.TempDir()
	first := harness.Launch(t, dataDir, "serve", "--mongodb-uri", uri)
	second := harness.Launch(t, dataDir, "serve", "--mongodb-uri", link.lay(t, uri))
	signal := func(t *testing.T, signal syscall.Signal) {
		if err := syscall.Kill(second.Pid(), signal); err != nil {
			t.Error(err)
		}
	}
	for name, suffer := range map[string]func(*testing.T, *workload){
		"ServerStopped": func(t *testing.T, w *workload) {
			signal(t, syscall.SIGSTOP)
			defer signal(t, syscall.SIGCONT)
			w.awaitProgress(0)
		},
		"ServerCutOff": func(_ *testing.T, w *workload) {
			link.cut.Lock()
			defer link.cut.Unlock()
			w.awaitProgress(0)
		},
		"LeaseChanged": func(t *testing.T, _ *workload) {
			for _, lease := range []string{"0", "60ms"} {
				harness.Launch(t, dataDir, "serve", "--mongodb-uri", uri, "--mongodb-lease", lease)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := startWorkload(t, &first.Server, &second.Server, uint64(len(name)))
			w.awaitProgress(0, 1)
			suffer(t, w)
			w.awaitProgress(0, 1)
			history := w.finish()
			wantWholeMutations(t, history)
			wantEachWriteOnce(t, uri, w, history)
			if result := linearizable(w.start, history); result != porcupine.Ok {
				t.Fatalf("the history from %+v is %s:\n%s", w.start, result, describe(history))
			}
		})
	}
}
