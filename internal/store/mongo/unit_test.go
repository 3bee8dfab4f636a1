package mongo

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestSuccessorIsTheLeastTextAboveThePrefix(t *testing.T) {
	for prefix, want := range map[string]string{
		"id\x1f":                     "id ",
		"id\x1f\x7f":                 "id\x1f\u0080",
		"id\x1f\ud7ff":               "id\x1f\ue000",
		"id\x1f\ufffd":               "id\x1f\ufffe",
		"id\x1f\uffff":               "id\x1f\U00010000",
		"id\x1f\ud7ff\U0010ffff":     "id\x1f\ue000",
		"id\x1f\U0010ffff\U0010ffff": "id ",
	} {
		if got := successor(prefix); got != want {
			t.Errorf("successor(%+q) = %+q, want %+q", prefix, got, want)
		}
	}
}

func TestCommandOutlastsSeveralHeartbeats(t *testing.T) {
	target, err := parseTarget("mongodb://127.0.0.1/lakes", nil)
	if err != nil {
		t.Fatal(err)
	}
	if interval := target.options.HeartbeatInterval; interval == nil || *interval > commandTimeout/3 {
		t.Errorf("a command that waits %v for a primary sees fewer than three heartbeats", commandTimeout)
	}
}

func TestLatecomersShareTheNextLookWhoeverLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var looks atomic.Int64
		answer := make(chan struct{})
		r := newRounds(func(ctx context.Context, _ string) (pin, error) {
			revision := looks.Add(1)
			<-answer
			return pin{head: headDocument{Revision: revision}}, ctx.Err()
		})
		defer r.stop()
		expect := func(ctx context.Context, revision int64, want error) {
			go func() {
				if got, err := r.await(ctx, "lake"); got.head.Revision != revision || !errors.Is(err, want) {
					t.Errorf("got revision %d and error %v, want %d and %v", got.head.Revision, err, revision, want)
				}
			}()
			synctest.Wait()
		}

		for look := range int64(maxLooks) {
			expect(t.Context(), look+1, nil)
		}
		leaving, leave := context.WithCancel(t.Context())
		expect(leaving, 0, context.Canceled)
		for range 10 {
			expect(t.Context(), maxLooks+1, nil)
		}
		leave()
		synctest.Wait()
		close(answer)
		synctest.Wait()
		if len(r.next)+len(r.looking) != 0 {
			t.Errorf("rounds are left: %v, %v", r.next, r.looking)
		}
	})
}

func TestReaderWithoutADeadlineGivesUpOnASilentServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRounds(func(ctx context.Context, _ string) (pin, error) {
			<-ctx.Done()
			return pin{}, ctx.Err()
		})
		defer r.stop()
		if _, err := r.await(t.Context(), "lake"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got error %v, want a deadline", err)
		}
	})
}
