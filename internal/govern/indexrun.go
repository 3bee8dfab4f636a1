package govern

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// An indexRun gathers the rows that index some revisions.
type indexRun struct {
	snapshot store.Reader
	view     *loaders.View
	first    int64
	batch    record.Batch
}

func (r *indexRun) index(ctx context.Context, changes []*record.ChangeHeader) error {
	about := map[record.Topic][]record.ItemRef{}
	var renamed []catalog.ID
	err := r.view.EachItem(ctx, changes, func(ctx context.Context, ref record.ItemRef, item *catalog.ChangedItem) error {
		topics, err := r.view.TopicsOf(ctx, item)
		for _, topic := range topics {
			about[topic] = append(about[topic], ref)
		}
		if item.MayBringAName() {
			renamed = append(renamed, item.ItemID.Object())
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, change := range changes {
		author := record.ByAuthor(change.Author)
		about[author] = append(about[author], record.ItemRef{Revision: change.Revision})
	}
	for topic, refs := range about {
		slices.Reverse(refs)
		record.Put(&r.batch, record.AboutInRun(topic, r.first), &refs)
	}
	record.Put(&r.batch, record.Indexed(), &changes[len(changes)-1].Revision)
	return r.indexNames(ctx, distinct(renamed, itself))
}

// indexNames takes the names as they are now. A later change to one is in a later run.
func (r *indexRun) indexNames(ctx context.Context, ids []catalog.ID) error {
	var buckets [record.GramBuckets][]byte
	var objects []catalog.ID
	add := func(name string) {
		object := len(objects) - 1
		name = catalog.Fold(name)
		for start := range len(name) {
			for end := start + 1; end <= min(start+record.GramLength, len(name)); end++ {
				bits := &buckets[record.BucketOf(name[start:end])]
				*bits = append(*bits, make([]byte, object/8+1-len(*bits))...)
				(*bits)[object/8] |= 1 << (object % 8)
			}
		}
	}
	for some := range slices.Chunk(ids, 4*sweepTables) {
		// A view keeps all that it has read.
		view := loaders.Uncached(r.snapshot)
		nodes, err := view.Nodes(ctx, some)
		if err != nil {
			return err
		}
		columns, err := view.Columns(ctx, some)
		if err != nil {
			return err
		}
		for i, node := range present(nodes) {
			objects = append(objects, node.ID())
			add(node.Name)
			for _, column := range columns[i].All() {
				add(column.Name)
			}
		}
	}

	run := record.RunPosition(r.first)
	if objects != nil {
		record.Put(&r.batch, record.Renamed(run), &objects)
	}
	for bucket, bits := range buckets {
		if bits != nil {
			record.Put(&r.batch, record.GramsInRun(bucket, run), &bits)
		}
	}
	return nil
}
