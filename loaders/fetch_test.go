package loaders

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/precept-gql/precept/internal/store"
)

// A slowReader notes how many keys each command asks for, and holds every command until it is released.
type slowReader struct {
	store.Reader
	released chan struct{}
	mu       sync.Mutex
	commands []int
}

func (r *slowReader) Get(ctx context.Context, keys []string) ([][]byte, error) {
	r.mu.Lock()
	r.commands = append(r.commands, len(keys))
	r.mu.Unlock()
	<-r.released
	return r.Reader.Get(ctx, keys)
}

func TestSiblingFieldsShareOneCommandThroughTheDataloader(t *testing.T) {
	const fields = 20
	w := newWorld(t)
	for i := range fields {
		w.set(fmt.Sprint("user", i), fmt.Sprint("group", i))
	}
	stored := w.pin().fetcher.reader
	synctest.Test(t, func(t *testing.T) {
		reader := &slowReader{Reader: stored, released: make(chan struct{})}
		view := Uncached(reader)
		var resolving sync.WaitGroup
		for i := range fields {
			resolving.Go(func() {
				user, err := view.User(t.Context(), fmt.Sprint("user", i))
				if err != nil || fmt.Sprint(user.Groups) != fmt.Sprintf("[group%d]", i) {
					t.Errorf("field %d got %v (%v)", i, user, err)
				}
			})
		}
		synctest.Wait()
		close(reader.released)
		resolving.Wait()
		if got := fmt.Sprint(reader.commands); got != "[1 19]" {
			t.Errorf("the commands asked for %s keys; want the first field alone, and then its siblings together", got)
		}
	})
}
