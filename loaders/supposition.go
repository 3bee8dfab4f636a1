package loaders

import (
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

// A Supposition is records that a view is to have in place of its own.
type Supposition map[string]any

// Suppose replaces a row that is cached by itself. nil removes it.
func Suppose[V any](s Supposition, key record.Key[V], value *V) { s[key.Text] = value }

// SupposeGlobal replaces the ids of the global policies.
func (s Supposition) SupposeGlobal(ids []catalog.ID) { s[string(record.Global)] = ids }

// Supposing returns the same revision with some records replaced, for look-ups and inheritance.
// Scans do not see them, and nothing of them reaches the cache.
func (v *View) Supposing(s Supposition) *View {
	return newView(v.fetcher.reader, supposedMemory{v.memory, s})
}

type supposedMemory struct {
	memory
	supposed Supposition
}

func (m supposedMemory) recall(key string) (any, bool) {
	if value, replaced := m.supposed[key]; replaced {
		return value, true
	}
	return m.memory.recall(key)
}
