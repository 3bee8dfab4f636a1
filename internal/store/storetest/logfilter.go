package storetest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/precept-gql/precept/internal/store"
)

// filteredLogAgreesWithAScan tries every mix of filters, from several positions, before and after an expiry.
func filteredLogAgreesWithAScan(t *testing.T, db Database) {
	s := db.open(t)
	var entries []store.LogEntry
	for i := range 300 {
		value := fmt.Sprintf(`{"user":%q,"object":%q,"violated":%t}`,
			[]string{"ann", "Ann", "an", "$ne"}[i%4], []string{"a.b", "A.B", "a.bc"}[i%3], i%7 == 0)
		entries = append(entries, store.LogEntry{MetalakeID: []string{"a", "ab"}[i%11/10], Position: store.LogPosition(Second(i), "x"), Value: []byte(value)})
	}
	must(t, s.AppendLog(t.Context(), entries))

	var filters []store.LogFilter
	for _, user := range []*string{nil, new("ann"), new("$ne"), new("nobody")} {
		for _, object := range []*string{nil, new("a.B")} {
			for _, violated := range []*bool{nil, new(true), new(false)} {
				filters = append(filters, store.LogFilter{User: user, Object: object, Violated: violated})
			}
		}
	}
	for _, expired := range []int{0, 100} {
		must(t, s.ExpireLog(t.Context(), Second(expired)))
		for i, filter := range filters {
			for _, before := range []string{"", entries[200].Position} {
				query := store.LogQuery{Filter: filter, Before: before, Limit: 40}
				found, err := s.ReadLog(t.Context(), "a", query)
				must(t, err)
				want := scanLog(entries[expired:], query)
				if !slices.EqualFunc(found, want, func(a, b store.LogEntry) bool { return a.Position == b.Position }) {
					t.Fatalf("filter %d before %q found %d entries, which are not the %d of a scan", i, before, len(found), len(want))
				}
			}
		}
	}
	counts, err := s.Verify(t.Context(), func(damage *store.Damage) { t.Error(damage) })
	must(t, err)
	if counts.LogEntries != 200 {
		t.Errorf("Verify read %d entries, want 200", counts.LogEntries)
	}
}

func scanLog(entries []store.LogEntry, query store.LogQuery) (found []store.LogEntry) {
	wanted := query.Filter
	for _, entry := range slices.Backward(entries) {
		has := store.FilterOf(entry.Value)
		passes := (wanted.User == nil || *wanted.User == *has.User) &&
			(wanted.Object == nil || store.ObjectKey(*wanted.Object) == store.ObjectKey(*has.Object)) &&
			(wanted.Violated == nil || *wanted.Violated == *has.Violated)
		if passes && entry.MetalakeID == "a" && (query.Before == "" || entry.Position < query.Before) && len(found) < query.Limit {
			found = append(found, entry)
		}
	}
	return found
}
