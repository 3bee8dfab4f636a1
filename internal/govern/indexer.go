package govern

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

const (
	// A run is indexed once this many revisions, or items, wait. Readers go through fewer themselves.
	indexedRevisions = 128
	indexedItems     = 256

	// A run has about this many items at most, which bounds its memory and how long it keeps writers waiting.
	runItems = 2000

	// indexDelay lets a burst of writes end first, which then makes fewer runs.
	indexDelay = 2 * time.Second
)

// An Indexer keeps the indexes that are worked out from the change records; see record.Indexed. It makes no revisions.
// It works a run out from a snapshot, and stores it unless another replica was faster.
type Indexer struct {
	store store.Store
	chore
}

// NewIndexer returns an indexer, which does nothing until it is run.
func NewIndexer(s store.Store) *Indexer { return &Indexer{s, newChore()} }

// Committed tells the indexer of a revision with some items.
func (x *Indexer) Committed(revision int64, items int) {
	if revision%indexedRevisions == 0 || items >= indexedItems/8 {
		x.Nudge()
	}
}

// Run indexes until ctx ends.
func (x *Indexer) Run(ctx context.Context, log *slog.Logger) {
	x.repeat(ctx, log, indexDelay, "indexing the changes failed, and will be tried again", x.Index)
}

// Index stores every run that is due.
func (x *Indexer) Index(ctx context.Context) error {
	heads, err := x.store.Heads(ctx)
	if err != nil {
		return err
	}
	var errs []error
	for _, head := range heads {
		errs = append(errs, inRounds(ctx, head.Name, x.round))
	}
	return errors.Join(errs...)
}

func (x *Indexer) round(ctx context.Context, metalake string) (stored bool, _ error) {
	run, err := x.nextRun(ctx, metalake)
	if run == nil {
		return false, err
	}
	err = x.store.Write(ctx, metalake, func(reader store.Reader) (*store.Commit, error) {
		stored = false
		view := loaders.Uncached(reader)
		indexed, err := view.Indexed(ctx)
		if err != nil || view.ID != run.view.ID || indexed != run.first-1 {
			return nil, err
		}
		// After a restore, the revision of that number may be another.
		same, err := loaders.Fetch(ctx, view, []record.Key[record.ChangeHeader]{record.Change(run.view.Revision)})
		if err != nil || same[0] == nil || string(same[0].Receipt) != run.view.Stamp && run.view.Stamp != "" {
			return nil, err
		}
		stored = true
		return run.batch.Housekeeping(reader.Head())
	})
	return stored && err == nil, err
}

// nextRun returns nil if none is due.
func (x *Indexer) nextRun(ctx context.Context, metalake string) (*indexRun, error) {
	snapshot, err := x.store.Read(ctx, metalake)
	if errors.Is(err, store.ErrNoMetalake) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	view := loaders.Uncached(snapshot)
	indexed, err := view.Indexed(ctx)
	if err != nil {
		return nil, err
	}
	var changes []*record.ChangeHeader
	items := 0
	for next := indexed + 1; next <= view.Revision && items < runItems; next += 16 {
		some, err := view.Headers(ctx, next, min(next+15, view.Revision))
		if err != nil {
			return nil, err
		}
		for _, change := range some {
			if items < runItems {
				changes = append(changes, change)
				items += change.Items
			}
		}
	}
	if len(changes) < indexedRevisions && items < indexedItems {
		return nil, nil
	}
	run := &indexRun{snapshot: snapshot, view: view, first: indexed + 1}
	if err := run.index(ctx, changes); err != nil {
		return nil, err
	}
	return run, nil
}
