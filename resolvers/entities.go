package resolvers

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/graph/scalar"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/schema"
)

// Entities resolves the representations in one batch for each type. A bad one fails alone.
func (Root) Entities(ctx context.Context, representations []any) []query.Guarded {
	found := entities{make([]query.Guarded, len(representations)), make([]error, len(representations))}
	reads := session(ctx)
	prefix := graph.NamesOf(ctx).Prefix
	var objects keyBatch[query.ObjectKey]
	var policies keyBatch[query.PolicyKey]
	var metalakes keyBatch[string]
	var objectIDs, tags, roles keyBatch[query.NamedKey]
	for i, members := range representations {
		var r representation
		r.members, _ = members.(map[string]any)
		given := r.text("__typename")
		typename := prefix.PlainType(given)
		switch {
		case r.err != nil:
		case prefix.Type(typename) != given:
			r.err = notAnEntity(prefix, given)
		case typename == "MetadataObject" && r.members["id"] != nil && r.members["path"] == nil:
			objectIDs.add(i, query.NamedKey{Metalake: r.text("metalake"), Name: r.text("id")}, &r)
		case typename == "MetadataTag":
			tags.add(i, query.NamedKey{Metalake: r.text("metalake"), Name: r.text("name")}, &r)
		case typename == "MetalakeRole":
			roles.add(i, query.NamedKey{Metalake: r.text("metalake"), Name: r.text("name")}, &r)
		case typename == "MetadataObject":
			objects.add(i, query.ObjectKey{Metalake: r.text("metalake"), Kind: r.text("kind"), Path: r.texts("path")}, &r)
		case typename == "Policy" && r.members["id"] != nil:
			policies.add(i, query.PolicyKey{ID: new(r.text("id"))}, &r)
		case typename == "Policy":
			policies.add(i, query.PolicyKey{Metalake: r.text("metalake"), Name: r.text("name")}, &r)
		case typename == "Metalake":
			metalakes.add(i, r.text("name"), &r)
		default:
			r.err = notAnEntity(prefix, given)
		}
		found.errs[i] = r.err
	}
	resolveBatch(ctx, found, objects, reads.ObjectsByKey)
	resolveBatch(ctx, found, objectIDs, reads.ObjectsByID)
	resolveBatch(ctx, found, tags, reads.TagsByKey)
	resolveBatch(ctx, found, roles, reads.RolesByKey)
	resolveBatch(ctx, found, policies, reads.PoliciesByKey)
	resolveBatch(ctx, found, metalakes, reads.MetalakesByKey)
	for i, err := range found.errs {
		if err != nil {
			addError(graphql.WithPathContext(ctx, graphql.NewPathWithIndex(i)), err)
		}
	}
	return found.values
}

func notAnEntity(prefix schema.Prefix, typename string) error {
	return catalog.Errorf(catalog.BadInput,
		"%.80q is not an entity of this subgraph; those are %[2]sMetadataObject, %[2]sPolicy, %[2]sMetalake, %[2]sMetadataTag and %[2]sMetalakeRole",
		typename, prefix)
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
