package storetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/store"
)

func getAnswersEachKey(t *testing.T, db Database) {
	s := db.open(t)
	Put(t, s, lake, row("a", "1"), row("bb", "2"))
	Put(t, s, "other", row("a", "x"), row("c", "y"))

	withEachReader(t, s, lake, func(r store.Reader) {
		values, err := r.Get(t.Context(), []string{"bb", "c", "a", "b", "bb", "", "c"})
		must(t, err)
		equal(t, "values", values, [][]byte{[]byte("2"), nil, []byte("1"), nil, []byte("2"), nil, nil})
		equal(t, "a missing row is nil", values[1] == nil && values[6] == nil, true)

		values, err = r.Get(t.Context(), nil)
		must(t, err)
		equal(t, "values of no keys", values, nil)
	})
}

func scanHonoursRangesAndLimits(t *testing.T, db Database) {
	s := db.open(t)
	Put(t, s, lake, rows("a", "b", "b1", "b2", "b3", "c1", "c2")...)
	Put(t, s, "other", rows("b0", "d")...)

	type ranges = []store.Range
	cases := []struct {
		name   string
		ranges ranges
		limit  int
		want   []string // the keys of each range
	}{
		{"no ranges", nil, 0, nil},
		{"everything", ranges{{}}, 0, []string{"a b b1 b2 b3 c1 c2"}},
		{"prefix", ranges{{Prefix: "b"}}, 0, []string{"b b1 b2 b3"}},
		{"after a key", ranges{{Prefix: "b", After: "b1"}}, 0, []string{"b2 b3"}},
		{"after the prefix itself", ranges{{Prefix: "b", After: "b"}}, 0, []string{"b1 b2 b3"}},
		{"after a missing key", ranges{{Prefix: "b", After: "b15"}}, 0, []string{"b2 b3"}},
		{"after a key below the prefix", ranges{{Prefix: "c", After: "a"}}, 0, []string{"c1 c2"}},
		{"after a key above the prefix", ranges{{Prefix: "b", After: "c1"}, {After: "c2"}}, 0, []string{"", ""}},
		{"range limit is lower", ranges{{Limit: 2}}, 3, []string{"a b"}},
		{"total limit is lower", ranges{{Limit: 3}}, 2, []string{"a b"}},
		{"order as given", ranges{{Prefix: "c"}, {Prefix: "d"}, {Prefix: "a"}}, 0, []string{"c1 c2", "", "a"}},
		{"overlap", ranges{{Prefix: "b"}, {Prefix: "b2"}, {Prefix: "b"}}, 0, []string{"b b1 b2 b3", "b2", "b b1 b2 b3"}},
		{"same limits", ranges{{Prefix: "b", Limit: 1}, {Prefix: "c", Limit: 1}}, 0, []string{"b", "c1"}},
		{"mixed limits", ranges{{Prefix: "b", Limit: 2}, {Prefix: "c"}, {Limit: 1}}, 0, []string{"b b1", "c1 c2", "a"}},
		{"stops within a range", ranges{{Prefix: "c"}, {Prefix: "b"}, {Prefix: "a"}}, 3, []string{"c1 c2", "b", ""}},
		{"stops between ranges", ranges{{Prefix: "c"}, {Prefix: "b", Limit: 1}}, 2, []string{"c1 c2", ""}},
	}
	withEachReader(t, s, lake, func(r store.Reader) {
		for _, c := range cases {
			var want [][]store.Row
			for _, keys := range c.want {
				want = append(want, rows(strings.Fields(keys)...))
			}
			found, err := r.Scan(t.Context(), c.ranges, c.limit)
			must(t, err)
			equal(t, c.name, found, want)
		}
	})
}

func scanTakesHundredsOfRanges(t *testing.T, db Database) {
	s := db.open(t)
	all := rows(numbered("k", 3000)...)
	Put(t, s, lake, all...)

	var ranges []store.Range
	for i := 299; i >= 0; i-- {
		ranges = append(ranges, store.Range{Prefix: fmt.Sprintf("k%05d", i), Limit: i / 140 * 3})
	}
	withEachReader(t, s, lake, func(r store.Reader) {
		for _, limit := range []int{0, 1, 444, 445, 1001} {
			found, err := r.Scan(t.Context(), ranges, limit)
			must(t, err)
			equal(t, fmt.Sprint("limit ", limit), found, modelOf(all).scan(ranges, limit))
		}
	})
}

