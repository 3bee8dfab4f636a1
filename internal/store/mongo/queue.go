package mongo

import (
	"context"
	"sync"
)

// A writerQueue lets one of this process's writers at a metalake at a time, in the
// order that they came. MongoDB fails a conflicting transaction where it could wait,
// so writers left to race would each retry many times.
type writerQueue struct {
	mu    sync.Mutex
	lines map[string]*line
}

type line struct {
	turn    chan struct{} // full while a writer has its turn
	members int           // that writer, and those who wait
}

func (q *writerQueue) enter(ctx context.Context, name string) (leave func(), err error) {
	l := q.join(name)
	select {
	case l.turn <- struct{}{}:
		return func() {
			<-l.turn
			q.quit(name, l)
		}, nil
	case <-ctx.Done():
		q.quit(name, l)
		return nil, ctx.Err()
	}
}

func (q *writerQueue) join(name string) *line {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.lines == nil {
		q.lines = map[string]*line{}
	}
	l := q.lines[name]
	if l == nil {
		l = &line{turn: make(chan struct{}, 1)}
		q.lines[name] = l
	}
	l.members++
	return l
}

func (q *writerQueue) quit(name string, l *line) {
	q.mu.Lock()
	defer q.mu.Unlock()
	l.members--
	if l.members == 0 {
		delete(q.lines, name)
	}
}
