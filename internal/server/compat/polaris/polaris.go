// Package polaris answers the OPA authorizer of Apache Polaris.
package polaris

import (
	"context"
	"encoding/json"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/server/compat"
)

// Settings close more than the default does.
type Settings struct {
	IgnoreRoles bool              // only stored groups count, as a client chooses which of its roles Polaris sends
	Realms      map[string]string // by metalake, the only realm that may use it
}

// Protocol returns the one route that the authorizer calls.
func Protocol(s Settings) compat.Protocol {
	return compat.Protocol{Refuse: compat.RefuseEngine, Routes: map[string]compat.Handler{
		"POST /engines/polaris/{metalake}/allow": s.serve,
	}}
}

func (s Settings) serve(ctx context.Context, call *compat.Call) (any, error) {
	in, err := compat.ReadEngineInput[input](call)
	if err != nil {
		return nil, err
	}
	if s.IgnoreRoles {
		in.Actor.Roles = nil
	}
	return compat.AnswerEngine(ctx, call, in, func(ctx context.Context, engine *query.Engine, in input) (result, error) {
		if !s.admits(call.Request.PathValue("metalake"), in.Context) {
			return result{}, nil
		}
		return allow(ctx, engine, in)
	})
}

func (s Settings) admits(metalake string, given catalog.JSON) bool {
	var sent struct{ Realm string }
	_ = json.Unmarshal([]byte(given), &sent) // a context of another shape names no realm
	for name, realm := range s.Realms {
		if catalog.Fold(name) == catalog.Fold(metalake) && (sent.Realm == "" || sent.Realm != realm) {
			return false
		}
	}
	return true
}

// input is what the authorizer sends, as far as it is used.
type input struct {
	Actor struct {
		Principal string
		Roles     []string
	}
	Action   string
	Context  catalog.JSON
	Resource struct{ Targets, Secondaries []entity }
}

func (in input) Subject() (query.AccessSubjectInput, catalog.JSON, error) {
	if in.Actor.Principal == "" || in.Action == "" {
		return query.AccessSubjectInput{}, "", compat.Malformed("the input needs actor.principal and action")
	}
	if err := catalog.CheckCount("targets", len(in.Resource.Targets)+len(in.Resource.Secondaries), catalog.MaxBatch); err != nil {
		return query.AccessSubjectInput{}, "", err
	}
	return query.AccessSubjectInput{User: in.Actor.Principal, Groups: in.Actor.Roles}, in.Context, nil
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
