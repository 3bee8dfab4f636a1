package loaders

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/graph-gophers/dataloader/v7"

	"github.com/precept-gql/precept/internal/store"
)

// batchWait is how long a dataloader collects the fetches of sibling fields.
const batchWait = time.Millisecond

// A fetcher sends a view's reads to the store. One that comes alone goes at once, so
// a resolver that knows its whole page never waits. Those that come while another is
// under way are siblings of it, and share a command through a dataloader.
type fetcher struct {
	reader store.Reader
	gets   lane[string, []byte]
	scans  lane[store.Range, []store.Row]
}

func (f *fetcher) get(ctx context.Context, keys []string) ([][]byte, error) {
	return f.gets.fetch(ctx, keys, f.reader.Get)
}

// scan reads each range up to its own limit.
func (f *fetcher) scan(ctx context.Context, ranges []store.Range) ([][]store.Row, error) {
	return f.scans.fetch(ctx, ranges, func(ctx context.Context, ranges []store.Range) ([][]store.Row, error) {
		return f.reader.Scan(ctx, ranges, 0)
	})
}

// A command answers each of its questions, in order.
type command[Q, A any] func(context.Context, []Q) ([]A, error)

type lane[Q, A any] struct {
	busy   atomic.Int32
	once   sync.Once
	loader *dataloader.Loader[*[]Q, []A]
}

func (l *lane[Q, A]) fetch(ctx context.Context, questions []Q, send command[Q, A]) ([]A, error) {
	defer l.busy.Add(-1)
	if l.busy.Add(1) == 1 {
		return send(ctx, questions)
	}
	l.once.Do(func() {
		l.loader = dataloader.NewBatchedLoader(send.merged,
			dataloader.WithWait[*[]Q, []A](batchWait),
			dataloader.WithCache[*[]Q, []A](&dataloader.NoCache[*[]Q, []A]{}))
	})
	return l.loader.Load(ctx, &questions)()
}

// merged sends several fetches as one command.
func (send command[Q, A]) merged(ctx context.Context, fetches []*[]Q) []*dataloader.Result[[]A] {
	var questions []Q
	for _, fetch := range fetches {
		questions = append(questions, *fetch...)
	}
	answers, err := send(ctx, questions)
	results := make([]*dataloader.Result[[]A], len(fetches))
	for i, fetch := range fetches {
		results[i] = &dataloader.Result[[]A]{Error: err}
		if err == nil {
			results[i].Data = answers[:len(*fetch)]
			answers = answers[len(*fetch):]
		}
	}
	return results
}
