package enforce

import (
	"sync"

	"github.com/maypok86/otter/v2"
)

const cachedTexts = 4096

// cached returns a function that remembers what compile made of recent texts. It does not remember errors.
func cached[T any](compile func(string) (T, error)) func(string) (T, error) {
	cache := sync.OnceValue(func() *otter.Cache[string, T] {
		return otter.Must(&otter.Options[string, T]{MaximumSize: cachedTexts})
	})
	return func(text string) (T, error) {
		if known, ok := cache().GetIfPresent(text); ok {
			return known, nil
		}
		compiled, err := compile(text)
		if err != nil {
			return compiled, err
		}
		cache().Set(text, compiled)
		return compiled, nil
	}
}
