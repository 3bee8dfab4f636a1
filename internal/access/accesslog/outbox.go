package accesslog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v7"
)

const (
	maxQueued   = 1024
	senders     = 4
	maxAttempts = 7
	firstRetry  = time.Second // doubles each time, so an alert is tried for about a minute
	drainTime   = 3 * time.Second
)

var (
	errQueueFull = errors.New("too many alerts are waiting for the webhook")
	errStopping  = errors.New("the server is stopping")
)

// An outbox holds alerts in memory until the webhook takes them. Each is delivered, or logged as dropped.
type outbox struct {
	hook       *webhook
	logger     *slog.Logger
	firstRetry time.Duration
	drainTime  time.Duration

	mu     sync.Mutex // keeps add from sending on a closed queue
	closed bool
	queue  chan alert
}

func newOutbox(hook *webhook, logger *slog.Logger) *outbox {
	return &outbox{hook: hook, logger: logger, firstRetry: firstRetry, drainTime: drainTime, queue: make(chan alert, maxQueued)}
}

func (o *outbox) add(a alert) {
	if err := o.offer(a); err != nil {
		o.drop(a, err)
	}
}

func (o *outbox) offer(a alert) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return errStopping
	}
	select {
	case o.queue <- a:
		return nil
	default:
		return errQueueFull
	}
}

func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	close(o.queue)
}

func (o *outbox) drop(a alert, cause error) {
	o.logger.Error("dropped an alert; its entry is still in the access log",
		"metalake", a.metalake, "entryTime", a.time, "id", a.id, "error", cause)
}

func (o *outbox) run(ctx context.Context) {
	defer o.hook.client.CloseIdleConnections()
	posting, cutOff := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cutOff(nil)

	var sending sync.WaitGroup
	for range senders {
		sending.Go(func() {
			for a := range o.queue {
				if err := o.deliver(ctx, posting, a); err != nil {
					o.drop(a, err)
				}
			}
		})
	}
	<-ctx.Done()
	o.close()
	deadline := time.AfterFunc(o.drainTime, func() { cutOff(errStopping) })
	defer deadline.Stop()
	sending.Wait()
}

// deliver posts an alert until the webhook takes it. When running ends, it stops waiting and makes
// one last attempt. Only the end of posting cuts an attempt short.
func (o *outbox) deliver(running, posting context.Context, a alert) error {
	attempt := func() (struct{}, error) { return struct{}{}, o.hook.post(posting, a) }
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval = o.firstRetry
	waits.Multiplier = 2
	waits.RandomizationFactor = 0.125
	_, err := backoff.Retry(running, attempt,
		backoff.WithBackOff(waits), backoff.WithMaxTries(maxAttempts), backoff.WithMaxElapsedTime(0))
	if err == nil {
		return nil
	}
	if errors.Is(err, backoff.ErrExhausted) {
		return fmt.Errorf("after %d attempts: %w", maxAttempts, backoff.AsRetryError(err).LastErr)
	}
	return o.hook.post(posting, a)
}
