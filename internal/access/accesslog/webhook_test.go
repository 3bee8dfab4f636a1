package accesslog

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/store"
)

// credential is the URL's password, a part of its path, and a part of the key.
const credential = "hunter2"

var (
	rawKey = []byte(credential + " and enough more to sign with")
	secret = secretPrefix + base64.StdEncoding.EncodeToString(rawKey)
)

// A rig is a log whose webhook is a server of the test's own.
type rig struct {
	*Log
	store  store.Store
	posts  chan post
	logged lines
}

type post struct {
	request *http.Request
	body    []byte
}

type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

// newRig has answer reply to each request, counting from 1.
func newRig(t *testing.T, secret string, answer func(n int, w http.ResponseWriter, r *http.Request)) *rig {
	t.Helper()
	r := &rig{posts: make(chan post, 2*maxQueued), logged: make(lines, 2*maxQueued)}
	var count atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body) // a short body fails its signature
		n := int(count.Add(1))
		r.posts <- post{request, body}
		answer(n, w, request)
	}))
	t.Cleanup(receiver.Close)
	r.Log, r.store = newLog(t, Config{
		WebhookURL:    "http://ann:" + credential + "@" + receiver.Listener.Addr().String() + "/hook/" + credential,
		WebhookSecret: []byte(secret),
		Log:           slog.New(slog.NewTextHandler(r.logged, nil)),
	})
	r.alerts.firstRetry, r.alerts.drainTime = time.Millisecond, time.Minute
	return r
}

func accept(int, http.ResponseWriter, *http.Request) {}

func hang(_ int, _ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func (r *rig) raise(t *testing.T, alerts int) {
	t.Helper()
	must(t, r.Record(t.Context(), lake, slices.Repeat([]Entry{{Alert: true}}, alerts)))
}

func (r *rig) wantDropped(t *testing.T, cause string) {
	t.Helper()
	line := receive(t, r.logged)
	if !strings.Contains(line, "dropped an alert") || !strings.Contains(line, cause) || strings.Contains(line, credential) || strings.Contains(line, secret) {
		t.Fatalf("logged %q, want a dropped alert with %q and no credential", line, cause)
	}
}

func (r *rig) wantUnread(t *testing.T, posts int) {
	t.Helper()
	if len(r.posts) != posts || len(r.logged) != 0 {
		t.Errorf("%d more posts and %d more log lines, want %d and none", len(r.posts), len(r.logged), posts)
	}
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		t.Fatal("nothing arrived")
	}
	return value
}

func (p post) verify() error {
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	return verifier.Verify(p.body, p.request.Header)
}

func TestAlertPassesTheReferenceVerifier(t *testing.T) {
	for _, form := range []string{secret, string(rawKey)} {
		r := newRig(t, form, accept)
		must(t, r.Record(t.Context(), lake, []Entry{{User: "quiet", Violated: true}, {
			Time: noon, User: "bob", AskedBy: "trino", Operation: authz.Read, Object: "c.s.t",
			Violated: true, Alert: true, Policies: []string{"clearance"}, Revision: 7,
		}}))
		run(t, r.Log)()

		got := receive(t, r.posts)
		r.wantUnread(t, 0)
		must(t, got.verify())
		const want = `{"type":"access.alert","timestamp":"2030-01-01T12:00:00Z","data":{"metalake":"lake","entry":` +
			`{"time":"2030-01-01T12:00:00Z","user":"bob","askedBy":"trino","operation":"READ","object":"c.s.t",` +
			`"allowed":false,"violated":true,"alert":true,"policies":["clearance"],"detail":null,"revision":7}}}`
		if string(got.body) != want {
			t.Errorf("got body %s, want %s", got.body, want)
		}
		if _, password, _ := got.request.BasicAuth(); got.request.Method != http.MethodPost ||
			got.request.Header.Get("Content-Type") != "application/json" || password != credential {
			t.Errorf("got %s with headers %v, want a POST of JSON with the URL's password", got.request.Method, got.request.Header)
		}
		if got.body = bytes.Replace(got.body, []byte("bob"), []byte("eve"), 1); got.verify() == nil {
			t.Error("the signature also fits another body")
		}
	}
}

func TestAlertIsRetriedUnderOneIDUntilTaken(t *testing.T) {
	r := newRig(t, secret, func(n int, w http.ResponseWriter, _ *http.Request) {
		if n < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	stop := run(t, r.Log)
	var ids []string
	for _, attempts := range []int{3, 1} {
		r.raise(t, 1)
		for range attempts {
			got := receive(t, r.posts)
			must(t, got.verify())
			ids = append(ids, got.request.Header.Get("Webhook-Id"))
		}
	}
	stop()
	r.wantUnread(t, 0)
	if ids[0] != ids[1] || ids[1] != ids[2] || ids[2] == ids[3] {
		t.Errorf("got ids %q, want one for the three attempts and another for the next alert", ids)
	}
}

func TestAlertThatKeepsFailingIsDroppedAndLogged(t *testing.T) {
	for cause, answer := range map[string]func(int, http.ResponseWriter, *http.Request){
		"status 500": func(_ int, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
		"status 307": func(_ int, w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		},
		"EOF": func(int, http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(cause, func(t *testing.T) {
			r := newRig(t, secret, answer)
			run(t, r.Log)
			r.raise(t, 1)
			r.wantDropped(t, cause)
			r.wantUnread(t, maxAttempts)
			wantStored(t, r.store, 1)
		})
	}
}

func TestSilentReceiverTimesOut(t *testing.T) {
	r := newRig(t, secret, hang)
	r.alerts.hook.client.Timeout /= 1000
	run(t, r.Log)
	r.raise(t, 1)
	r.wantDropped(t, "after 7 attempts")
}

func TestHangingReceiverHoldsUpNeitherRecordNorShutdown(t *testing.T) {
	r := newRig(t, secret, hang)
	r.alerts.hook.client.Timeout, r.alerts.drainTime = 0, time.Millisecond
	stop := run(t, r.Log)
	r.raise(t, senders)
	for range senders {
		receive(t, r.posts)
	}

	r.raise(t, maxQueued+1)
	r.wantDropped(t, errQueueFull.Error())
	r.wantUnread(t, 0)
	wantStored(t, r.store, senders+maxQueued+1)

	stop()
	r.raise(t, 1)
	for range senders + maxQueued + 1 {
		r.wantDropped(t, errStopping.Error())
	}
	r.wantUnread(t, 0)
}

func TestShutdownDeliversWhatIsQueuedOrAwaitsARetry(t *testing.T) {
	r := newRig(t, secret, func(n int, w http.ResponseWriter, _ *http.Request) {
		if n <= senders {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	r.alerts.firstRetry, r.alerts.drainTime = time.Hour, time.Hour
	stop := run(t, r.Log)
	r.raise(t, 20)
	for range senders {
		receive(t, r.posts)
	}
	stop()
	r.wantUnread(t, 20)
}

func TestEntryThatWasNotStoredRaisesNoAlert(t *testing.T) {
	r := newRig(t, secret, accept)
	must(t, r.store.Close())
	if err := r.Record(t.Context(), lake, []Entry{{Alert: true}}); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("got error %v, want %v", err, store.ErrUnavailable)
	}
	run(t, r.Log)()
	r.wantUnread(t, 0)
}
