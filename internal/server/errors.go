package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/telemetry"
	"github.com/precept-gql/precept/internal/store"
)

// An incident is how one operation reports what is not the caller's fault: the caller gets
// the request's id, and the log gets the first cause under that id.
type incidentKey struct{}

func withIncident(ctx context.Context) context.Context {
	return context.WithValue(ctx, incidentKey{}, new(sync.Once))
}

func report(ctx context.Context, level slog.Level, err error) (requestID string) {
	request := telemetry.RequestOf(ctx)
	ctx.Value(incidentKey{}).(*sync.Once).Do(func() { request.Log(ctx, level, "a request failed", slog.String("error", err.Error())) })
	return request.ID
}

// noteErrors counts the errors of a response by their codes.
func noteErrors(ctx context.Context, errs gqlerror.List) {
	for _, err := range errs {
		telemetry.RequestOf(ctx).Failed(fmt.Sprint(err.Extensions["code"]))
	}
}

func isBusy(err error) bool {
	_, is := errors.AsType[busyError](err)
	return is
}

// public is the one place where an error gets its code and the words that a caller may read.
func public(ctx context.Context, err error) *catalog.Error {
	if coded, ok := errors.AsType[*catalog.Error](err); ok {
		if coded.Code == catalog.Unavailable && !isBusy(err) || errors.Is(err, store.ErrTooLarge) {
			report(ctx, slog.LevelWarn, err)
		}
		return coded
	}
	code, level, message := catalog.Unavailable, slog.LevelWarn, ""
	switch {
	case errors.Is(err, store.ErrOutcomeUnknown):
		message = "the store did not confirm the change, which may or may not have been made; read before you try again"
	case errors.Is(err, context.Canceled):
		level, message = slog.LevelDebug, "the request was cancelled"
	case errors.Is(err, store.ErrUnavailable):
		message = "the store cannot be reached; try again"
	case errors.Is(err, context.DeadlineExceeded):
		code, message = catalog.LimitExceeded, fmt.Sprintf("the request took longer than the limit of %s; ask for less at once", catalog.RequestTimeout)
	default:
		code, level, message = catalog.Internal, slog.LevelError, "internal error"
	}
	return &catalog.Error{Code: code, Message: fmt.Sprintf("%s (request %s)", message, report(ctx, level, err))}
}

// present turns an error into one of a GraphQL response, keeping its place in the document.
func present(ctx context.Context, err error) *gqlerror.Error {
	shown := public(ctx, err)
	presented := &gqlerror.Error{Message: shown.Message, Extensions: map[string]any{"code": shown.Code}}
	if shown.Problems != nil {
		presented.Extensions["problems"] = shown.Problems
	}
	if placed, ok := errors.AsType[*gqlerror.Error](graphql.ErrorOnPath(ctx, err)); ok {
		presented.Path, presented.Locations = placed.Path, placed.Locations
	}
	return presented
}

func recovered(_ context.Context, value any) error {
	return fmt.Errorf("panic: %v\n%s", value, debug.Stack())
}
