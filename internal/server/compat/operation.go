package compat

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
)

// A Check is a request, and what its decision must be like.
type Check struct {
	access.Request
	Passes func(*access.Decision) bool // nil for being allowed
}

// An Operation is one thing that an engine wants to do, in Precept's terms. It is allowed
// if it is not denied outright and all its checks pass.
type Operation struct {
	Denied bool
	Checks []Check

	// Probe says that the engine only tries it, and asks for less if it is denied. Then nothing is logged.
	Probe bool
}

// Only returns an operation whose answer needs no check.
func Only(allowed bool) Operation { return Operation{Denied: !allowed} }

// Raw passes a read that has no filter, mask or row limit.
func Raw(d *access.Decision) bool { return d.Allowed() && !d.Restricted() }

// Nameable reports whether Precept could have an object at a path. It denies everything about one that it could not.
func Nameable(path catalog.Path) bool {
	_, err := catalog.NewPath(path.Type, path.Parts)
	return err == nil
}

// NameableColumn is Nameable for the name of a column.
func NameableColumn(name string) bool { return catalog.CheckName("column", name) == nil }

func (c Check) unnameable() bool {
	if !Nameable(c.Path) || c.Destination != nil && !Nameable(*c.Destination) {
		return true
	}
	return slices.ContainsFunc(c.Columns, func(name string) bool { return !NameableColumn(name) })
}

func (c Check) passes(d *access.Decision) bool {
	if c.Passes == nil {
		return d.Allowed()
	}
	return c.Passes(d)
}

// Decide reports for each operation whether it is allowed. It asks about them all in one call.
func Decide(ctx context.Context, engine *query.Engine, operations ...Operation) ([]bool, error) {
	requests := make([]access.Request, 0, len(operations))
	allowed := make([]bool, len(operations))
	for i, operation := range operations {
		if operation.Denied || slices.ContainsFunc(operation.Checks, Check.unnameable) {
			continue
		}
		allowed[i] = true
		for _, check := range operation.Checks {
			requests = append(requests, check.Request)
		}
	}
	decisions, err := engine.Try(ctx, requests)
	if err != nil {
		return nil, err
	}
	logged := make([]*access.Decision, 0, len(decisions))
	for i, operation := range operations {
		if !allowed[i] {
			continue
		}
		for j, check := range operation.Checks {
			allowed[i] = allowed[i] && check.passes(decisions[j])
		}
		if allowed[i] || !operation.Probe {
			logged = append(logged, decisions[:len(operation.Checks)]...)
		}
		decisions = decisions[len(operation.Checks):]
	}
	return allowed, engine.Record(ctx, logged)
}
