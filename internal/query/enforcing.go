package query

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// HasEnforcingPolicy reports whether any metalake has a row filter, a mask or an access control policy.
func (s *Service) HasEnforcingPolicy(ctx context.Context) (bool, error) {
	heads, err := s.Store.Heads(ctx)
	if err != nil {
		return false, err
	}
	for _, head := range heads {
		found, err := s.hasEnforcingPolicy(ctx, head.Name)
		if err != nil || found {
			return found, err
		}
	}
	return false, nil
}

func (s *Service) hasEnforcingPolicy(ctx context.Context, metalake string) (bool, error) {
	snapshot, err := s.Store.Read(ctx, metalake)
	if err != nil {
		return false, err
	}
	defer snapshot.Close()
	policies := loaders.Span[catalog.Policy]{Prefix: record.Policies.All()}
	enforcing := func(entry loaders.Entry[catalog.Policy]) bool { return entry.Value.Enforcing() }
	for entries, err := range loaders.Chunks(ctx, loaders.Uncached(snapshot), policies, 0) {
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(entries, enforcing) {
			return true, nil
		}
	}
	return false, nil
}
