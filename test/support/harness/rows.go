package harness

import (
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/record"
)

// Rows waits until the sweeper has nothing left to do in a metalake, and returns its
// rows but for the change records, their indexes and the past, which are kept for good.
func Rows(t T, s store.Store, metalake string) []store.Row {
	t.Helper()
	var rows []store.Row
	Eventually(t, "the metalake is swept", func() bool {
		snapshot, err := s.Read(t.Context(), catalog.Fold(metalake))
		if err != nil {
			t.Fatalf("reading metalake %s: %v", metalake, err)
		}
		defer snapshot.Close()
		if snapshot.Head().Untidy {
			return false
		}
		found, err := snapshot.Scan(t.Context(), []store.Range{{}}, 0)
		if err != nil {
			t.Fatalf("reading metalake %s: %v", metalake, err)
		}
		rows = found[0]
		return true
	})
	return slices.DeleteFunc(rows, func(row store.Row) bool {
		kept := []string{"change\x1f", "item\x1f", "about\x1f", "renamed\x1f", "gram\x1f", record.Indexed().Text, record.Past}
		return slices.ContainsFunc(kept, func(prefix string) bool { return strings.HasPrefix(row.Key, prefix) })
	})
}

// RowsAbout returns the keys of those Rows that mention any of the ids.
func RowsAbout(t T, s store.Store, metalake string, ids ...string) []string {
	t.Helper()
	var keys []string
	for _, row := range Rows(t, s, metalake) {
		if text := row.Key + string(row.Value); slices.ContainsFunc(ids, func(id string) bool { return strings.Contains(text, id) }) {
			keys = append(keys, row.Key)
		}
	}
	return keys
}
