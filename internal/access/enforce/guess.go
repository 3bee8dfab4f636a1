package enforce

import (
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// A Guess says how to settle a test that reads what only a real request would bring: an attribute that
// the subject lacks, the context, or the time of day. A review makes both guesses, and so learns whether
// an answer hangs on such a thing. A decision that is enforced never guesses.
type Guess int

// The guesses.
const (
	NoGuess     Guess = iota
	GuessOpen         // whatever shows more
	GuessClosed       // whatever shows less
)

// settle runs a test, and guesses if it read something that is not known. opens says whether passing it shows more.
func (e *evaluation) settle(opens bool, test func() (bool, error)) (bool, error) {
	e.unknown = false
	passes, err := test()
	if e.Guess == NoGuess || !e.unknown {
		return passes, err
	}
	return opens == (e.Guess == GuessOpen), nil
}

// knowsPlaceholder reports whether no token could add to what a placeholder stands for.
func (s *Subject) knowsPlaceholder(name string) bool {
	return !s.Anonymous && len(s.placeholderValues(name)) > 0
}

// watchedAttributes are user.attributes in a condition. They note a look for one that is not there.
type watchedAttributes struct {
	traits.Mapper
	unknown *bool
}

func (w watchedAttributes) Find(key ref.Val) (ref.Val, bool) {
	value, found := w.Mapper.Find(key)
	*w.unknown = *w.unknown || !found
	return value, found
}

func (w watchedAttributes) Contains(key ref.Val) ref.Val {
	_, found := w.Find(key)
	return types.Bool(found)
}

func (w watchedAttributes) Get(key ref.Val) ref.Val {
	w.Find(key)
	return w.Mapper.Get(key)
}

func (w watchedAttributes) Iterator() traits.Iterator {
	*w.unknown = true
	return w.Mapper.Iterator()
}

func (w watchedAttributes) Size() ref.Val {
	*w.unknown = true
	return w.Mapper.Size()
}
