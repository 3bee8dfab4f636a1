package record

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/store"
)

// pastChunk is how many past rows are read at a time. A key with more versions than that is jumped over, not read through.
const pastChunk = 256

// A pastReader reads an earlier revision, by laying what was kept under Past over the present rows.
// What a read costs does not depend on how many revisions have come since.
type pastReader struct {
	present store.Reader
	head    store.Head
}

// ReaderOfPast returns a reader of an earlier revision. Every change after that one must have KeptPast.
func ReaderOfPast(present store.Reader, revision int64, stamp string) store.Reader {
	head := present.Head()
	head.Revision = revision
	head.Stamp = stamp
	return &pastReader{present, head}
}

func (r *pastReader) Head() store.Head { return r.head }

func (r *pastReader) Get(ctx context.Context, keys []string) ([][]byte, error) {
	ranges := make([]store.Range, len(keys))
	for i, key := range keys {
		ranges[i] = store.Range{Prefix: Past + key + pastSep, After: PastKey(key, r.head.Revision), Limit: 1}
	}
	kept, err := r.present.Scan(ctx, ranges, 0)
	if err != nil {
		return nil, err
	}
	values, err := r.present.Get(ctx, keys)
	if err != nil {
		return nil, err
	}
	for i, rows := range kept {
		if len(rows) > 0 {
			values[i] = pastValue(rows[0])
		}
	}
	return values, nil
}

func pastValue(row store.Row) []byte {
	if string(row.Value) == Absent {
		return nil
	}
	return row.Value
}

func (r *pastReader) Scan(ctx context.Context, ranges []store.Range, limit int) ([][]store.Row, error) {
	// The first chunks of all the ranges are read in one command, and most ranges have no more.
	scans := make([]*pastScan, len(ranges))
	var first []store.Range
	for i, wanted := range ranges {
		if limit > 0 && (wanted.Limit == 0 || wanted.Limit > limit) {
			wanted.Limit = limit
		}
		scans[i] = r.newScan(wanted)
		first = append(first, scans[i].present.next, scans[i].past.next)
	}
	chunks, err := r.present.Scan(ctx, first, 0)
	if err != nil {
		return nil, err
	}
	found := make([][]store.Row, len(ranges))
	taken := 0
	for i, scan := range scans {
		scan.present.take(chunks[2*i])
		scan.past.take(chunks[2*i+1])
		if limit > 0 {
			scan.wanted.Limit = min(scan.wanted.Limit, limit-taken)
		}
		found[i], err = scan.run(ctx)
		taken += len(found[i])
		if err != nil || limit > 0 && taken == limit {
			break
		}
	}
	return found, err
}

// A pastScan merges the present rows of one range with what was kept of them.
type pastScan struct {
	wanted        store.Range
	revision      int64
	present, past rowStream
}

func (r *pastReader) newScan(wanted store.Range) *pastScan {
	past := store.Range{Prefix: Past + wanted.Prefix, Limit: pastChunk}
	if wanted.After != "" {
		past.After = afterVersionsOf(wanted.After)
	}
	present := store.Range{Prefix: wanted.Prefix, After: wanted.After, Limit: wanted.Limit}
	return &pastScan{wanted, r.head.Revision, rowStream{reader: r.present, next: present}, rowStream{reader: r.present, next: past}}
}

func afterVersionsOf(key string) string { return Past + key + pastSep + "~" }

func (s *pastScan) run(ctx context.Context) ([]store.Row, error) {
	var rows []store.Row
	size := 0
	for {
		row, err := s.nextRow(ctx)
		if err != nil || row.Key == "" {
			return rows, err
		}
		if row.Value == nil {
			continue
		}
		rows = append(rows, row)
		size += len(row.Value)
		if len(rows) == s.wanted.Limit || s.wanted.Bytes > 0 && size >= s.wanted.Bytes {
			return rows, nil
		}
	}
}

// nextRow returns the next key that exists now or once did, with its value at the revision. The key is empty at the end.
func (s *pastScan) nextRow(ctx context.Context) (store.Row, error) {
	now, err := s.present.peek(ctx)
	if err != nil {
		return store.Row{}, err
	}
	oldest, err := s.past.peek(ctx)
	if err != nil {
		return store.Row{}, err
	}
	key, _, hasPast := strings.Cut(strings.TrimPrefix(oldest.Key, Past), pastSep)
	if !hasPast && oldest.Key != "" {
		return store.Row{}, fmt.Errorf("the row %+q is not one of the past", oldest.Key)
	}
	if !hasPast || now.Key != "" && now.Key < key {
		s.present.skipThrough(now.Key)
		return now, nil
	}

	row := store.Row{Key: key}
	if now.Key == key {
		row.Value = now.Value
		s.present.skipThrough(key)
	}
	s.past.skipThrough(PastKey(key, s.revision))
	kept, err := s.past.peek(ctx)
	if strings.HasPrefix(kept.Key, Past+key+pastSep) {
		row.Value = pastValue(kept)
	}
	s.past.skipThrough(afterVersionsOf(key))
	return row, err
}

// A rowStream reads a range a chunk at a time.
type rowStream struct {
	reader store.Reader
	next   store.Range
	rows   []store.Row
	ended  bool // the range has nothing after rows
}

func (s *rowStream) take(chunk []store.Row) {
	s.rows = chunk
	s.ended = s.next.Limit == 0 || len(chunk) < s.next.Limit
	s.next.Limit = max(s.next.Limit, pastChunk)
}

// peek returns the first row that has not been skipped. Its key is empty at the end.
func (s *rowStream) peek(ctx context.Context) (store.Row, error) {
	if len(s.rows) == 0 && !s.ended {
		chunks, err := s.reader.Scan(ctx, []store.Range{s.next}, 0)
		if err != nil {
			return store.Row{}, err
		}
		s.take(chunks[0])
	}
	if len(s.rows) == 0 {
		return store.Row{}, nil
	}
	return s.rows[0], nil
}

func (s *rowStream) skipThrough(key string) {
	first, found := slices.BinarySearchFunc(s.rows, key, func(row store.Row, key string) int { return strings.Compare(row.Key, key) })
	if found {
		first++
	}
	s.rows = s.rows[first:]
	s.next.After = max(s.next.After, key)
}
