package mongo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/store"
)

// afterSeparator, put after a metalake's id, sorts just past all of its entries.
const afterSeparator = "\x20"

// AppendLog implements store.Log. It takes one command, which it repeats through
// an election for as long as MongoDB may be silent.
func (s *Store) AppendLog(ctx context.Context, entries []store.LogEntry) error {
	if err := store.CheckLog(entries); err != nil {
		return err
	}
	if err := s.requireCurrent(); err != nil {
		return err
	}
	if len(entries) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	return classify(s.insertEntries(ctx, entries))
}

func (s *Store) insertEntries(ctx context.Context, entries []store.LogEntry) error {
	documents := logDocuments(entries)
	for tries := 0; ; tries++ {
		_, err := s.log.InsertMany(ctx, documents, options.InsertMany().SetOrdered(false))
		if err == nil || onlyDuplicates(err) {
			return nil
		}
		if !isTransient(err) || s.rounds.stopped() || backOff(ctx, tries) != nil {
			return err
		}
	}
}

func (s *Store) logOf(metalakeID string) rowSet {
	log := s.rowsOf(metalakeID)
	log.what = store.DamagedEntry
	log.records = s.log
	if s.format < store.Format {
		log.records = s.oldLog
	}
	return log
}

// onlyDuplicates reports whether a majority has every document, some from an earlier insert.
func onlyDuplicates(err error) bool {
	failure, ok := errors.AsType[mongo.BulkWriteException](err)
	return ok && failure.WriteConcernError == nil && len(failure.WriteErrors) > 0 &&
		!slices.ContainsFunc(failure.WriteErrors, func(e mongo.BulkWriteError) bool { return e.Code != codeDuplicateKey })
}

// ReadLog implements store.Log. It takes two commands, as Heads does.
func (s *Store) ReadLog(ctx context.Context, metalakeID string, query store.LogQuery) ([]store.LogEntry, error) {
	if query.Filter != (store.LogFilter{}) && s.format < store.Format {
		return nil, store.ErrOldFormat
	}
	now, err := s.now(ctx)
	if err != nil {
		return nil, classify(err)
	}
	log := s.logOf(metalakeID)
	span := interval{From: log.scope, To: metalakeID + afterSeparator}
	if query.Before != "" {
		span.To = log.scope + query.Before
	}
	search, index := searchFor(query.Filter, span)
	newestFirst := options.Find().SetSort(bson.M{"_id": -1}).SetLimit(int64(max(query.Limit, 0))).SetBatchSize(wholeBatch)
	if index != nil {
		newestFirst.SetHint(index)
	}
	find := func(ctx context.Context) (*mongo.Cursor, error) { return log.records.Find(ctx, search, newestFirst) }

	var entries []store.LogEntry
	err = s.readAt(ctx, now, func(ctx context.Context) error {
		return log.each(ctx, find, func(row store.Row, _ bson.Raw) error {
			entries = append(entries, store.LogEntry{MetalakeID: metalakeID, Position: row.Key, Value: row.Value})
			return nil
		})
	})
	if err != nil {
		return nil, classify(err)
	}
	return entries, nil
}

// ExpireLog implements store.Log. It skips from each metalake's oldest entry to the
// next one's, and so needs no index on time. Replicas may run it at the same time.
func (s *Store) ExpireLog(ctx context.Context, before time.Time) error {
	if err := s.requireCurrent(); err != nil {
		return err
	}
	end := store.LogPosition(before, "")
	for from := ""; ; {
		oldest, found, err := firstID(ctx, s.log, bson.M{"_id": bson.M{"$gte": from}}, 0)
		if err != nil || !found {
			return classify(err)
		}
		metalakeID, position, ours := strings.Cut(oldest, separator)
		if !ours {
			return fmt.Errorf("%w: log entry %q is not one that Precept wrote", errUnexpected, oldest)
		}
		if position < end {
			if err := deleteInSteps(ctx, s.log, interval{From: oldest, To: metalakeID + separator + end}); err != nil {
				return classify(err)
			}
		}
		from = metalakeID + afterSeparator
	}
}
