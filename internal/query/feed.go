package query

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A Feed is one subscriber's place in the record of a metalake. It holds no events: each
// is read from the store when the subscriber is ready for it, so no writer waits for a reader.
// It is not safe for concurrent use.
type Feed struct {
	watcher *Watcher
	watch   *watch // nil until the feed first waits

	name      string   // folded; empty until the feed has started
	delivered position // the last revision that the subscriber has
	newest    int64    // the newest that Next has seen
}

// A position is a revision, told from those of the same number in a namesake or a restored database.
type position struct {
	metalake catalog.ID
	revision int64
	stamp    string
}

// Next returns the change after the last one that it returned, or nil if there is none yet.
// It checks the caller's right at the session's revision, so give each call a new session.
// afterRevision and afterStamp count only in the first call.
func (f *Feed) Next(ctx context.Context, s *Session, metalake string, afterRevision *int64, afterStamp *string) (*MetalakeChange, error) {
	m, err := s.Metalake(ctx, metalake)
	started := f.name != ""
	switch {
	case err != nil:
		return nil, err
	case m == nil && !started:
		return nil, catalog.Errorf(catalog.NotFound, "the metalake %q does not exist, or you may not see it", metalake)
	case m == nil || started && m.lake.view.ID != f.delivered.metalake:
		return nil, catalog.Errorf(catalog.NotFound, "the metalake %q was deleted, or you may no longer see it", metalake)
	}
	if err := Require(m, authz.Audit); err != nil {
		return nil, err
	}
	last := f.delivered.revision
	if !started {
		if err := m.checkStamp(ctx, afterRevision, afterStamp); err != nil {
			return nil, err
		}
		last = m.Revision()
		if afterRevision != nil {
			last = max(*afterRevision, 0)
		}
	}
	if last > m.Revision() {
		return nil, catalog.Errorf(catalog.Conflict,
			"%s is at revision %d, so nothing follows on from %d: %s", m, m.Revision(), last, diverged)
	}

	stamp, next, err := m.around(ctx, last)
	if err != nil {
		return nil, err
	}
	if started && stamp != f.delivered.stamp {
		return nil, catalog.Errorf(catalog.Conflict, "revision %d of %s is no longer the one that was sent: %s", last, m, diverged)
	}
	f.name = catalog.Fold(metalake)
	f.newest = m.Revision()
	if next == nil {
		f.delivered = position{metalake: m.lake.view.ID, revision: last, stamp: stamp}
		return nil, nil
	}
	f.delivered = position{metalake: m.lake.view.ID, revision: next.Revision, stamp: string(next.Receipt)}
	return m.lake.change(next), nil
}

const diverged = "the database may have been restored, or the metalake made anew; read it afresh, and follow from the revision of that read"

// around returns the stamp of a revision, which 0 lacks, and the record of the one after it, which the newest lacks.
func (m *Metalake) around(ctx context.Context, revision int64) (stamp string, next *record.ChangeHeader, err error) {
	var keys []record.Key[record.ChangeHeader]
	for r := max(revision, 1); r <= min(revision+1, m.Revision()); r++ {
		keys = append(keys, record.Change(r))
	}
	headers, err := loaders.FetchAll(ctx, m.lake.view, keys)
	if err != nil {
		return "", nil, err
	}
	for _, header := range headers {
		if header.Revision == revision {
			stamp = string(header.Receipt)
		} else {
			next = header
		}
	}
	return stamp, next, nil
}

// Wait returns nil once Next, which must have succeeded before, may have something to tell:
// a change, or why the feed is over. It fails only when ctx ends.
func (f *Feed) Wait(ctx context.Context) error {
	if f.delivered.revision < f.newest {
		return nil
	}
	if f.watch == nil {
		f.watch = f.watcher.join(f.name)
	}
	for {
		round := f.watch.round.Load()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-round.done:
			if round.found != f.delivered {
				return nil
			}
		}
	}
}

// Close gives up the feed's share in the watch on its metalake.
func (f *Feed) Close() {
	if f.watch != nil {
		f.watcher.leave(f.name, f.watch)
		f.watch = nil
	}
}
