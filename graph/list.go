package graph

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"golang.org/x/sync/semaphore"
)

// maxGoroutines bounds those that all responses together start for the items of their lists.
const maxGoroutines = 4096

var goroutines = semaphore.NewWeighted(maxGoroutines)

// marshalList stands in for gqlgen's own function, in the code that gqlgen writes; see generate/main.go.
//
// gqlgen starts a goroutine for each item, so that their reads can share a batch. With lists in lists
// that comes to hundreds of MiB of stacks. So when too many are running, a list's items take turns.
func marshalList(ctx context.Context, length int, _ int64, _ bool, item func(context.Context, int) graphql.Marshaler) graphql.Array {
	list := make(graphql.Array, length)
	var taken atomic.Int64
	work := func() {
		for i := int(taken.Add(1)) - 1; i < length; i = int(taken.Add(1)) - 1 {
			list[i] = marshalItem(ctx, i, item)
		}
	}
	var helpers sync.WaitGroup
	if length > 1 {
		each := goroutinesOfItem(ctx)
		for started := 1; started < length && taken.Load() < int64(length) && goroutines.TryAcquire(each); started++ {
			helpers.Go(func() {
				defer goroutines.Release(each)
				work()
			})
		}
	}
	work()
	helpers.Wait()
	return list
}

func marshalItem(ctx context.Context, index int, item func(context.Context, int) graphql.Marshaler) (written graphql.Marshaler) {
	ctx = graphql.WithFieldContext(ctx, &graphql.FieldContext{Index: &index})
	defer func() {
		value := recover()
		if value != nil {
			graphql.AddError(ctx, graphql.Recover(ctx, value))
			written = graphql.Null
		}
	}()
	return item(ctx, index)
}

// goroutinesOfItem counts an item's fields that lead to other objects, as those run side by side too.
func goroutinesOfItem(ctx context.Context) int64 {
	var count int64
	for _, field := range graphql.CollectFieldsCtx(ctx, nil) {
		if len(field.Selections) > 0 {
			count++
		}
	}
	return max(count, 1)
}
