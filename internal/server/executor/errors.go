package executor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/server/telemetry"
	"github.com/precept-gql/precept/internal/store"
)

type incidentKey struct{}

// WithIncident returns the context in which one operation reports what is not the caller's fault: the caller gets
// the request's id, and the log gets the first cause under that id. [PublicError] and [PresentError] need it.
func WithIncident(ctx context.Context) context.Context {
	return context.WithValue(ctx, incidentKey{}, new(sync.Once))
}

func report(ctx context.Context, level slog.Level, err error) (requestID string) {
	request := telemetry.RequestOf(ctx)
	once := ctx.Value(incidentKey{}).(*sync.Once)
	once.Do(func() { request.Log(ctx, level, "a request failed", slog.String("error", err.Error())) })
	return request.ID
}

// PublicError is the one place where an error gets its code and the words that a caller may read.
func PublicError(ctx context.Context, err error) *catalog.Error {
	if coded, ok := errors.AsType[*catalog.Error](err); ok {
		if coded.Code == catalog.Unavailable && !memory.IsBusy(err) || errors.Is(err, store.ErrTooLarge) {
			report(ctx, slog.LevelWarn, err)
		}
		return coded
	}
	code := catalog.Unavailable
	level := slog.LevelWarn
	var message string
	switch {
	case errors.Is(err, store.ErrOutcomeUnknown):
		message = "the store did not confirm the change, which may or may not have been made; read before you try again"
	case errors.Is(err, context.Canceled):
		level = slog.LevelDebug
		message = "the request was cancelled"
	case errors.Is(err, store.ErrUnavailable):
		message = "the store cannot be reached; try again"
	case errors.Is(err, store.ErrDamaged):
		code = catalog.Internal
		level = slog.LevelError
		message = "stored data that the answer needs is damaged; tell the operator"
	case errors.Is(err, store.ErrNewerFormat):
		level = slog.LevelError
		message = "the stored data has been upgraded, and this server has not; try another one"
	case errors.Is(err, context.DeadlineExceeded):
		code = catalog.LimitExceeded
		message = fmt.Sprintf("the request took longer than the limit of %s; ask for less at once", catalog.RequestTimeout)
	default:
		code = catalog.Internal
		level = slog.LevelError
		message = "internal error"
	}
	return &catalog.Error{Code: code, Message: fmt.Sprintf("%s (request %s)", message, report(ctx, level, err))}
}

// PresentError turns an error into one of a GraphQL response, keeping its place in the document.
func PresentError(ctx context.Context, err error) *gqlerror.Error {
	shown := PublicError(ctx, err)
	presented := &gqlerror.Error{Message: shown.Message, Extensions: map[string]any{"code": shown.Code}}
	if shown.Problems != nil {
		presented.Extensions["problems"] = shown.Problems
	}
	if placed, ok := errors.AsType[*gqlerror.Error](graphql.ErrorOnPath(ctx, err)); ok {
		presented.Path = placed.Path
		presented.Locations = placed.Locations
	}
	return presented
}

// PanicError turns the value of a panic into an error with its stack. Only the log gets to see either.
func PanicError(_ context.Context, value any) error {
	return fmt.Errorf("panic: %v\n%s", value, debug.Stack())
}

func limitError(format string, args ...any) *gqlerror.Error {
	return withCode(string(catalog.LimitExceeded), gqlerror.Errorf(format, args...))[0]
}

func withCode(code string, errs ...*gqlerror.Error) gqlerror.List {
	for _, err := range errs {
		errcode.Set(err, code)
	}
	return errs
}
