package bolt

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"golang.org/x/sync/errgroup"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/storetest"
)

func TestWaitingAppendsShareACommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, newPath(t))
		must(t, s.AppendLog(t.Context(), storetest.Entries("a", 0, 1)))
		before := s.log.latest.Load().txID

		s.appends.turn <- struct{}{}
		var group errgroup.Group
		for n := 1; n < 50; n++ {
			group.Go(func() error { return s.AppendLog(t.Context(), storetest.Entries("a", n, n+1)) })
		}
		impatient, cancel := context.WithCancel(t.Context())
		gaveUp := make(chan error)
		go func() { gaveUp <- s.AppendLog(impatient, storetest.Entries("b", 0, 1)) }()
		synctest.Wait()
		cancel()
		if err := <-gaveUp; !errors.Is(err, store.ErrUnavailable) {
			t.Errorf("the append that gave up got error %v, want %v", err, store.ErrUnavailable)
		}
		<-s.appends.turn
		must(t, group.Wait())

		entries, err := s.ReadLog(t.Context(), "a", store.LogQuery{})
		must(t, err)
		if commits := s.log.latest.Load().txID - before; commits != 1 || len(entries) != 50 {
			t.Errorf("%d entries after %d more commits, want 50 after 1", len(entries), commits)
		}
	})
}

func TestExpiryCommitsInStepsAndOnlyWhenItDeletes(t *testing.T) {
	s := open(t, newPath(t))
	const count = 2*reclaimBatch + 1
	must(t, s.AppendLog(t.Context(), storetest.Entries("a", 0, count)))
	for _, want := range []int{3, 0} {
		before := s.log.latest.Load().txID
		must(t, s.ExpireLog(t.Context(), storetest.Second(count)))
		if commits := s.log.latest.Load().txID - before; commits != want {
			t.Errorf("expiry took %d commits, want %d", commits, want)
		}
	}
}

func TestDamagedLogFileIsNamedAndLeavesNoLock(t *testing.T) {
	path := newPath(t)
	must(t, open(t, path).Close())
	must(t, os.WriteFile(logPath(path), []byte(strings.Repeat("text\n", 10_000)), 0o600))
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), logPath(path)) {
		t.Errorf("got error %v, want one with the log's path", err)
	}
	must(t, os.Remove(logPath(path)))
	open(t, path)
}

func BenchmarkConcurrentAppends(b *testing.B) {
	s := open(b, newPath(b))
	var appended atomic.Int32
	b.SetParallelism(32)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			n := int(appended.Add(1))
			if err := s.AppendLog(b.Context(), storetest.Entries("a", n, n+1)); err != nil {
				b.Error(err)
			}
		}
	})
}
