// Package loaders reads the records of one revision of a metalake, in batches and
// through a cache. It knows nothing of permissions.
//
// What it returns is shared between requests and must not be changed.
package loaders

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/record"
)

// A View reads one revision of a metalake for one request. It answers from its memory where it can, and fetches
// the rest from the store in batches. Whatever is written meanwhile, it keeps to its revision. It is safe for
// concurrent use.
type View struct {
	ID       catalog.ID // of the metalake
	Revision int64
	Stamp    string

	fetcher fetcher
	memory  memo
	path    pathGrants

	impatient atomic.Bool // see followFor
}

// Load returns the value for each key, nil where there is none. It is for the rows
// that package record caches by themselves, and takes one command at most.
func Load[V any](ctx context.Context, v *View, keys []record.Key[V]) ([]*V, error) {
	key := func(i int) string { return keys[i].Text }
	values, err := recallOrFetch(ctx, v, len(keys), key, func(missing []string) ([]*V, []int, error) {
		return fetchRows[V](ctx, v, missing)
	})
	if err != nil {
		return nil, err
	}
	return values, loadGrantsFor(ctx, v, values)
}

// LoadOne is Load for one key.
func LoadOne[V any](ctx context.Context, v *View, key record.Key[V]) (*V, error) {
	if value, known := v.memory.recall(key.Text); known {
		v.memory.count(1, 0)
		return value.(*V), loadGrantsFor(ctx, v, []*V{value.(*V)})
	}
	values, err := Load(ctx, v, []record.Key[V]{key})
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// Fetch is Load without the cache, for any row.
func Fetch[V any](ctx context.Context, v *View, keys []record.Key[V]) ([]*V, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	values, _, err := fetchRows[V](ctx, v, Each(keys, func(key record.Key[V]) string { return key.Text }))
	return values, err
}

func fetchRows[V any](ctx context.Context, v *View, keys []string) (values []*V, sizes []int, err error) {
	texts, err := v.fetcher.get(ctx, keys)
	if err != nil {
		return nil, nil, err
	}
	values = make([]*V, len(keys))
	sizes = make([]int, len(keys))
	for i, text := range texts {
		values[i], err = record.Decode[V](text)
		if err != nil {
			return nil, nil, err
		}
		sizes[i] = decodedBytes(text)
	}
	return values, sizes, nil
}

// loadGroups returns what build makes of the rows under each prefix, up to a limit for each
// unless that is 0. It is for the rows that package record caches together.
func loadGroups[V, G any](ctx context.Context, v *View, prefixes []record.Prefix[V], limit int, build func([]Entry[V]) G) ([]G, error) {
	key := func(i int) string { return string(prefixes[i]) }
	return recallOrFetch(ctx, v, len(prefixes), key, func(missing []string) ([]G, []int, error) {
		ranges := Each(missing, func(prefix string) store.Range { return store.Range{Prefix: prefix, Limit: limit} })
		found, err := v.fetcher.scan(ctx, ranges)
		if err != nil {
			return nil, nil, err
		}
		groups := make([]G, len(missing))
		sizes := make([]int, len(missing))
		for i, rows := range found {
			entries, err := decodeEntries[V](missing[i], rows)
			if err != nil {
				return nil, nil, err
			}
			groups[i] = build(entries)
			for _, row := range rows {
				sizes[i] += decodedBytes(row.Value)
			}
		}
		return groups, sizes, nil
	})
}

// Derive returns what build makes of many rows. Requests share it, by its name, until the next write to the metalake.
func Derive[T any](ctx context.Context, v *View, name string, build func() (value T, bytes int, err error)) (T, error) {
	if _, shared := v.memory.(*sharedMemory); !shared {
		value, _, err := build()
		return value, err
	}
	key := func(int) string { return fmt.Sprintf("%s at %d", name, v.Revision) }
	values, err := recallOrFetch(ctx, v, 1, key, func([]string) ([]T, []int, error) {
		value, size, err := build()
		return []T{value}, []int{size}, err
	})
	if err != nil {
		return *new(T), err
	}
	return values[0], nil
}

// recallOrFetch answers n keys from memory, and fetches the distinct ones that it lacks in one go.
func recallOrFetch[T any](ctx context.Context, v *View, n int, key func(int) string, fetch fetchFunc[T]) ([]T, error) {
	values := make([]T, n)
	var missing []string
	var wanted map[string][]int
	for i := range n {
		text := key(i)
		if value, known := v.memory.recall(text); known {
			values[i] = value.(T)
			continue
		}
		if wanted == nil {
			wanted = map[string][]int{}
		}
		wanted[text] = append(wanted[text], i)
		if len(wanted[text]) == 1 {
			missing = append(missing, text)
		}
	}
	v.memory.count(n-len(missing), len(missing))
	if missing == nil {
		return values, nil
	}
	// Even a row that does not exist takes a flight and an entry.
	if err := memory.Charge(ctx, len(missing)*entryOverhead); err != nil {
		return nil, err
	}
	fetched, err := fetchShared(ctx, v, missing, fetch)
	if err != nil {
		return nil, err
	}
	for j, text := range missing {
		for _, i := range wanted[text] {
			values[i] = fetched[j]
		}
	}
	return values, nil
}

// Each returns what f makes of each item.
func Each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
