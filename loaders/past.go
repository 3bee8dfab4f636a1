package loaders

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

// A moment is what a question about the past needs of a change record.
type moment struct {
	time     time.Time
	stamp    string
	keptPast bool
}

// At returns a view of the revision that was current at a time. It lasts as long as this view does, and uses a cache of its own.
func (v *View) At(ctx context.Context, when, now time.Time) (*View, error) {
	revision, err := v.RevisionAt(ctx, when)
	if err != nil {
		return nil, err
	}
	// Store format 1 kept nothing of what it overwrote, so history starts with its last revision.
	earliest, err := v.lastRevision(ctx, func(m moment) bool { return !m.keptPast })
	if err != nil {
		return nil, err
	}
	earliest = max(earliest, 1)
	if revision >= earliest && !when.After(now) {
		return v.AtRevision(ctx, revision)
	}
	start, err := v.momentOf(ctx, earliest)
	if err != nil {
		return nil, err
	}
	return nil, catalog.Errorf(catalog.BadInput, "%s is outside the history of this metalake; ask about a time from %s to %s",
		catalog.FormatTime(when), catalog.FormatTime(start.time), catalog.FormatTime(now))
}

// RevisionAt returns the last revision that was made by a time, or 0.
func (v *View) RevisionAt(ctx context.Context, when time.Time) (int64, error) {
	return v.lastRevision(ctx, func(m moment) bool { return !m.time.After(when) })
}

// AtRevision is At for a revision that is known to be within the history.
func (v *View) AtRevision(ctx context.Context, revision int64) (*View, error) {
	if revision == v.Revision {
		return v, nil
	}
	then, err := v.momentOf(ctx, revision)
	if err != nil {
		return nil, err
	}
	reader := record.ReaderOfPast(v.fetcher.reader, revision, then.stamp)
	past := v.memory.(*sharedMemory).cache.past
	fixed, _ := past.histories.SetIfAbsent(then.stamp, newHistory(past.epochs.Add(1), reader.Head()))
	return newView(reader, &sharedMemory{cache: past, changes: fixed, head: reader.Head()}), nil
}

// lastRevision returns the last revision that passes a test which all those before it pass, or 0.
// It tries the same revisions however far the metalake has moved on, so most are remembered.
func (v *View) lastRevision(ctx context.Context, passes func(moment) bool) (int64, error) {
	var last int64
	for stride := int64(1) << bits.Len64(uint64(v.Revision)); stride > 0; stride /= 2 {
		if last+stride > v.Revision {
			continue
		}
		tried, err := v.momentOf(ctx, last+stride)
		if err != nil {
			return 0, err
		}
		if passes(tried) {
			last += stride
		}
	}
	return last, nil
}

func (v *View) momentOf(ctx context.Context, revision int64) (moment, error) {
	shared, isShared := v.memory.(*sharedMemory)
	if !isShared || shared.cache.past == nil {
		return moment{}, errors.New("only a view of the present leads to the past")
	}
	// An epoch ends with a restore, after which a number may stand for another revision.
	key := momentKey{shared.changes.epoch, revision}
	known, found := shared.cache.moments.GetIfPresent(key)
	if found {
		return known, nil
	}
	headers, err := Fetch(ctx, v, []record.Key[record.ChangeHeader]{record.Change(revision)})
	if err != nil {
		return moment{}, err
	}
	if headers[0] == nil {
		return moment{}, fmt.Errorf("the change record of revision %d is missing", revision)
	}
	read := moment{time: headers[0].Time, stamp: string(headers[0].Receipt), keptPast: headers[0].KeptPast}
	shared.cache.moments.Set(key, read)
	return read, nil
}

type momentKey struct {
	epoch    uint64
	revision int64
}
