package accesslog

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/goleak"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/bolt"
)

var (
	lake = &catalog.Metalake{ID: "lake-id", Name: "lake"}
	noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

func TestEntriesComeBackAsRecorded(t *testing.T) {
	l, _ := newLog(t, Config{Now: func() time.Time { return noon }})
	full := Entry{
		Time: noon.Add(time.Nanosecond), User: "zoë \"z\"\n", AskedBy: "trino", Operation: authz.Read, Object: "c.s.t",
		Allowed: true, Violated: true, Alert: true, Policies: []string{"b", "a"}, Detail: new("why"), Revision: 1<<53 + 1,
	}
	must(t, l.Record(t.Context(), lake, []Entry{{User: "bare", Position: "ignored"}, full}))
	must(t, l.Record(t.Context(), &catalog.Metalake{ID: "other-id", Name: lake.Name}, []Entry{{User: "elsewhere"}}))

	got, err := l.Read(t.Context(), lake.ID, Filter{}, "", 10)
	must(t, err)
	want := []Entry{full, {Time: noon, User: "bare", Policies: []string{}}}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Entry{}, "Position")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPagesKeepTheOrderOfOneInstant(t *testing.T) {
	l, _ := newLog(t, Config{})
	var want []string
	for call := range 3 {
		var entries []Entry
		for i := range 100 {
			entries = append(entries, Entry{Time: noon, User: fmt.Sprint(call, "-", i)})
			want = append(want, entries[i].User)
		}
		must(t, l.Record(t.Context(), lake, entries))
	}
	slices.Reverse(want)
	if got := users(t, l); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if none, err := l.Read(t.Context(), lake.ID, Filter{}, "", 0); err != nil || len(none) != 0 {
		t.Errorf("a limit of 0 gave %d entries and error %v", len(none), err)
	}
}

func TestMalformedPositionIsBadInput(t *testing.T) {
	l, _ := newLog(t, Config{})
	for _, before := range []string{"x", strings.Repeat("a", 47), strings.Repeat("G", 48), strings.Repeat("a", 48) + "\n", "\xff"} {
		if _, err := l.Read(t.Context(), lake.ID, Filter{}, before, 1); catalog.CodeOf(err) != catalog.BadInput {
			t.Errorf("before %q: got error %v, want bad input", before, err)
		}
	}
}

func TestEntryPastRetentionIsHiddenBeforeAnySweep(t *testing.T) {
	now := noon
	l, s := newLog(t, Config{Retention: time.Hour, Now: func() time.Time { return now }})
	must(t, l.Record(t.Context(), lake, []Entry{{Time: noon, User: "old"}, {Time: noon.Add(time.Minute), User: "new"}}))
	for age, want := range map[time.Duration]string{time.Hour: "new old", time.Hour + 1: "new", 2 * time.Hour: ""} {
		now = noon.Add(age)
		if got := strings.Join(users(t, l), " "); got != want {
			t.Errorf("after %v: got %q, want %q", age, got, want)
		}
	}
	wantStored(t, s, 2)
}

func TestRunDeletesAtOnceAndThenFromTimeToTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, s := newLog(t, Config{Retention: time.Hour})
		must(t, l.Record(t.Context(), lake, []Entry{{Time: time.Now().Add(-2 * time.Hour)}, {}}))
		run(t, l)
		for _, step := range []struct {
			wait time.Duration
			left int
		}{{0, 1}, {time.Hour, 1}, {maxSweepInterval, 0}} {
			time.Sleep(step.wait)
			synctest.Wait()
			wantStored(t, s, step.left)
		}
	})
}

func TestNoRetentionKeepsForGood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, _ := newLog(t, Config{})
		must(t, l.Record(t.Context(), lake, []Entry{{}}))
		run(t, l)
		time.Sleep(1000 * time.Hour)
		if got := users(t, l); len(got) != 1 {
			t.Errorf("read %d entries, want 1", len(got))
		}
	})
}

func TestBadConfigIsRefusedWithoutShowingCredentials(t *testing.T) {
	const address = "https://ann:hunter2@127.0.0.1/hook"
	secret := []byte("hunter2")
	for _, c := range []struct {
		config Config
		want   string
	}{
		{Config{Retention: -time.Hour}, "retention is -1h"},
		{Config{WebhookURL: address}, "needs a secret"},
		{Config{WebhookURL: address, WebhookSecret: []byte("whsec_hunter2!")}, "base64"},
		{Config{WebhookURL: address, WebhookSecret: []byte("whsec_")}, "base64"},
		{Config{WebhookURL: "ftp://ann:hunter2@127.0.0.1", WebhookSecret: secret}, "URL is not valid"},
		{Config{WebhookURL: "https://ann:hunter2%zz@127.0.0.1", WebhookSecret: secret}, "URL is not valid"},
		{Config{WebhookURL: "127.0.0.1/hook", WebhookSecret: secret}, "URL is not valid"},
		{Config{WebhookURL: "https:///hook", WebhookSecret: secret}, "URL is not valid"},
	} {
		if _, err := New(nil, c.config); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got error %v, want one with %q and no credential", err, c.want)
		}
	}
}

func newLog(t *testing.T, c Config) (*Log, store.Store) {
	t.Helper()
	s, err := bolt.Open(filepath.Join(t.TempDir(), "precept.db"))
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	l, err := New(s, c)
	must(t, err)
	return l, s
}

// run starts l.Run, and returns what ends it and waits for it.
func run(t *testing.T, l *Log) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { l.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

// users pages through the whole log.
func users(t *testing.T, l *Log) (names []string) {
	t.Helper()
	const pageSize = 7
	for before := ""; ; {
		page, err := l.Read(t.Context(), lake.ID, Filter{}, before, pageSize)
		must(t, err)
		for _, entry := range page {
			names, before = append(names, entry.User), entry.Position
		}
		if len(page) < pageSize {
			return names
		}
	}
}

func wantStored(t *testing.T, s store.Store, want int) {
	t.Helper()
	stored, err := s.ReadLog(t.Context(), string(lake.ID), store.LogQuery{})
	must(t, err)
	if len(stored) != want {
		t.Errorf("the store has %d entries, want %d", len(stored), want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
