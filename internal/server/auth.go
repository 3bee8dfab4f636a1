package server

import (
	"context"
	"strings"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/telemetry"
)

// recheckInterval is how soon a stream that sends nothing notices that its token no longer holds.
const recheckInterval = 500 * time.Millisecond

// authenticate returns the caller that the value of an Authorization header names, or nil if it is empty.
func (e *endpoint) authenticate(ctx context.Context, authorization string) (*catalog.Caller, error) {
	if authorization == "" {
		return nil, nil
	}
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, catalog.Errorf(catalog.Unauthenticated, "the Authorization header must be `Bearer TOKEN`")
	}
	caller, _, err := e.verifier.Verify(ctx, strings.TrimSpace(token))
	if err != nil {
		return nil, err
	}
	telemetry.RequestOf(ctx).SetUser(caller.Name)
	return caller, nil
}

var (
	errShuttingDown = catalog.Errorf(catalog.Unavailable,
		"the server is shutting down; connect again, and resume from the last revision that you got")
	errAnonymous = catalog.Errorf(catalog.Unauthenticated,
		"a connection without a token lasts %s; send one in connection_init", catalog.IdleTimeout)
)

// lease returns a context for as long as a stream may go on. It ends, with the reason as its cause, when the
// server shuts down or the token no longer passes: it has expired, or its issuer has withdrawn the key.
func (e *endpoint) lease(ctx context.Context, authorization string) (_ context.Context, release func()) {
	ctx, end := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		end(e.awaitLeaseEnd(ctx, authorization))
	}()
	return ctx, func() {
		end(nil)
		<-watched
	}
}

// awaitLeaseEnd waits until a stream must end, and returns why.
func (e *endpoint) awaitLeaseEnd(ctx context.Context, authorization string) (err error) {
	defer recoverAsError(ctx, &err)
	var overstayed <-chan time.Time
	if authorization == "" {
		overstayed = time.After(catalog.IdleTimeout)
	}
	recheck := time.Tick(recheckInterval)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-e.closing:
			return errShuttingDown
		case <-overstayed:
			return errAnonymous
		case <-recheck:
			if _, err := e.authenticate(ctx, authorization); err != nil {
				return err
			}
		}
	}
}
