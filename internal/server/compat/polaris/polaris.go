// Package polaris answers the OPA authorizer of Apache Polaris.
package polaris

import (
	"context"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/server/compat"
)

// Protocol returns the one route that the authorizer calls.
func Protocol() compat.Protocol {
	return compat.Protocol{Refuse: compat.RefuseEngine, Routes: map[string]compat.Handler{
		"POST /engines/polaris/{metalake}/allow": compat.EngineRoute(allow),
	}}
}

// input is what the authorizer sends, as far as it is used.
type input struct {
	Actor struct {
		Principal string
		Roles     []string
	}
	Action   string
	Resource struct{ Targets, Secondaries []entity }
}

func (in input) Subject() (query.AccessSubjectInput, catalog.JSON, error) {
	if in.Actor.Principal == "" || in.Action == "" {
		return query.AccessSubjectInput{}, "", compat.Malformed("the input needs actor.principal and action")
	}
	if err := catalog.CheckCount("targets", len(in.Resource.Targets)+len(in.Resource.Secondaries), catalog.MaxBatch); err != nil {
		return query.AccessSubjectInput{}, "", err
	}
	return query.AccessSubjectInput{User: in.Actor.Principal, Groups: in.Actor.Roles}, "", nil
}

type result struct {
	Allow bool `json:"allow"`
}

func allow(ctx context.Context, engine *query.Engine, in input) (result, error) {
	needs, known := actions[in.Action]
	a := &asked{engine: engine, targets: in.Resource.Targets, secondaries: in.Resource.Secondaries}
	a.Denied = !known
	for _, add := range needs {
		if err := add(a); err != nil {
			return result{}, catalog.At(err, "%s", in.Action)
		}
	}
	allowed, err := compat.Decide(ctx, engine, a.Operation)
	if err != nil {
		return result{}, err
	}
	return result{Allow: allowed[0]}, nil
}
