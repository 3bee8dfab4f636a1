package query

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// An ObjectKey is how another subgraph refers to an object.
type ObjectKey struct {
	Metalake, Kind string
	Path           []string
}

// A PolicyKey refers to a policy by ID if that is set, and otherwise by name.
type PolicyKey struct {
	ID             *string
	Metalake, Name string
}

// ObjectsByKey returns an object, or an error, for each key. The keys of one metalake share their batches.
func (s *Session) ObjectsByKey(ctx context.Context, keys []ObjectKey) ([]*Object, []error) {
	return byMetalake(ctx, s, keys, func(key ObjectKey) (string, catalog.Path, error) {
		objectType, err := catalog.ParseObjectType(key.Kind)
		if err != nil {
			return "", catalog.Path{}, err
		}
		if err := catalog.CheckName("metalake", key.Metalake); err != nil {
			return "", catalog.Path{}, err
		}
		path, err := catalog.NewPath(objectType, key.Path)
		return catalog.Fold(key.Metalake), path, err
	}, (*lake).objectsByPath)
}

// MetalakesByKey returns a metalake, or an error, for each name.
func (s *Session) MetalakesByKey(ctx context.Context, names []string) ([]*Metalake, []error) {
	return byMetalake(ctx, s, names, func(name string) (string, string, error) {
		return catalog.Fold(name), name, catalog.CheckName("metalake", name)
	}, func(l *lake, _ context.Context, names []string) ([]*Metalake, error) {
		return slices.Repeat([]*Metalake{l.metalake()}, len(names)), nil
	})
}

// A policyLookup is an id, or else a name.
type policyLookup struct {
	id   catalog.ID
	name string
}

// PoliciesByKey returns a policy, or an error, for each key. An id that Precept never gave out is just missing.
func (s *Session) PoliciesByKey(ctx context.Context, keys []PolicyKey) ([]*Policy, []error) {
	return byMetalake(ctx, s, keys, func(key PolicyKey) (string, policyLookup, error) {
		if key.ID == nil {
			if err := catalog.CheckName("metalake", key.Metalake); err != nil {
				return "", policyLookup{}, err
			}
			return catalog.Fold(key.Metalake), policyLookup{name: key.Name}, catalog.CheckName("policy", key.Name)
		}
		if metalake, id, ok := catalog.ParsePolicyKey(*key.ID); ok {
			return metalake, policyLookup{id: id}, nil
		}
		return "", policyLookup{}, nil
	}, (*lake).lookUpPolicies)
}

func (l *lake) lookUpPolicies(ctx context.Context, lookups []policyLookup) ([]*Policy, error) {
	var names []record.Key[catalog.ID]
	for _, lookup := range lookups {
		if lookup.id == "" {
			names = append(names, record.Policies.Name(lookup.name))
		}
	}
	named, err := loaders.Load(ctx, l.view, names)
	if err != nil {
		return nil, err
	}
	return l.policiesByID(ctx, loaders.Each(lookups, func(lookup policyLookup) catalog.ID {
		if lookup.id == "" {
			if named[0] != nil {
				lookup.id = *named[0]
			}
			named = named[1:]
		}
		return lookup.id
	}))
}

// byMetalake looks keys up a metalake at a time. parse gives a key's folded metalake
// name, or "" if it cannot exist. A key that fails, fails alone.
func byMetalake[K, L, T any](ctx context.Context, s *Session, keys []K,
	parse func(K) (string, L, error), lookUp func(*lake, context.Context, []L) ([]*T, error),
) ([]*T, []error) {
	results := make([]*T, len(keys))
	errs := make([]error, len(keys))
	lookups := make([]L, len(keys))
	groups := map[string][]int{}
	for i, key := range keys {
		var metalake string
		metalake, lookups[i], errs[i] = parse(key)
		if errs[i] == nil && metalake != "" {
			groups[metalake] = append(groups[metalake], i)
		}
	}
	for metalake, indexes := range groups {
		var found []*T
		l, err := s.pinned(ctx, metalake)
		if l != nil {
			found, err = lookUp(l, ctx, loaders.Each(indexes, func(i int) L { return lookups[i] }))
		}
		for j, i := range indexes {
			errs[i] = err
			if err == nil && l != nil {
				results[i] = found[j]
			}
		}
	}
	return results, errs
}

// A NamedKey refers to something in a metalake by its name, or by its id.
type NamedKey struct{ Metalake, Name string }

func (key NamedKey) parse() (string, string, error) {
	return catalog.Fold(key.Metalake), key.Name, catalog.CheckName("metalake", key.Metalake)
}

func (key NamedKey) parseName() (string, string, error) {
	if err := catalog.CheckName("tag's or role's", key.Name); err != nil {
		return "", "", err
	}
	return key.parse()
}

// ObjectsByID returns a registered object, or an error, for each key.
func (s *Session) ObjectsByID(ctx context.Context, keys []NamedKey) ([]*Object, []error) {
	return byMetalake(ctx, s, keys, NamedKey.parse, func(l *lake, ctx context.Context, ids []string) ([]*Object, error) {
		return l.objectsByID(ctx, loaders.Each(ids, func(id string) catalog.ID { return catalog.ID(id) }))
	})
}

// TagsByKey returns a tag, or an error, for each key.
func (s *Session) TagsByKey(ctx context.Context, keys []NamedKey) ([]*Tag, []error) {
	return byMetalake(ctx, s, keys, NamedKey.parseName, func(l *lake, ctx context.Context, names []string) ([]*Tag, error) {
		tags, err := loaders.ByName(ctx, l.view, record.Tags, names...)
		return loaders.Each(tags, l.tag), err
	})
}

// RolesByKey returns a role, or an error, for each key.
func (s *Session) RolesByKey(ctx context.Context, keys []NamedKey) ([]*Role, []error) {
	return byMetalake(ctx, s, keys, NamedKey.parseName, func(l *lake, ctx context.Context, names []string) ([]*Role, error) {
		roles, err := loaders.ByName(ctx, l.view, record.Roles, names...)
		return loaders.Each(roles, l.role), err
	})
}
