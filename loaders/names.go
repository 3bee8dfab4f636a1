package loaders

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
)

const (
	// maxBuckets is how many pieces of a text are looked up. More would rule out little more.
	maxBuckets = 12

	// maxUnindexed is how many revisions, and how many items, a search goes through that the index lacks.
	maxUnindexed = 2000

	idBytes = 64
)

// MayContain returns the ids of all the objects whose name, or one of whose columns', may hold a folded text.
// They are sorted, and some may not hold it or be gone. It is not ok if they are too many, or the index is far behind.
func (v *View) MayContain(ctx context.Context, text string) (ids []catalog.ID, ok bool, err error) {
	ids, ok, err = v.renamedSinceIndexed(ctx)
	if !ok {
		return nil, false, err
	}
	runs, err := v.runsWith(ctx, text)
	if err != nil {
		return nil, false, err
	}
	scratch, forget := memory.Scratch(ctx)
	defer forget()
	for run, bits := range runs {
		if !slices.ContainsFunc(bits, func(eight byte) bool { return eight != 0 }) {
			continue
		}
		objects, err := FetchAll(scratch, v, []record.Key[[]catalog.ID]{record.Renamed(run)})
		if err != nil {
			return nil, false, err
		}
		for i, id := range *objects[0] {
			if i/8 < len(bits) && bits[i/8]&(1<<(i%8)) != 0 {
				ids = append(ids, id)
			}
		}
		if len(ids) > catalog.MaxCounted {
			return nil, false, nil
		}
		forget()
	}
	slices.Sort(ids)
	return slices.Compact(ids), true, memory.Charge(ctx, len(ids)*idBytes)
}

// runsWith returns, for each run, the bits of the objects that have all the pieces of a text.
func (v *View) runsWith(ctx context.Context, text string) (map[string][]byte, error) {
	var spans []Span[[]byte]
	length := min(len(text), record.GramLength)
	pieces := len(text) - length + 1
	for start := 0; start < pieces; start += 1 + pieces/maxBuckets {
		spans = append(spans, Span[[]byte]{Prefix: record.Grams(record.BucketOf(text[start : start+length]))})
	}
	buckets, err := ScanInTurn(ctx, v, spans, 0)
	if err != nil {
		return nil, err
	}
	var shared map[string][]byte
	for _, rows := range buckets {
		next := map[string][]byte{}
		for _, row := range rows {
			bits := *row.Value
			if shared != nil {
				bits = bits[:min(len(bits), len(shared[row.Position]))]
				for i := range bits {
					bits[i] &= shared[row.Position][i]
				}
			}
			next[row.Position] = bits
		}
		shared = next
	}
	return shared, nil
}

func (v *View) renamedSinceIndexed(ctx context.Context) (ids []catalog.ID, ok bool, _ error) {
	indexed, err := v.Indexed(ctx)
	if err != nil || v.Revision-indexed > maxUnindexed {
		return nil, false, err
	}
	changes, err := v.Headers(ctx, indexed+1, v.Revision)
	items := 0
	for _, change := range changes {
		items += change.Items
	}
	if err != nil || items > maxUnindexed {
		return nil, false, err
	}
	err = v.EachItem(ctx, changes, func(_ context.Context, _ record.ItemRef, item *catalog.ChangedItem) error {
		if item.MayBringAName() {
			ids = append(ids, item.ItemID.Object())
		}
		return nil
	})
	return ids, err == nil, err
}
