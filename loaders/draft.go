package loaders

import (
	"maps"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/record"
)

// A Draft is a view with changes on top that are stored nowhere. What they did not touch still
// comes from the cache, and nothing of them reaches the cache. Its revision stays the view's.
type Draft struct {
	*View
	overlay *store.Overlay
	changed *draftMemory
}

// Draft returns a draft without changes.
func (v *View) Draft() *Draft {
	overlay := store.NewOverlay(v.fetcher.reader)
	changed := &draftMemory{memo: v.memory, touched: map[record.Fingerprint]struct{}{}}
	return &Draft{View: newView(overlay, changed), overlay: overlay, changed: changed}
}

// Head returns the head of the view below the draft.
func (d *Draft) Head() store.Head { return d.overlay.Head() }

// Apply adds the commit that a batch gave. Nothing may be reading the draft.
func (d *Draft) Apply(batch *record.Batch, commit *store.Commit) {
	d.overlay.Apply(commit)
	maps.Copy(d.changed.touched, batch.Touched())
	for key := range d.changed.private.values.Range {
		if _, outdated := batch.Touched()[record.FingerprintOf(key.(string))]; outdated {
			d.changed.private.values.Delete(key)
		}
	}
}

// draftMemory keeps what a draft has touched to itself, and leaves the rest to the memory of its view.
type draftMemory struct {
	memo
	touched map[record.Fingerprint]struct{}
	private privateMemory
}

func (m *draftMemory) memoryFor(key string) memo {
	if _, touched := m.touched[record.FingerprintOf(key)]; touched {
		return &m.private
	}
	return m.memo
}

func (m *draftMemory) recall(key string) (any, bool) { return m.memoryFor(key).recall(key) }

func (m *draftMemory) remember(key string, value any, size int) {
	m.memoryFor(key).remember(key, value, size)
}

func (m *draftMemory) depart(key string, offered *flight) *flight {
	return m.memoryFor(key).depart(key, offered)
}

func (m *draftMemory) land(key string) { m.memoryFor(key).land(key) }
