package loaders

import (
	"errors"
	"sync"
)

// A Lazy value is loaded once, by the first field that needs it. Its zero value is ready to use.
type Lazy[T any] struct {
	once  sync.Once
	value T
	err   error
}

var errAbandoned = errors.New("the field that was loading this value panicked")

// Get calls load the first time, and returns what that call returned.
func (l *Lazy[T]) Get(load func() (T, error)) (T, error) {
	l.once.Do(func() {
		l.err = errAbandoned
		l.value, l.err = load()
	})
	return l.value, l.err
}
