package store

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// An Overlay reads a metalake as it would be after some commits, which are stored nowhere. Its head stays
// that of the reader below it. It is safe for concurrent reads, but not while Apply runs.
type Overlay struct {
	Reader
	rows map[string][]byte // nil for a row that was deleted
}

// NewOverlay returns an overlay without commits.
func NewOverlay(below Reader) *Overlay { return &Overlay{below, map[string][]byte{}} }

// Apply lays a commit over the earlier ones.
func (o *Overlay) Apply(commit *Commit) {
	for _, row := range commit.Put {
		o.rows[row.Key] = row.Value
	}
	for _, key := range commit.Delete {
		o.rows[key] = nil
	}
}

// Get implements Reader.
func (o *Overlay) Get(ctx context.Context, keys []string) ([][]byte, error) {
	values := make([][]byte, len(keys))
	var askedKeys []string
	var askedAt []int
	for i, key := range keys {
		if value, written := o.rows[key]; written {
			values[i] = slices.Clone(value)
			continue
		}
		askedKeys = append(askedKeys, key)
		askedAt = append(askedAt, i)
	}
	if askedKeys == nil {
		return values, nil
	}
	stored, err := o.Reader.Get(ctx, askedKeys)
	if err != nil {
		return nil, err
	}
	for j, i := range askedAt {
		values[i] = stored[j]
	}
	return values, nil
}

// Scan implements Reader.
func (o *Overlay) Scan(ctx context.Context, ranges []Range, limit int) ([][]Row, error) {
	written := make([][]string, len(ranges))
	untouched := true
	for i, r := range ranges {
		written[i] = o.writtenIn(r)
		untouched = untouched && written[i] == nil
	}
	if untouched {
		return o.Reader.Scan(ctx, ranges, limit)
	}
	found := make([][]Row, len(ranges))
	taken := 0
	for i, r := range ranges {
		if limit > 0 && taken == limit {
			break
		}
		if limit > 0 && (r.Limit == 0 || r.Limit > limit-taken) {
			r.Limit = limit - taken
		}
		rows, err := o.scanOne(ctx, r, written[i])
		if err != nil {
			return nil, err
		}
		found[i] = rows
		taken += len(rows)
	}
	return found, nil
}

// writtenIn returns the keys within a range that the commits put or deleted.
func (o *Overlay) writtenIn(r Range) []string {
	var keys []string
	for key := range o.rows {
		if strings.HasPrefix(key, r.Prefix) && key > r.After {
			keys = append(keys, key)
		}
	}
	return keys
}

func (o *Overlay) scanOne(ctx context.Context, r Range, written []string) ([]Row, error) {
	wider := Range{Prefix: r.Prefix, After: r.After}
	if r.Limit > 0 {
		// Each written key may take one stored row away.
		wider.Limit = r.Limit + len(written)
	}
	stored, err := o.Reader.Scan(ctx, []Range{wider}, 0)
	if err != nil {
		return nil, err
	}
	merged := map[string][]byte{}
	for _, row := range stored[0] {
		merged[row.Key] = row.Value
	}
	for _, key := range written {
		merged[key] = slices.Clone(o.rows[key])
	}
	var rows []Row
	size := 0
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		if merged[key] == nil {
			continue
		}
		rows = append(rows, Row{key, merged[key]})
		size += len(merged[key])
		if len(rows) == r.Limit || r.Bytes > 0 && size >= r.Bytes {
			break
		}
	}
	return rows, nil
}
