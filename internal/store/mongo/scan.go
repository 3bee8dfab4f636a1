package mongo

import (
	"context"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/store"
)

const (
	rangesPerCommand = 128

	// rangeField holds the position of the range that a row was found for.
	rangeField = "r"
)

var errEnough = errors.New("the range has all the bytes that it asked for")

// A plan takes one or more ranges off the front, and returns a query for them that
// gives at most limit rows. When it takes several, each row has a rangeField.
type plan func(rows rowSet, ranges []store.Range, limit int) (taken int, q query)

func (r rowSet) scan(ctx context.Context, ranges []store.Range, limit int, next plan) ([][]store.Row, error) {
	found := make([][]store.Row, len(ranges))
	total := 0
	for start := 0; start < len(ranges) && (limit <= 0 || total < limit); {
		end := min(start+rangesPerCommand, len(ranges))
		taken, q := next(r, ranges[start:end], max(0, limit-total))
		count, err := r.collect(ctx, q, found[start:start+taken], ranges[start].Bytes)
		if err != nil {
			return nil, err
		}
		start += taken
		total += count
	}
	return found, nil
}

// collect checks the order of the rows. MongoDB keeps it without promising to,
// and if it did not, a limit would drop the wrong rows.
func (r rowSet) collect(ctx context.Context, q query, into [][]store.Row, enoughBytes int) (count int, err error) {
	current := 0
	size := 0
	err = r.each(ctx, q, func(row store.Row, document bson.Raw) error {
		position, tagged := document.Lookup(rangeField).AsInt64OK()
		i := int(position)
		if (!tagged && len(into) > 1) || i < current || i >= len(into) ||
			(len(into[i]) > 0 && into[i][len(into[i])-1].Key >= row.Key) {
			return fmt.Errorf("%w: key %q came out of order", errUnexpected, row.Key)
		}
		current = i
		into[i] = append(into[i], row)
		count++
		size += len(row.Value)
		if enoughBytes > 0 && size >= enoughBytes && len(into) == 1 {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return count, err
}

func (r rowSet) findRange(span store.Range, limit int) query {
	if limit == 0 || (span.Limit > 0 && span.Limit < limit) {
		limit = max(0, span.Limit)
	}
	return func(ctx context.Context) (*mongo.Cursor, error) {
		return r.records.Find(ctx, r.bounds(span).filter(),
			options.Find().SetSort(ascending).SetLimit(int64(limit)).SetBatchSize(wholeBatch))
	}
}

// unionPlan gives each range a pipeline of its own.
func unionPlan(rows rowSet, ranges []store.Range, limit int) (int, query) {
	if len(ranges) == 1 {
		return 1, rows.findRange(ranges[0], limit)
	}
	var pipeline []bson.M
	for i, span := range ranges {
		branch := limited([]bson.M{{"$match": rows.bounds(span).filter()}, {"$sort": ascending}}, span.Limit)
		branch = append(branch, bson.M{"$project": bson.M{"v": 1, "sum": 1, rangeField: bson.M{"$literal": i}}})
		if i == 0 {
			pipeline = branch
		} else {
			pipeline = append(pipeline, bson.M{"$unionWith": bson.M{"coll": recordsCollection, "pipeline": branch}})
		}
	}
	return len(ranges), aggregate(rows.records, limited(pipeline, limit))
}

// lookupPlan is for transactions, which refuse $unionWith. It unfolds the locked
// head into a document for each range, and joins those to the records. A join has
// a single $limit, so one command takes only ranges that agree on theirs.
func lookupPlan(metalakes *mongo.Collection, name string) plan {
	return func(rows rowSet, ranges []store.Range, limit int) (int, query) {
		var spans []interval
		for _, span := range ranges {
			if span.Limit != ranges[0].Limit {
				break
			}
			spans = append(spans, rows.bounds(span))
		}
		if len(spans) == 1 {
			return 1, rows.findRange(ranges[0], limit)
		}

		within := bson.M{"$and": []bson.M{{"$gte": bson.A{"$_id", "$$from"}}, {"$lt": bson.A{"$_id", "$$to"}}}}
		return len(spans), aggregate(metalakes, limited([]bson.M{
			{"$match": byID(name)},
			{"$project": bson.M{"span": bson.M{"$literal": spans}}},
			{"$unwind": bson.M{"path": "$span", "includeArrayIndex": rangeField}},
			{"$lookup": bson.M{
				"from":     recordsCollection,
				"let":      bson.M{"from": "$span.from", "to": "$span.to"},
				"pipeline": limited([]bson.M{{"$match": bson.M{"$expr": within}}, {"$sort": ascending}}, ranges[0].Limit),
				"as":       "row",
			}},
			{"$unwind": "$row"},
			{"$project": bson.M{"_id": "$row._id", "v": "$row.v", "sum": "$row.sum", rangeField: 1}},
		}, limit))
	}
}

func limited(pipeline []bson.M, limit int) []bson.M {
	if limit <= 0 {
		return pipeline
	}
	return append(pipeline, bson.M{"$limit": limit})
}

func aggregate(collection *mongo.Collection, pipeline []bson.M) query {
	return func(ctx context.Context) (*mongo.Cursor, error) {
		return collection.Aggregate(ctx, pipeline, options.Aggregate().SetBatchSize(wholeBatch))
	}
}

// An interval is the ids that are at least From and less than To.
type interval struct {
	From string `bson:"from"`
	To   string `bson:"to"`
}

func (i interval) filter() bson.M {
	return bson.M{"_id": bson.M{"$gte": i.From, "$lt": i.To}}
}

func (r rowSet) bounds(span store.Range) interval {
	from := span.Prefix
	if span.After != "" {
		from = max(from, span.After+"\x00") // the least key that is greater
	}
	return interval{From: r.scope + from, To: successor(r.scope + span.Prefix)}
}

// successor returns the least text above all text that starts with prefix, and it is
// valid UTF-8 if prefix is. There always is one, as the scope ends in a separator.
func successor(prefix string) string {
	last, size := utf8.DecodeLastRuneInString(prefix)
	rest := prefix[:len(prefix)-size]
	switch {
	case last == unicode.MaxRune || prefix[len(rest):] == "\xff":
		return successor(rest)
	case last == utf8.RuneError && size == 1: // not a whole character
		return rest + string([]byte{prefix[len(rest)] + 1})
	case last == '\ud7ff': // the surrogates that follow are not text
		return rest + "\ue000"
	}
	return rest + string(last+1)
}
