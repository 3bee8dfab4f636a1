package resolvers

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/precept-gql/precept/graph/scalar"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
)

// Entities resolves the representations in one batch for each type. A bad one fails alone.
func (Root) Entities(ctx context.Context, representations []any) []query.Guarded {
	found := entities{make([]query.Guarded, len(representations)), make([]error, len(representations))}
	if len(representations) > catalog.MaxRepresentations {
		graphql.AddError(ctx, catalog.Errorf(catalog.LimitExceeded,
			"%d representations in one request; the limit is %d", len(representations), catalog.MaxRepresentations))
		return nil
	}
	reads := session(ctx)
	var objects keyBatch[query.ObjectKey]
	var policies keyBatch[query.PolicyKey]
	var metalakes keyBatch[string]
	for i, given := range representations {
		var r representation
		r.members, _ = given.(map[string]any)
		typename := r.text("__typename")
		switch {
		case typename == "MetadataObject":
			objects.add(i, query.ObjectKey{Metalake: r.text("metalake"), Kind: r.text("kind"), Path: r.texts("path")}, &r)
		case typename == "Policy" && r.members["id"] != nil:
			policies.add(i, query.PolicyKey{ID: new(r.text("id"))}, &r)
		case typename == "Policy":
			policies.add(i, query.PolicyKey{Metalake: r.text("metalake"), Name: r.text("name")}, &r)
		case typename == "Metalake":
			metalakes.add(i, r.text("name"), &r)
		case r.err == nil:
			r.err = catalog.Errorf(catalog.BadInput,
				"%.80q is not an entity of this subgraph; those are MetadataObject, Policy and Metalake", typename)
		}
		found.errs[i] = r.err
	}
	resolveBatch(ctx, found, objects, reads.ObjectsByKey)
	resolveBatch(ctx, found, policies, reads.PoliciesByKey)
	resolveBatch(ctx, found, metalakes, reads.MetalakesByKey)
	for i, err := range found.errs {
		if err != nil {
			addError(graphql.WithPathContext(ctx, graphql.NewPathWithIndex(i)), err)
		}
	}
	return found.values
}

type entities struct {
	values []query.Guarded
	errs   []error
}

// A keyBatch is the well-formed keys of one type, and where each stood.
type keyBatch[K any] struct {
	keys    []K
	indexes []int
}

func (b *keyBatch[K]) add(index int, key K, from *representation) {
	if from.err == nil {
		b.keys = append(b.keys, key)
		b.indexes = append(b.indexes, index)
	}
}

func resolveBatch[K, T any, P interface {
	*T
	query.Guarded
}](ctx context.Context, into entities, batch keyBatch[K], lookUp func(context.Context, []K) ([]P, []error)) {
	if batch.keys == nil {
		return
	}
	values, errs := lookUp(ctx, batch.keys)
	for j, i := range batch.indexes {
		into.errs[i] = errs[j]
		if values[j] != nil {
			into.values[i] = values[j]
		}
	}
}

// A representation reads the members of a key, and remembers what was wrong with one.
type representation struct {
	members map[string]any
	err     error
}

func (r *representation) text(name string) string {
	text, ok := scalar.Text(r.members[name])
	if !ok {
		r.err = catalog.Errorf(catalog.BadInput, "the representation needs %q, as a string", name)
	}
	return text
}

func (r *representation) texts(name string) []string {
	items, ok := r.members[name].([]any)
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i], ok = scalar.Text(item)
		if !ok {
			break
		}
	}
	if !ok {
		r.err = catalog.Errorf(catalog.BadInput, "the representation needs %q, as a list of strings", name)
	}
	return texts
}
