package loaders

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/record"
)

// The sizes between which the chunks of a long scan double.
const (
	minChunk = 64
	maxChunk = 4096
)

// An Entry is a row that a scan found.
type Entry[V any] struct {
	Position string // the part of the key after the prefix
	Value    *V

	bytes int // about what it takes in the cache
}

// A Span is the rows under a prefix that come after a position. An empty one is the start.
type Span[V any] struct {
	Prefix record.Prefix[V]
	After  string
}

func (s Span[V]) storeRange() store.Range {
	r := store.Range{Prefix: string(s.Prefix)}
	if s.After != "" {
		r.After = r.Prefix + s.After
	}
	return r
}

// Scan returns the first rows of a span.
func Scan[V any](ctx context.Context, v *View, span Span[V], limit int) ([]Entry[V], error) {
	r := span.storeRange()
	r.Limit = limit
	found, err := v.fetcher.scan(ctx, []store.Range{r})
	if err != nil {
		return nil, err
	}
	entries, err := decodeEntries[V](r.Prefix, found[0])
	if err != nil {
		return nil, err
	}
	return entries, loadGrantsFor(ctx, v, valuesIn(entries))
}

// ScanInTurn works through the spans as given, in one command, until it has limit rows in all.
func ScanInTurn[V any](ctx context.Context, v *View, spans []Span[V], limit int) ([][]Entry[V], error) {
	if len(spans) == 1 {
		entries, err := Scan(ctx, v, spans[0], limit)
		return [][]Entry[V]{entries}, err
	}
	found, err := v.fetcher.reader.Scan(ctx, Each(spans, Span[V].storeRange), limit)
	if err != nil {
		return nil, err
	}
	entries := make([][]Entry[V], len(spans))
	for i, rows := range found {
		entries[i], err = decodeEntries[V](string(spans[i].Prefix), rows)
		if err != nil {
			return nil, err
		}
	}
	return entries, loadGrantsFor(ctx, v, valuesIn(entries...))
}

// ScanPage is ScanInTurn for what many requests list alike. They share the rows until the next write, unless those are more than a page.
func ScanPage[V any](ctx context.Context, v *View, spans []Span[V], limit int) ([][]Entry[V], error) {
	if limit > catalog.MaxPageSize+1 {
		return ScanInTurn(ctx, v, spans, limit)
	}
	var name strings.Builder
	name.WriteString("page of " + strconv.Itoa(limit))
	for _, span := range spans {
		name.WriteString("\x00" + string(span.Prefix) + strconv.Itoa(len(span.After)) + ":" + span.After)
	}
	entries, err := Derive(ctx, v, name.String(), func() (_ [][]Entry[V], bytes int, _ error) {
		found, err := ScanInTurn(ctx, v, spans, limit)
		for _, entry := range slices.Concat(found...) {
			bytes += entry.bytes
		}
		return found, bytes, err
	})
	if err != nil {
		return nil, err
	}
	return entries, loadGrantsFor(ctx, v, valuesIn(entries...))
}

func valuesIn[V any](lists ...[]Entry[V]) []*V {
	var values []*V
	for _, entries := range lists {
		for _, entry := range entries {
			values = append(values, entry.Value)
		}
	}
	return values
}

// ScanAll returns the values under the prefixes, in one command. It stops at limit values; 0 is no limit.
func ScanAll[V any](ctx context.Context, v *View, limit int, prefixes ...record.Prefix[V]) ([]V, error) {
	if len(prefixes) == 0 {
		return nil, nil
	}
	found, err := ScanInTurn(ctx, v, Each(prefixes, func(prefix record.Prefix[V]) Span[V] { return Span[V]{Prefix: prefix} }), limit)
	return Values(slices.Concat(found...)), err
}

// Chunks yields all the rows of a span, a command at a time. expected is about how many will be used.
func Chunks[V any](ctx context.Context, v *View, span Span[V], expected int) iter.Seq2[[]Entry[V], error] {
	return func(yield func([]Entry[V], error) bool) {
		for size := NextChunk(0, expected); ; size = NextChunk(size, expected) {
			entries, err := Scan(ctx, v, span, size)
			if !yield(entries, err) || err != nil || len(entries) < size {
				return
			}
			span.After = entries[size-1].Position
		}
	}
}

// NextChunk returns how many rows to read after a chunk that was not enough; previous is 0 at first.
func NextChunk(previous, expected int) int { return min(max(2*previous, expected, minChunk), maxChunk) }

// Values returns the values of the entries.
func Values[V any](entries []Entry[V]) []V {
	return Each(entries, func(entry Entry[V]) V { return *entry.Value })
}

func decodeEntries[V any](prefix string, rows []store.Row) ([]Entry[V], error) {
	entries := make([]Entry[V], len(rows))
	for i, row := range rows {
		value, err := record.Decode[V](row.Value)
		if err != nil {
			return nil, err
		}
		entries[i] = Entry[V]{row.Key[len(prefix):], value, len(row.Key) + decodedBytes(row.Value)}
	}
	return entries, nil
}
