package storetest

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/precept-gql/precept/internal/store"
)

// A model is the contract's reads, written the slow and obvious way.
type model map[string][]byte

func modelOf(rows []store.Row) model {
	m := model{}
	for _, r := range rows {
		m[r.Key] = r.Value
	}
	return m
}

func (m model) get(keys []string) [][]byte {
	var values [][]byte
	for _, key := range keys {
		values = append(values, m[key])
	}
	return values
}

func (m model) scan(ranges []store.Range, limit int) [][]store.Row {
	keys := slices.Sorted(maps.Keys(m))
	found := make([][]store.Row, len(ranges))
	total := 0
	for i, span := range ranges {
		for _, key := range keys {
			room := (limit == 0 || total < limit) && (span.Limit == 0 || len(found[i]) < span.Limit)
			if room && strings.HasPrefix(key, span.Prefix) && key > span.After {
				found[i] = append(found[i], store.Row{Key: key, Value: m[key]})
				total++
			}
		}
	}
	return found
}

// Few letters and short keys make ranges and keys meet often.
var (
	letters  = rapid.SampledFrom([]rune("a\x1f\x00$\ud7ff\ue000\U0010ffff"))
	anyKey   = rapid.StringOfN(letters, 1, 3, -1)
	anyRange = rapid.Custom(func(t *rapid.T) store.Range {
		return store.Range{
			Prefix: rapid.StringOfN(letters, 0, 2, -1).Draw(t, "prefix"),
			After:  rapid.OneOf(rapid.Just(""), anyKey).Draw(t, "after"),
			Limit:  rapid.IntRange(0, 3).Draw(t, "limit"),
		}
	})
)

func agreesWithASortedMap(t *testing.T, db Database) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		must(t, seed.Set("1"))
	}
	s, ctx, runs := db.open(t), t.Context(), 0

	rapid.Check(t, func(t *rapid.T) {
		runs++
		name, want := fmt.Sprint(lake, runs), model{}
		for range rapid.IntRange(1, 5).Draw(t, "commits") {
			check := drawCheck(ctx, t)
			puts, deletes := drawChange(t, want)
			must(t, s.Write(ctx, name, func(r store.Reader) (*store.Commit, error) {
				check(r, want)
				commit := Next(r, puts...)
				commit.Delete = deletes
				return commit, nil
			}))
			maps.Copy(want, modelOf(puts))
			for _, key := range deletes {
				delete(want, key)
			}

			snapshot, err := s.Read(ctx, name)
			must(t, err)
			t.Cleanup(snapshot.Close)
			check(snapshot, want)
			snapshot.Close()
		}
	})
}

func drawChange(t *rapid.T, stored model) (puts []store.Row, deletes []string) {
	key := anyKey
	if len(stored) > 0 {
		key = rapid.OneOf(anyKey, rapid.SampledFrom(slices.Sorted(maps.Keys(stored))))
	}
	for _, key := range rapid.SliceOfNDistinct(key, 0, 30, rapid.ID).Draw(t, "changed") {
		if value := rapid.StringN(0, 4, -1).Draw(t, "value"); value == "" {
			deletes = append(deletes, key)
		} else {
			puts = append(puts, row(key, value))
		}
	}
	return puts, deletes
}

func drawCheck(ctx context.Context, t *rapid.T) func(store.Reader, model) {
	keys := rapid.SliceOf(anyKey).Draw(t, "keys")
	ranges := append(rapid.SliceOf(anyRange).Draw(t, "ranges"), store.Range{})
	limit := rapid.IntRange(0, 20).Draw(t, "limit")
	return func(r store.Reader, want model) {
		values, err := r.Get(ctx, keys)
		must(t, err)
		equal(t, "Get", values, want.get(keys))
		found, err := r.Scan(ctx, ranges, limit)
		must(t, err)
		equal(t, "Scan", found, want.scan(ranges, limit))
	}
}
