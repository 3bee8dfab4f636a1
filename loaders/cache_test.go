package loaders

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/internal/store/record"
)

// A world is one metalake, whose users each have one group, behind one cache.
type world struct {
	*testing.T
	store store.Store
	cache *Cache
}

func newWorld(t *testing.T) world {
	t.Helper()
	s, err := bolt.Open(filepath.Join(t.TempDir(), "precept.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return world{t, s, NewCache(1 << 20)}
}

func (w world) set(user, group string) {
	w.Helper()
	err := w.store.Write(w.Context(), "m", func(reader store.Reader) (*store.Commit, error) {
		head := reader.Head()
		head.Name, head.ID = "m", "id"
		var batch record.Batch
		record.Put(&batch, record.User(user), &catalog.User{Name: user, Groups: []string{group}})
		batch.Log(catalog.ChangedItem{Kind: catalog.UserChanged, Name: user})
		return batch.Commit(head, catalog.Change{}, catalog.ID(rand.Text()))
	})
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) pin() *View {
	w.Helper()
	snapshot, err := w.store.Read(w.Context(), "m")
	if err != nil {
		w.Fatal(err)
	}
	w.Cleanup(snapshot.Close)
	view, err := w.cache.View(w.Context(), snapshot)
	if err != nil {
		w.Fatal(err)
	}
	return view
}

func (w world) expect(view *View, user string, want ...string) {
	w.Helper()
	got, err := view.User(w.Context(), user)
	if err != nil || fmt.Sprint(got.Groups) != fmt.Sprint(want) {
		w.Fatalf("at revision %d, %s is %v (%v); want the groups %v", view.Revision, user, got, err, want)
	}
}

func TestOldReaderCannotBringBackWhatWasReplaced(t *testing.T) {
	w := newWorld(t)
	w.set("ann", "admins")
	old := w.pin()
	w.set("ann", "guests")
	fresh := w.pin()

	w.expect(old, "ann", "admins")
	w.expect(fresh, "ann", "guests")
	w.expect(old, "ann", "admins")
	w.expect(w.pin(), "ann", "guests")
}

func TestCachedAbsenceEndsWhenTheRowIsWritten(t *testing.T) {
	w := newWorld(t)
	w.set("ann", "admins")
	w.expect(w.pin(), "bob")
	w.set("bob", "guests")
	w.expect(w.pin(), "bob", "guests")
}

func TestEntryEndsAcrossAGapTooLongToFollow(t *testing.T) {
	w := newWorld(t)
	w.set("ann", "admins")
	w.expect(w.pin(), "ann", "admins")
	w.set("ann", "guests")
	for i := range maxGap {
		w.set("bob", fmt.Sprint(i))
	}
	w.expect(w.pin(), "ann", "guests")
}

func TestCacheDoesNotOutliveTheRevisionsThatARestoreLost(t *testing.T) {
	for writesSince := range 4 {
		lost, restored := newWorld(t), newWorld(t)
		restored.cache = lost.cache
		lost.set("bob", "guests")
		lost.set("ann", "admins")
		lost.expect(lost.pin(), "ann", "admins")
		for i := range writesSince + 1 {
			restored.set("bob", fmt.Sprint(i))
		}
		restored.expect(restored.pin(), "ann")
	}
}
