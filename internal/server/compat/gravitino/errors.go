package gravitino

import (
	"context"
	"errors"
	"net/http"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
)

// An exception is a kind of failure. Gravitino's clients go by its code and its type.
type exception struct {
	status int
	class  catalog.Code
	Code   int    `json:"code"`
	Type   string `json:"type"`
}

var (
	noMetalake = exception{http.StatusNotFound, catalog.NotFound, 1003, "NoSuchMetalakeException"}
	noObject   = exception{http.StatusNotFound, catalog.NotFound, 1003, "NoSuchMetadataObjectException"}
	noPolicy   = exception{http.StatusNotFound, catalog.NotFound, 1003, "NoSuchPolicyException"}
	noTag      = exception{http.StatusNotFound, catalog.NotFound, 1003, "NoSuchTagException"}
	tagExists  = exception{http.StatusConflict, catalog.AlreadyExists, 1004, "TagAlreadyExistsException"}
	noRoute    = exception{http.StatusNotFound, catalog.NotFound, 1003, "NotFoundException"}
	noMethod   = exception{http.StatusMethodNotAllowed, catalog.BadInput, 1006, "UnsupportedOperationException"}
	noVersion  = exception{http.StatusNotAcceptable, catalog.BadInput, 1001, "IllegalArgumentException"}
	internal   = exception{http.StatusInternalServerError, catalog.Internal, 1002, "RuntimeException"}
)

// byClass words the errors that no handler has given an exception.
var byClass = []exception{
	{http.StatusBadRequest, catalog.BadInput, 1001, "IllegalArgumentException"},
	{http.StatusBadRequest, catalog.LimitExceeded, 1001, "IllegalArgumentException"},
	{http.StatusUnauthorized, catalog.Unauthenticated, 1011, "UnauthorizedException"},
	{http.StatusForbidden, catalog.Forbidden, 1008, "ForbiddenException"},
	{http.StatusConflict, catalog.AlreadyExists, 1004, "PolicyAlreadyExistsException"},
	{http.StatusConflict, catalog.Conflict, 1010, "InUseException"},
	{http.StatusBadGateway, catalog.Unavailable, 1007, "ConnectionFailedException"},
}

// A thrown error knows its exception.
type thrown struct {
	error
	exception exception
}

func (t thrown) Unwrap() error { return t.error }

func (e exception) errorf(format string, args ...any) error {
	return thrown{catalog.Errorf(e.class, format, args...), e}
}

func refuse(err error, shown *catalog.Error) (status int, body any) {
	e := exceptionOf(err, shown.Code)
	return e.status, struct {
		exception
		Message string `json:"message"`
	}{e, shown.Message}
}

func exceptionOf(err error, class catalog.Code) exception {
	if known, ok := errors.AsType[thrown](err); ok {
		return known.exception
	}
	// Running out of time is a limit, but no argument of the caller's is at fault.
	if class == catalog.LimitExceeded && errors.Is(err, context.DeadlineExceeded) {
		return internal
	}
	for _, e := range byClass {
		if e.class == class {
			return e
		}
	}
	return internal
}

func missing(noun, name string) error {
	return catalog.Errorf(catalog.NotFound, "%s %q does not exist, or you may not see it", noun, name)
}

// checkMetalake is asked only once something is missing, as a caller may see a thing and not its metalake.
func (r *request) checkMetalake(ctx context.Context) error {
	_, err := r.visibleMetalake(ctx)
	return err
}

func (r *request) visibleMetalake(ctx context.Context) (*query.Metalake, error) {
	metalake, err := r.session.Metalake(ctx, r.metalake)
	if err == nil && metalake == nil {
		return nil, noMetalake.errorf("%v", missing("metalake", r.metalake))
	}
	return metalake, err
}

// noSuch returns the exception for a missing object that a client loads by its own route.
func noSuch(objectType catalog.ObjectType) exception {
	e := noObject
	e.Type = "NoSuch" + string(objectType[:1]) + objectType.Noun()[1:] + "Exception"
	return e
}

// explain gives a NOT_FOUND its exception, unless it is the metalake that is missing. It passes anything else.
func (r *request) explain(ctx context.Context, e exception, err error) error {
	if catalog.CodeOf(err) != catalog.NotFound {
		return err
	}
	if err := r.checkMetalake(ctx); err != nil {
		return err
	}
	return e.errorf("%v", err)
}
