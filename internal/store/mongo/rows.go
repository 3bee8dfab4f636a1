package mongo

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/store"
)

const (
	separator = "\x1f"

	// wholeBatch has the server send all that fits in one reply, which is 16 MiB.
	wholeBatch = math.MaxInt32

	// rowsPerCommand is few enough for a busy MongoDB to write within commandTimeout.
	rowsPerCommand = 25_000

	// maxFilterBytes keeps a list of ids well inside the 16 MiB of one command.
	maxFilterBytes = 8 << 20
	// elementBytes is the most that BSON adds to a string in an array.
	elementBytes = 14
)

// A rowSet is the records of one metalake. The session in a method's context says
// as of when, and its errors are the driver's own.
type rowSet struct {
	records    *mongo.Collection
	metalakeID string
	scope      string // what each _id starts with
	what       string // what a Damage calls one of them
	sealed     bool   // they have checksums
}

func (s *Store) rowsOf(metalakeID string) rowSet {
	return rowSet{
		records:    s.records,
		metalakeID: metalakeID,
		scope:      metalakeID + separator,
		what:       store.DamagedRow,
		sealed:     s.format >= store.Format,
	}
}

type recordDocument struct {
	ID    string `bson:"_id"`
	Value string `bson:"v"`
	Sum   int64  `bson:"sum"`
}

func (r rowSet) seal(rows []store.Row) []recordDocument {
	documents := make([]recordDocument, len(rows))
	for i, row := range rows {
		documents[i] = recordDocument{ID: r.scope + row.Key, Value: string(row.Value), Sum: checksum(r.metalakeID, row.Key, row.Value)}
	}
	return documents
}

func (r rowSet) get(ctx context.Context, keys []string) ([][]byte, error) {
	first := make(map[string]int, len(keys))
	distinct := make([]string, 0, len(keys))
	for i, key := range keys {
		if _, repeated := first[key]; !repeated {
			first[key] = i
			distinct = append(distinct, key)
		}
	}

	values := make([][]byte, len(keys))
	for filter := range r.filters(distinct) {
		find := func(ctx context.Context) (*mongo.Cursor, error) {
			return r.records.Find(ctx, filter, options.Find().SetBatchSize(wholeBatch))
		}
		err := r.each(ctx, find, func(row store.Row, _ bson.Raw) error {
			i, wanted := first[row.Key]
			if !wanted {
				return fmt.Errorf("%w: key %q was not asked for", errUnexpected, row.Key)
			}
			values[i] = row.Value
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for i, key := range keys {
		if first[key] != i {
			values[i] = bytes.Clone(values[first[key]])
		}
	}
	return values, nil
}

// replace deletes and inserts, which takes a fraction of the time of an upsert a row.
func (r rowSet) replace(ctx context.Context, puts []store.Row, deletes []string) error {
	keys := slices.Grow(slices.Clone(deletes), len(puts))
	for _, row := range puts {
		keys = append(keys, row.Key)
	}
	for filter := range r.filters(keys) {
		if err := deleteAll(ctx, r.records, filter); err != nil {
			return err
		}
	}
	for documents := range slices.Chunk(r.seal(puts), rowsPerCommand) {
		err := within(ctx, commandTimeout, func(ctx context.Context) error {
			_, err := r.records.InsertMany(ctx, documents)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// filters yields as few filters as will match all of keys.
func (r rowSet) filters(keys []string) iter.Seq[bson.M] {
	return func(yield func(bson.M) bool) {
		var ids []string
		size := 0
		for i, key := range keys {
			ids = append(ids, r.scope+key)
			size += len(r.scope) + len(key) + elementBytes
			if size < maxFilterBytes && len(ids) < rowsPerCommand && i < len(keys)-1 {
				continue
			}
			if !yield(bson.M{"_id": bson.M{"$in": ids}}) {
				return
			}
			ids = nil
			size = 0
		}
	}
}

// A query sends the command that opens a cursor on records.
type query func(context.Context) (*mongo.Cursor, error)

// each visits the rows of a query. Its time limit is for each reply, so a long
// scan that keeps moving is not cut short.
func (r rowSet) each(ctx context.Context, open query, visit func(store.Row, bson.Raw) error) error {
	opening, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cursor, err := open(opening)
	if err != nil {
		return err
	}
	defer closeCursor(ctx, cursor)

	for advance(ctx, cursor) {
		row, err := r.decode(cursor.Current)
		if err != nil {
			return err
		}
		if err := store.ChargeRow(ctx, len(row.Key), len(row.Value)); err != nil {
			return err
		}
		if err := visit(row, cursor.Current); err != nil {
			return err
		}
	}
	return cursor.Err()
}

func advance(ctx context.Context, cursor *mongo.Cursor) bool {
	if cursor.RemainingBatchLength() > 0 {
		return cursor.Next(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	return cursor.Next(ctx)
}

func closeCursor(ctx context.Context, cursor *mongo.Cursor) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	_ = cursor.Close(ctx) // the server ends a forgotten cursor by itself
}

// decode avoids reflection, which would take most of the time of a large scan.
func (r rowSet) decode(document bson.Raw) (store.Row, error) {
	id, _ := document.Lookup("_id").StringValueOK()
	key, inScope := strings.CutPrefix(id, r.scope)
	value, whole := unseal(r.metalakeID, key, document)
	if !r.sealed {
		whole = document.Lookup("v").Type == bson.TypeString
	}
	if !inScope || !whole {
		return store.Row{}, r.damage(key)
	}
	return store.Row{Key: key, Value: value}, nil
}

func (r rowSet) damage(key string) error {
	return &store.Damage{What: r.what, MetalakeID: r.metalakeID, Key: key}
}
