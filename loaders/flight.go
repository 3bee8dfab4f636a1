package loaders

import (
	"context"
	"time"
)

// followFor is how long a request waits for another's load before it makes its own, then and from then on.
// The other may itself be waiting for memory, and an engine must not wait behind a reader.
const followFor = time.Second

// A fetchFunc reads some keys from the store, and returns the value and the size in memory of each.
type fetchFunc[T any] func(keys []string) (values []T, sizes []int, err error)

// A flight is the load of one missing entry. All who miss that entry at the same revision wait for it.
type flight struct {
	landed <-chan struct{}
	value  any
	loaded bool // false if the load failed
}

type flightKey struct {
	cacheKey
	revision int64
}

// fetchShared fetches and remembers the keys that nobody is loading, and then waits for the others.
func fetchShared[T any](ctx context.Context, v *View, keys []string, fetch fetchFunc[T]) ([]T, error) {
	m := v.memory
	values := make([]T, len(keys))
	load := func(positions []int) error {
		if len(positions) == 0 {
			return nil
		}
		fetched, sizes, err := fetch(Each(positions, func(i int) string { return keys[i] }))
		if err != nil {
			return err
		}
		for j, i := range positions {
			values[i] = fetched[j]
			m.remember(keys[i], fetched[j], sizes[j])
		}
		return nil
	}

	followed, err := lead(m, keys, values, load)
	if err != nil || len(followed) == 0 {
		return values, err
	}
	patience, cancel := context.WithTimeout(ctx, followFor)
	defer cancel()
	if v.impatient.Load() {
		cancel()
	}
	var left []int
	for i, other := range followed {
		if other.await(patience) {
			values[i] = other.value.(T)
		} else {
			left = append(left, i)
		}
	}
	if patience.Err() != nil {
		v.impatient.Store(true)
	}
	return values, load(left)
}

// lead loads the keys that have no flight yet. It returns the flights of the others, by position.
func lead[T any](m memo, keys []string, values []T, load func(positions []int) error) (map[int]*flight, error) {
	landed := make(chan struct{})
	defer close(landed)
	flights := make([]flight, len(keys))
	followed := map[int]*flight{}
	var led []int
	for i, key := range keys {
		flights[i].landed = landed
		first := m.depart(key, &flights[i])
		if first == &flights[i] {
			led = append(led, i)
		} else {
			followed[i] = first
		}
	}
	defer func() {
		for _, i := range led {
			m.land(keys[i])
		}
	}()

	if err := load(led); err != nil {
		return nil, err
	}
	for _, i := range led {
		flights[i].value = values[i]
		flights[i].loaded = true
	}
	return followed, nil
}

func (f *flight) await(ctx context.Context) (loaded bool) {
	select {
	case <-f.landed:
		return f.loaded
	case <-ctx.Done():
		return false
	}
}
