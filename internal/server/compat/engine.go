package compat

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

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
		var body struct{ Input *I }
		err := json.Unmarshal(call.Body, &body)
		if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
			return nil, Malformed("%s cannot be a JSON %s", mistyped.Field, mistyped.Value)
		} else if err != nil || body.Input == nil {
			return nil, Malformed(`the body must be a JSON object with the member "input"`)
		}
		user, given, err := (*body.Input).Subject()
		if err != nil {
			return nil, err
		}
		session := call.Reads.Open(call.Caller)
		defer session.Close()
		engine, err := session.Engine(ctx, call.Request.PathValue("metalake"), user, given)
		if err != nil {
			return nil, err
		}
		result, err := answer(ctx, engine, *body.Input)
		return map[string]R{"result": result}, err
	}
}

// Malformed returns the error for a request that its protocol does not allow.
func Malformed(format string, args ...any) error {
	return catalog.Errorf(catalog.BadInput, format, args...)
}

// RefuseEngine words a failure so that no engine takes it for an answer: it has no result, and never status 200.
func RefuseEngine(err error, shown *catalog.Error) (status int, body any) {
	switch code := catalog.CodeOf(err); {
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

// A Check is a request, and what its verdict must be like.
type Check struct {
	query.EngineRequest
	Passes func(*query.Verdict) bool // nil for being allowed
}

// A Question is allowed if it is not denied and all its checks pass.
type Question struct {
	Denied bool
	Checks []Check
}

// Only returns a question whose answer needs no check.
func Only(allowed bool) Question { return Question{Denied: !allowed} }

// Raw passes a read that has no filter, mask or row limit.
func Raw(v *query.Verdict) bool { return v.Allowed() && !query.AccessDecision{Verdict: v}.Restricted() }

// Nameable reports whether Precept could have an object at a path. It denies everything about one that it could not.
func Nameable(path catalog.Path) bool {
	_, err := catalog.NewPath(path.Type, path.Parts)
	return err == nil
}

// NameableColumn is Nameable for the name of a column.
func NameableColumn(name string) bool { return catalog.CheckName("column", name) == nil }

func (c Check) nameable() bool {
	return Nameable(c.Path) && (c.Destination == nil || Nameable(*c.Destination)) &&
		!slices.ContainsFunc(c.Columns, func(name string) bool { return !NameableColumn(name) })
}

// Decide answers the questions in one call.
func Decide(ctx context.Context, engine *query.Engine, questions ...Question) ([]bool, error) {
	var requests []query.EngineRequest
	allowed := make([]bool, len(questions))
	for i, question := range questions {
		allowed[i] = !question.Denied
		for _, check := range question.Checks {
			allowed[i] = allowed[i] && check.nameable()
		}
		for j := 0; allowed[i] && j < len(question.Checks); j++ {
			requests = append(requests, question.Checks[j].EngineRequest)
		}
	}
	verdicts, err := engine.Decide(ctx, requests)
	if err != nil {
		return nil, err
	}
	for i, question := range questions {
		if !allowed[i] {
			continue
		}
		for j, check := range question.Checks {
			if check.Passes == nil {
				check.Passes = (*query.Verdict).Allowed
			}
			allowed[i] = allowed[i] && check.Passes(verdicts[j])
		}
		verdicts = verdicts[len(question.Checks):]
	}
	return allowed, nil
}
