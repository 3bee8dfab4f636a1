package memory

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
)

const (
	mib      = 1 << 20
	poolSize = 224 * mib // so the turns have 1, 8 and 128 MiB
)

func open(t *testing.T, p *Pool, caller string, bytes int) (context.Context, *Account) {
	t.Helper()
	ctx, account, err := p.Open(t.Context(), caller)
	if err == nil {
		err = Charge(ctx, bytes)
	}
	if err != nil {
		t.Fatal(err)
	}
	return ctx, account
}

func TestRequestPastItsLimitIsRefusedAtOnceAndForGood(t *testing.T) {
	p := NewPool(8, 8, poolSize)
	ctx, account := open(t, p, "ann", 128*mib)
	scratch, forget := Scratch(ctx)
	err := Charge(scratch, 1)
	forget()
	if catalog.CodeOf(err) != catalog.LimitExceeded || !errors.Is(Charge(ctx, 0), err) {
		t.Fatalf("got %v, and then %v", err, Charge(ctx, 0))
	}
	account.Close()
	if p.Reserved() != 0 || len(p.tiers[0].shares) != 0 {
		t.Fatalf("%d bytes and %d shares are left", p.Reserved(), len(p.tiers[0].shares))
	}
}

func TestForgottenWorkDoesNotAddUp(t *testing.T) {
	p := NewPool(8, 8, poolSize)
	ctx, _ := open(t, p, "ann", 0)
	scratch, forget := Scratch(ctx)
	for range 1000 {
		if err := Charge(scratch, mib); err != nil {
			t.Fatal(err)
		}
		forget()
	}
	if p.Reserved() != smallBytes+mib {
		t.Fatalf("%d bytes are reserved", p.Reserved())
	}
}

func TestLargeRequestWaitsItsTurnAndIsThenRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(8, 8, poolSize)
		_, first := open(t, p, "ann", 100*mib)
		ctx, second := open(t, p, "bob", 0)
		start := time.Now()
		if err := Charge(ctx, 100*mib); !IsBusy(err) || time.Since(start) != MaxWait {
			t.Fatalf("got %v after %v", err, time.Since(start))
		}
		second.Close()
		time.AfterFunc(time.Second, first.Close)
		open(t, p, "bob", 100*mib)
	})
}

func TestCallerWithManyLargeRequestsDoesNotKeepAnotherBehindThemAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(64, 64, poolSize)
		var all sync.WaitGroup
		for range 8 {
			all.Go(func() {
				_, account := open(t, p, "ann", 100*mib)
				time.Sleep(time.Second)
				account.Close()
			})
		}
		synctest.Wait()
		start := time.Now()
		_, account := open(t, p, "bob", 100*mib)
		if waited := time.Since(start); waited != time.Second {
			t.Errorf("waited %v, want one request's time", waited)
		}
		account.Close()
		all.Wait()
	})
}

func TestWorkUnderALockIsRunAgainInsteadOfWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(8, 8, poolSize)
		_, first := open(t, p, "ann", 100*mib)
		time.AfterFunc(time.Second, first.Close)
		ctx, _ := open(t, p, "bob", 0)
		runs := 0
		var locked time.Duration
		err := WithoutWaiting(ctx, func() error {
			runs++
			defer func(since time.Time) { locked += time.Since(since) }(time.Now())
			return Charge(ctx, 100*mib)
		})
		if err != nil || runs != 2 || locked != 0 {
			t.Fatalf("got %v after %d runs that held the lock for %v", err, runs, locked)
		}
	})
}

func TestRequestCannotGrowWhileTheHeapIsPastItsLimit(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(mib))
	ctx, account := open(t, NewPool(8, 8, 0), "ann", heapStep)
	defer account.Close()
	uncharged := make([]byte, 80*mib)
	small, large := Charge(ctx, 1), Charge(ctx, heapStep)
	runtime.KeepAlive(uncharged)
	if small != nil || !IsBusy(large) {
		t.Fatalf("a small charge got %v, and a large one %v", small, large)
	}
	if err := Charge(ctx, heapStep); err != nil {
		t.Fatalf("garbage counts against a request: %v", err)
	}
}