func oddKeysSortByBytes(t *testing.T, db Database) {
	ends := []string{
		"", "\x00", "\x01", "\x1f", " ", "$", "$ne", "$$from", ".", ".*", "A", "\\", "a", "\x7f", "\u0080", "é", "e\u0301",
		"\u07ff", "\u0800", "\ud7ff", "\ue000", "\ufffd", "\ufffe", "\uffff", "\U00010000", "\U0010ffff", "\U0010ffff\U0010ffff",
	}
	// A cursor that a user made up need not be text.
	ranges := []store.Range{{Prefix: "k\xc3"}, {Prefix: "k\xff"}, {Prefix: "k", After: "k\xc3"}, {After: "\xff"}}
	var keys []string
	for _, end := range ends {
		keys = append(keys, "k"+end, "k"+end+"\U0010ffffz", end+"!")
		ranges = append(ranges, store.Range{Prefix: "k" + end}, store.Range{Prefix: end}, store.Range{Prefix: "k", After: "k" + end})
	}
	s := db.open(t)
	Put(t, s, lake, rows(keys...)...)
	want := modelOf(rows(keys...))

	withEachReader(t, s, lake, func(r store.Reader) {
		values, err := r.Get(t.Context(), keys)
		must(t, err)
		equal(t, "values", values, want.get(keys))

		found, err := r.Scan(t.Context(), ranges, 0)
		must(t, err)
		equal(t, "all ranges", found, want.scan(ranges, 0))
		for i := range ranges {
			found, err := r.Scan(t.Context(), ranges[i:i+1], 0)
			must(t, err)
			equal(t, fmt.Sprintf("%#v", ranges[i]), found, want.scan(ranges[i:i+1], 0))
		}
	})
}

func resultsBelongToTheCaller(t *testing.T, db Database) {
	s := db.open(t)
	stored := []store.Row{row("b", strings.Repeat("b", 5000)), row("a", "a")}
	Put(t, s, lake, stored...)
	equal(t, "the commit's first key", stored[0].Key, "b")

	var kept [][]byte
	withEachReader(t, s, lake, func(r store.Reader) {
		values, err := r.Get(t.Context(), []string{"b", "b"})
		must(t, err)
		clear(values[0])
		clear(allRows(t, r)[1].Value)
		kept = append(kept, values[1], allRows(t, r)[1].Value)
	})
	Put(t, s, lake, row("b", "changed"))
	must(t, s.Close())
	for _, value := range kept {
		equal(t, "value", value, stored[0].Value)
	}
}

func snapshotIgnoresLaterWrites(t *testing.T, db Database) {
	s := db.open(t)
	Put(t, s, lake, rows("changed", "deleted")...)
	first := pin(t, s, lake)

	must(t, s.Write(t.Context(), lake, func(r store.Reader) (*store.Commit, error) {
		commit := Next(r, row("added", "new"), row("changed", "new"))
		commit.Delete = []string{"deleted", "never there"}
		return commit, nil
	}))
	second := pin(t, s, lake)
	remove(t, s, lake)
	must(t, s.Reclaim(t.Context()))

	equal(t, "first revision", first.Head().Revision, 1)
	equal(t, "first rows", allRows(t, first), rows("changed", "deleted"))
	values, err := first.Get(t.Context(), []string{"added", "deleted"})
	must(t, err)
	equal(t, "first values", values, [][]byte{nil, []byte("value of deleted")})
	equal(t, "second revision", second.Head().Revision, 2)
	equal(t, "second rows", allRows(t, second), []store.Row{row("added", "new"), row("changed", "new")})
}

func finishedReadersFail(t *testing.T, db Database) {
	s := db.open(t)
	Put(t, s, lake, rows("a")...)
	var finished []store.Reader
	withEachReader(t, s, lake, func(r store.Reader) { finished = append(finished, r) })

	for _, r := range finished {
		if _, err := r.Get(t.Context(), []string{"a"}); err == nil {
			t.Errorf("Get on a finished %T succeeded", r)
		}
		if _, err := r.Scan(t.Context(), []store.Range{{}}, 0); err == nil {
			t.Errorf("Scan on a finished %T succeeded", r)
		}
	}

	closedTwice, other := pin(t, s, lake), pin(t, s, lake)
	closedTwice.Close()
	closedTwice.Close()
	equal(t, "rows of another snapshot", allRows(t, other), rows("a"))
}
