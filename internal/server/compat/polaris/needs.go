package polaris

import (
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/server/compat"
)

// asked is a request, and the operation that it is turned into.
type asked struct {
	engine               *query.Engine
	targets, secondaries []entity
	compat.Operation
}

// A need adds to the operation, or says why the request is malformed.
type need func(*asked) error

// each adds a check, made like the pattern, for each entity. There must be one.
func (a *asked) each(entities []entity, what string, locate locator, pattern compat.Check) error {
	if len(entities) == 0 {
		return compat.Malformed("the input needs resource.%s", what)
	}
	for _, e := range entities {
		var err error
		pattern.Path, err = locate(e)
		if err != nil {
			return catalog.At(err, "%s", what)
		}
		parts := pattern.Path.Parts
		pattern.AnyTable = parts[len(parts)-1] == unknown && pattern.Path.Type.HasColumns()
		a.Checks = append(a.Checks, pattern)
		if pattern.Operation == authz.Read && strings.Contains(strings.Join(parts[1:max(1, len(parts)-1)], "."), ".") {
			a.Checks = append(a.Checks, asSpelled(pattern))
		}
	}
	return nil
}

// asSpelled keeps the policies of a namespace's parents, which the registry does not link to a schema that has their names with dots.
func asSpelled(read compat.Check) compat.Check {
	read.AsSpelled = true
	read.PoliciesOnly = true
	read.Unlogged = true
	return read
}

// probe is for what Polaris asks before every read with credentials.
func probe(a *asked) error {
	a.Probe = true
	return nil
}

func check(request access.Request) compat.Check { return compat.Check{Request: request} }

func onTargets(locate locator, pattern compat.Check) need {
	return func(a *asked) error { return a.each(a.targets, "targets", locate, pattern) }
}

func on(locate locator, operation authz.Action) need {
	return onTargets(locate, check(access.Request{Operation: operation}))
}

func alterSecondaries(locate locator) need {
	return func(a *asked) error {
		return a.each(a.secondaries, "secondaries", locate, check(access.Request{Operation: authz.Alter}))
	}
}

// raw is for credentials. Those for writing read too, and files know no filters or masks.
func raw(locate locator) need {
	return func(a *asked) error {
		anyName := slices.ContainsFunc(a.targets, func(e entity) bool { return e.Type != entityTypes[catalog.Table] })
		pattern := check(access.Request{Operation: authz.Read, AnyName: anyName})
		pattern.Passes = compat.Raw
		return onTargets(locate, pattern)(a)
	}
}

var (
	// A new schema may rename or drop any column.
	evolve = onTargets(table, check(access.Request{Operation: authz.Alter, AnyColumn: true}))

	// A commit that does not list its updates may remove snapshots, which a retention policy is there to stop.
	retain = onTargets(table, check(access.Request{Operation: authz.ExpireSnapshots, PoliciesOnly: true, Unlogged: true}))
)

func rename(objectType catalog.ObjectType) need {
	return func(a *asked) error {
		if len(a.secondaries) != 1 {
			return compat.Malformed("the input needs one of resource.secondaries, the destination")
		}
		destination, err := aNew(objectType)(a.secondaries[0])
		if err != nil {
			return catalog.At(err, "secondaries")
		}
		pattern := check(access.Request{Operation: authz.Rename, AnyName: a.secondaries[0].Type != entityTypes[objectType]})
		pattern.Destination = &destination
		return a.each(a.targets, "targets", the(objectType), pattern)
	}
}

// createCatalog allows for Polaris leaving out the root.
func createCatalog(a *asked) error {
	if len(a.targets) == 0 {
		a.targets = []entity{{Type: "ROOT"}}
	}
	return on(aNew(catalog.Catalog), authz.Create)(a)
}

func administrator(a *asked) error {
	a.Denied = a.Denied || !a.engine.Administers()
	return nil
}

func oneselfOrAdministrator(a *asked) error {
	if len(a.targets) == 1 && a.targets[0].Type == "PRINCIPAL" && a.targets[0].Name == a.engine.User() {
		return nil
	}
	return administrator(a)
}
