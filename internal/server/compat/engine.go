package compat

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
)

// An EngineInput is the member "input" of a request to an OPA endpoint.
type EngineInput interface {
	// Subject returns whom the request is about, and what conditions may read as context.
	Subject() (query.AccessSubjectInput, catalog.JSON, error)
}

// EngineRoute makes a handler of a function that answers one kind of input with the member "result".
func EngineRoute[I EngineInput, R any](answer func(context.Context, *query.Engine, I) (R, error)) Handler {
	return func(ctx context.Context, call *Call) (any, error) {
		in, err := ReadEngineInput[I](call)
		if err != nil {
			return nil, err
		}
		return AnswerEngine(ctx, call, in, answer)
	}
}

// lenient reads members as encoding/json does. That package is not used here, as it would take two fifths of a batch's time.
var lenient = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsonv1.MatchCaseSensitiveDelimiter(true),
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// ReadEngineInput decodes the body of a call.
func ReadEngineInput[I EngineInput](call *Call) (none I, _ error) {
	var body struct {
		Input *I `json:"input"`
	}
	err := json.Unmarshal(call.Body, &body, lenient)
	mistyped, isMistyped := errors.AsType[*json.SemanticError](err)
	if isMistyped && mistyped.JSONPointer != "" {
		return none, Malformed("%.200s cannot be a JSON %s", strings.Join(slices.Collect(mistyped.JSONPointer.Tokens()), "."), kindOf(mistyped.JSONKind))
	}
	if err != nil || body.Input == nil {
		return none, Malformed(`the body must be a JSON object with the member "input"`)
	}
	return *body.Input, nil
}

func kindOf(kind jsontext.Kind) string {
	return cmp.Or(map[jsontext.Kind]string{'{': "object", '[': "array", 't': "bool", 'f': "bool"}[kind], kind.String())
}

// AnswerEngine checks that the caller may ask about the input's subject, and returns the body with the answer.
func AnswerEngine[I EngineInput, R any](ctx context.Context, call *Call, in I, answer func(context.Context, *query.Engine, I) (R, error)) (any, error) {
	user, given, err := in.Subject()
	if err != nil {
		return nil, err
	}
	session := call.Reads.Open(call.Caller)
	defer session.Close()
	engine, err := session.Engine(ctx, call.Request.PathValue("metalake"), user, given)
	if err != nil {
		return nil, err
	}
	result, err := answer(ctx, engine, in)
	return map[string]R{"result": result}, err
}

// Malformed returns the error for a request that its protocol does not allow.
func Malformed(format string, args ...any) error {
	return catalog.Errorf(catalog.BadInput, format, args...)
}

// RefuseEngine words a failure so that no engine takes it for an answer: it has no result, and never status 200.
func RefuseEngine(err error, shown *catalog.Error) (status int, body any) {
	code := catalog.CodeOf(err)
	switch {
	case code == catalog.BadInput:
		status = http.StatusBadRequest
	case code == catalog.Unauthenticated:
		status = http.StatusUnauthorized
	case code == catalog.Forbidden:
		status = http.StatusForbidden
	case code == catalog.LimitExceeded:
		status = http.StatusRequestEntityTooLarge
	case shown.Code == catalog.Internal:
		status = http.StatusInternalServerError
	default:
		status = http.StatusServiceUnavailable
	}
	return status, map[string]string{"code": string(shown.Code), "message": shown.Message}
}
