// Package compat is what the packages for other systems' protocols share. They only translate,
// onto the calls that resolvers make: they hold no rule and touch no store.
package compat

import (
	"context"
	"net/http"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

// A Protocol is the routes of one system, and how it words a failure.
type Protocol struct {
	Routes map[string]Handler // by the pattern of an http.ServeMux

	// Refuse returns the status and JSON body for a failure. shown is what the caller may read of err.
	Refuse func(err error, shown *catalog.Error) (status int, body any)
}

// A Handler returns the JSON body of an answer with status 200.
type Handler func(context.Context, *Call) (body any, err error)

// A Call is a request from an authenticated caller.
type Call struct {
	Request *http.Request
	Body    []byte // whole, and valid UTF-8
	Caller  *catalog.Caller
	Reads   *query.Service
	Writes  *govern.Service
}
