package store_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/bolt"
)

func TestOverlayReadsAsTheStoreDoesAfterTheSameCommits(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	var keys []string
	for i := range 30 {
		keys = append(keys, fmt.Sprintf("%c%d", 'a'+i%3, i/3))
	}
	draw := func() *store.Commit {
		commit := &store.Commit{}
		for _, key := range keys {
			switch dice.IntN(6) {
			case 0:
				commit.Delete = append(commit.Delete, key)
			case 1, 2:
				commit.Put = append(commit.Put, store.Row{Key: key, Value: fmt.Append(nil, dice.IntN(1000))})
			}
		}
		return commit
	}
	below, whole := open(t), open(t)
	first := draw()
	write(t, below, first)
	write(t, whole, first)
	overlay := store.NewOverlay(read(t, below))
	for range 4 {
		commit := draw()
		overlay.Apply(commit)
		write(t, whole, commit)
		stored := read(t, whole)
		same(t, fmt.Sprint(overlay.Get(t.Context(), keys)), fmt.Sprint(stored.Get(t.Context(), keys)))
		for range 200 {
			ranges := make([]store.Range, 1+dice.IntN(3))
			for i := range ranges {
				after := keys[dice.IntN(len(keys))]
				ranges[i] = store.Range{Prefix: after[:1], After: after[:2*dice.IntN(2)], Limit: dice.IntN(4)}
			}
			if len(ranges) == 1 {
				ranges[0].Bytes = dice.IntN(8)
			}
			limit := dice.IntN(6)
			same(t, fmt.Sprint(overlay.Scan(t.Context(), ranges, limit)), fmt.Sprint(stored.Scan(t.Context(), ranges, limit)))
		}
		stored.Close()
	}
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("the overlay gives\n%s\nand the store\n%s", got, want)
	}
}

func open(t *testing.T) store.Store {
	t.Helper()
	opened, err := bolt.Open(filepath.Join(t.TempDir(), "precept.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return opened
}

func write(t *testing.T, to store.Store, commit *store.Commit) {
	t.Helper()
	err := to.Write(t.Context(), "m", func(reader store.Reader) (*store.Commit, error) {
		commit.Head = store.Head{Name: "m", ID: "id", Revision: reader.Head().Revision + 1}
		return commit, nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, from store.Store) store.Snapshot {
	t.Helper()
	snapshot, err := from.Read(t.Context(), "m")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(snapshot.Close)
	return snapshot
}
