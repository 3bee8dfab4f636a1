// Package trino answers Trino's OPA plugin.
package trino

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/server/compat"
)

// Settings close more than the default does.
type Settings struct {
	// StrictCreate asks for the right to alter whatever is created, as Trino does not say whether it replaces something.
	StrictCreate bool
}

// Protocol returns a route for each URI that the plugin can be given.
func Protocol(s Settings) compat.Protocol {
	const prefix = "POST /engines/trino/{metalake}/"
	return compat.Protocol{Refuse: compat.RefuseEngine, Routes: map[string]compat.Handler{
		prefix + "allow":        compat.EngineRoute(s.allow),
		prefix + "batch":        compat.EngineRoute(s.batch),
		prefix + "row-filters":  compat.EngineRoute(rowFilters),
		prefix + "column-mask":  compat.EngineRoute(columnMask),
		prefix + "column-masks": compat.EngineRoute(columnMasks),
	}}
}

func (s Settings) allow(ctx context.Context, engine *query.Engine, in input) (bool, error) {
	allowed, err := s.decide(ctx, engine, in, in.Action.Resource)
	if err != nil {
		return false, err
	}
	return allowed[0], nil
}

// batch returns the indexes of the resources that are allowed, or for FilterColumns of the one table's columns.
func (s Settings) batch(ctx context.Context, engine *query.Engine, in input) ([]int, error) {
	resources, err := in.batch()
	if err != nil {
		return nil, err
	}
	ofColumns := in.Action.Operation == "FilterColumns" && len(resources) > 0
	if ofColumns && len(resources) > 1 {
		return nil, compat.Malformed("FilterColumns takes one table, but filterResources has %d", len(resources))
	}
	allowed, err := s.decide(ctx, engine, in, resources...)
	if err != nil {
		return nil, err
	}
	if ofColumns {
		allowed = slices.Repeat(allowed, len(resources[0].Table.given().Columns))
	}
	indexes := []int{}
	for i := range allowed {
		if allowed[i] {
			indexes = append(indexes, i)
		}
	}
	return indexes, nil
}

// resourcesAtOnce bounds the decisions that a large batch holds at one time.
const resourcesAtOnce = 2000

func (s Settings) decide(ctx context.Context, engine *query.Engine, in input, resources ...resource) ([]bool, error) {
	translate, known := operations[in.Action.Operation]
	if !known {
		return make([]bool, len(resources)), nil
	}
	allowed := make([]bool, 0, len(resources))
	ctx, forget := memory.Scratch(ctx)
	for some := range slices.Chunk(resources, resourcesAtOnce) {
		translated := make([]compat.Operation, len(some))
		for i, r := range some {
			var err error
			translated[i], err = translate(ctx, asked{Settings: s, engine: engine, resource: r, target: in.Action.TargetResource})
			if err != nil {
				return nil, catalog.At(err, "%s", in.Action.Operation)
			}
		}
		answers, err := compat.Decide(ctx, engine, translated...)
		if err != nil {
			return nil, err
		}
		allowed = append(allowed, answers...)
		forget()
	}
	return allowed, nil
}
