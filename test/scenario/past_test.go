package scenario

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/test/support/harness"
)

// A recording store keeps a copy of a metalake's rows after each commit, and sweeps after every other one.
type recording struct {
	harness.Unswept
	t      *testing.T
	states map[int64][]map[string]string // by revision; housekeeping gives one revision several
}

func (r *recording) Write(ctx context.Context, name string, decide func(store.Reader) (*store.Commit, error)) error {
	if err := r.Store.Write(ctx, name, decide); err != nil {
		return err
	}
	revision, rows := r.rows(name)
	r.states[revision] = append(r.states[revision], rows)
	if revision%2 == 1 {
		return nil
	}
	return govern.NewSweeper(r.Store).Sweep(ctx)
}

func (r *recording) rows(name string) (int64, map[string]string) {
	snapshot, err := r.Read(r.t.Context(), name)
	if err != nil {
		r.t.Fatal(err)
	}
	defer snapshot.Close()
	found, err := snapshot.Scan(r.t.Context(), []store.Range{{}}, 0)
	if err != nil {
		r.t.Fatal(err)
	}
	rows := map[string]string{}
	for _, row := range found[0] {
		rows[row.Key] = string(row.Value)
	}
	return snapshot.Head().Revision, rows
}

// rebuild applies the rule of record.Past.
func rebuild(present map[string]string, revision int64) map[string]string {
	rows := maps.Clone(present)
	for _, pastKey := range slices.Backward(slices.Sorted(maps.Keys(present))) {
		rest, isPast := strings.CutPrefix(pastKey, record.Past)
		key, number, _ := strings.Cut(rest, "\x01")
		if until, _ := strconv.ParseInt(number, 10, 64); isPast && until > revision {
			rows[key] = present[pastKey]
		}
	}
	return rows
}

var (
	withoutPast = regexp.MustCompile("^(was|change|item|tombstone)\x1f")
	ofAnObject  = regexp.MustCompile("^(?:place|columns|named|owned)\x1f(?:.*\x1f)?([0-9a-z]{26})$")
)

func TestEveryRevisionCanBeRebuiltFromWhatWasKept(t *testing.T) {
	t.Parallel()
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		r := &recording{Unswept: harness.Unswept{Store: s}, t: t, states: map[int64][]map[string]string{}}
		admin := harness.Start(t, harness.On(r)).NewLake(t)
		admin.FillSample()
		for range 2 {
			admin.RegisterObjects(harness.Ref("TABLE again.s.t", harness.Columns("id")))
			admin.Enforce("again", "TABLE again.s.t")
			admin.Mutate("deletePolicy", harness.M{"name": "again"})
			admin.Attach("TABLE again.s.t", "retention")
			admin.Drop("CATALOG again")
		}
		_, present := r.rows(strings.ToLower(admin.Metalake))

		for revision, states := range r.states {
			want := states[0]
			got := rebuild(present, revision)
			maps.DeleteFunc(got, func(key, value string) bool {
				// Rows of an object that was not yet registered may remain, as they lead nowhere.
				object := ofAnObject.FindStringSubmatch(key)
				unborn := object != nil && want[key] == "" && want["place\x1f"+object[1]] == ""
				return value == record.Absent || withoutPast.MatchString(key) || unborn
			})
			maps.DeleteFunc(want, func(key, _ string) bool { return withoutPast.MatchString(key) })
			harness.Equal(t, got, want)
		}
		if len(r.states) < 30 {
			t.Errorf("only %d revisions were compared", len(r.states))
		}
	})
}
